//! The outline of a file: its name and its sections, which may come in any order.

use crate::error::{Error, File, Kind, Mistake};
use crate::syntax::{Form, Node, Read};

const DOMAIN_SECTIONS: &[&str] =
    &[":requirements", ":types", ":constants", ":predicates", ":functions", ":action", ":derived"];
const PROBLEM_SECTIONS: &[&str] = &[":requirements", ":domain", ":objects", ":init", ":goal", ":metric"];

/// What a file declares need not match what it uses, so these have no effect. Numeric fluents are accepted here
/// because some domains declare them only for action costs. Any other use of them is refused where it stands.
const REQUIREMENTS: &[&str] = &[
    ":strips",
    ":typing",
    ":equality",
    ":negative-preconditions",
    ":disjunctive-preconditions",
    ":existential-preconditions",
    ":universal-preconditions",
    ":quantified-preconditions",
    ":conditional-effects",
    ":adl",
    ":derived-predicates",
    ":domain-axioms",
    ":action-costs",
    ":numeric-fluents",
    ":fluents",
];

/// The error for a keyword that is not one of those expected.
pub fn refuse(keyword: &str, node: &Node) -> Error {
    let feature = match keyword {
        ":durative-actions" | ":durative-action" | ":duration-inequalities" => "durative actions",
        ":continuous-effects" | ":time" | ":process" | ":event" => "processes and events",
        ":timed-initial-literals" => "timed initial literals",
        ":object-fluents" => "object fluents",
        ":preferences" | ":goal-utilities" => "preferences",
        ":constraints" | ":safety-constraints" | ":safety" => "trajectory constraints",
        ":non-deterministic" | ":probabilistic-effects" | ":rewards" => "uncertain effects",
        ":hierarchy" | ":task" | ":method" | ":htn" | ":action-expansions" | ":expansion" => "hierarchical tasks",
        ":open-world" | ":true-negation" | ":observe" => "partly known states",
        ":axiom" | ":vars" | ":extends" | ":timeless" | ":length" | ":situation" => "forms that only PDDL 1.2 has",
        _ => return node.error(Mistake::UnknownKeyword(keyword.into())),
    };
    node.error(Mistake::Unsupported { keyword: keyword.into(), feature })
}

pub struct Definition<'n> {
    pub name: &'n str,
    /// `(domain NAME)` or `(problem NAME)`.
    pub title: &'n Node<'n>,
    sections: Vec<Form<'n>>,
}

impl<'n> Definition<'n> {
    pub fn new(file: &'n Node<'n>) -> Read<Self> {
        let (kind, shape, allowed) = match file.location.file {
            File::Domain => ("domain", "`(define (domain NAME) ...)`", DOMAIN_SECTIONS),
            File::Problem => ("problem", "`(define (problem NAME) ...)`", PROBLEM_SECTIONS),
        };
        let (first, extra) = file.list(shape)?.split_first().ok_or_else(|| file.expected(shape))?;
        let Form { keyword: "define", rest: [title, sections @ ..], .. } = first.form(shape)? else {
            return Err(first.expected(shape));
        };
        if let Some(extra) = extra.first() {
            return Err(extra.expected("the end of the file, since the `define` is closed before this"));
        }
        let name = match title.form(shape)? {
            Form { keyword, rest: [name], .. } if keyword == kind => name.name("a name")?,
            Form { keyword: "domain" | "problem", rest: [_], .. } => return Err(title.error(Mistake::WrongFile)),
            _ => return Err(title.expected(shape)),
        };

        let sections = sections.iter().map(|node| node.form("a section, such as `(:action ...)` or `(:init ...)`"));
        let definition = Self { name, title, sections: sections.collect::<Read<_>>()? };
        for node in definition.items(":requirements")? {
            let requirement = node.as_word().ok_or_else(|| node.expected("a requirement, such as `:strips`"))?;
            if !REQUIREMENTS.contains(&requirement) {
                return Err(refuse(requirement, node));
            }
        }
        match definition.sections.iter().find(|section| !allowed.contains(&section.keyword)) {
            Some(section) => Err(refuse(section.keyword, section.head)),
            None => Ok(definition),
        }
    }

    pub fn all(&self, keyword: &str) -> impl Iterator<Item = Form<'n>> {
        self.sections.iter().copied().filter(move |section| section.keyword == keyword)
    }

    /// A section that may appear once.
    pub fn section(&self, keyword: &str) -> Read<Option<Form<'n>>> {
        match self.all(keyword).nth(1) {
            Some(second) => Err(second.head.error(Mistake::Repeated(Kind::Section, keyword.into()))),
            None => Ok(self.all(keyword).next()),
        }
    }

    pub fn items(&self, keyword: &str) -> Read<&'n [Node<'n>]> {
        Ok(self.section(keyword)?.map_or(&[], |section| section.rest))
    }
}
