//! The declared names.
//!
//! The planner has only predicates. A type becomes one that is true of its members, and a function becomes one with
//! its value for a last argument.

use crate::definition::Definition;
use crate::error::{Kind, Mistake};
use crate::syntax::{Form, Node, Read, TypeName, typed_list};
use indexmap::{IndexMap, IndexSet};
use pat_planner::{Fact, Object, Predicate};

type TypeId = usize;

/// The type of everything.
const OBJECT: TypeId = 0;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Relation {
    Predicate(String),
    Function(String),
    /// Is a member of any of these.
    Types(Vec<TypeId>),
}

#[derive(Debug)]
pub struct Symbols {
    /// Each type, with those directly below it.
    types: IndexMap<String, Vec<TypeId>>,
    /// Each object, with its declared types.
    objects: IndexMap<String, Vec<TypeId>>,
    /// The values of functions, which are numbered after the objects.
    numbers: IndexSet<i64>,
    /// Each relation, with its arity as declared.
    relations: IndexMap<Relation, usize>,
}

impl Symbols {
    pub fn declared_in(domain: &Definition, problem: &Definition) -> Read<Self> {
        let (types, objects, numbers, relations) = Default::default();
        let mut symbols = Self { types, objects, numbers, relations };
        symbols.declare_type("object");
        for (node, parents) in typed_list(domain.items(":types")?)? {
            let child = symbols.declare_type(node.name("the name of a type")?);
            for (parent, _) in parents {
                let parent = symbols.declare_type(parent);
                symbols.types[parent].push(child);
            }
        }
        for section in [domain.items(":constants")?, problem.items(":objects")?] {
            for (node, types) in typed_list(section)? {
                let types = symbols.type_ids(&types)?;
                symbols.objects.entry(node.name("the name of an object")?.into()).or_default().extend(types);
            }
        }
        for node in domain.items(":predicates")? {
            symbols.declare(node, Kind::Predicate)?;
        }
        for (node, types) in typed_list(domain.items(":functions")?)? {
            if let Some(&(other, node)) = types.iter().find(|(name, _)| *name != "number") {
                return Err(node.error(Mistake::Unsupported { keyword: other.into(), feature: "object fluents" }));
            }
            symbols.declare(node, Kind::Function)?;
        }
        Ok(symbols)
    }

    fn declare_type(&mut self, name: &str) -> TypeId {
        let entry = self.types.entry(name.into());
        let id = entry.index();
        entry.or_default();
        id
    }

    fn declare(&mut self, node: &Node, kind: Kind) -> Read<()> {
        let form = node.form("a declaration, such as `(at ?x ?y)`")?;
        let (name, parameters) = (form.head.name("a name")?, typed_list(form.rest)?);
        parameters.iter().try_for_each(|(parameter, _)| variable_name(parameter).map(drop))?;
        match self.relations.insert(Relation::new(kind, name), parameters.len()) {
            Some(arity) if arity != parameters.len() => Err(form.head.error(Mistake::Repeated(kind, name.into()))),
            _ => Ok(()),
        }
    }

    fn type_ids(&self, names: &[TypeName]) -> Read<Vec<TypeId>> {
        let id = |&(name, node): &TypeName| {
            self.types.get_index_of(name).ok_or_else(|| node.error(Mistake::Undeclared(Kind::Type, name.into())))
        };
        if names.is_empty() { Ok(vec![OBJECT]) } else { names.iter().map(id).collect() }
    }

    /// The predicate that is true of the members of these types.
    pub fn membership(&mut self, names: &[TypeName]) -> Read<Predicate> {
        Ok(Predicate(self.relations.insert_full(Relation::Types(self.type_ids(names)?), 1).0 as u32))
    }

    /// The predicate or function at the head of `form`, which is given `arguments` arguments.
    pub fn relation(&self, kind: Kind, form: Form, arguments: usize) -> Read<Predicate> {
        let name = form.keyword;
        match self.relations.get_full(&Relation::new(kind, name)) {
            Some((index, _, &declared)) if declared == arguments => Ok(Predicate(index as u32)),
            Some((.., &declared)) => {
                Err(form.whole.error(Mistake::Arity { name: name.into(), declared, given: arguments }))
            }
            None => Err(form.head.error(Mistake::Undeclared(kind, name.into()))),
        }
    }

    pub fn is_predicate(&self, name: &str) -> bool {
        self.relations.contains_key(&Relation::new(Kind::Predicate, name))
    }

    pub fn object(&self, node: &Node) -> Read<Object> {
        let name = node.name("an object")?;
        let index = self.objects.get_index_of(name);
        index
            .map(|index| Object(index as u32))
            .ok_or_else(|| node.error(Mistake::Undeclared(Kind::Object, name.into())))
    }

    pub fn number(&mut self, value: i64) -> Object {
        Object((self.objects.len() + self.numbers.insert_full(value).0) as u32)
    }

    pub fn numbers(&self) -> impl Iterator<Item = (Object, i64)> {
        (self.objects.len() as u32..).map(Object).zip(self.numbers.iter().copied())
    }

    /// Says who belongs to each type that a variable has.
    pub fn membership_facts(&self) -> Vec<Fact> {
        let mut facts = Vec::new();
        for (relation, predicate) in self.relations.keys().zip((0..).map(Predicate)) {
            let Relation::Types(types) = relation else { continue };
            let mut included = vec![false; self.types.len()];
            let mut pending = types.clone();
            while let Some(id) = pending.pop() {
                if !std::mem::replace(&mut included[id], true) {
                    pending.extend(&self.types[id]);
                }
            }
            for (types, object) in self.objects.values().zip((0..).map(Object)) {
                if included[OBJECT] || types.iter().any(|&id| included[id]) {
                    facts.push(Fact { predicate, arguments: vec![object] });
                }
            }
        }
        facts
    }

    pub fn object_name(&self, object: Object) -> String {
        match self.objects.get_index(object.0 as usize) {
            Some((name, _)) => name.clone(),
            None => self.numbers[object.0 as usize - self.objects.len()].to_string(),
        }
    }

    pub fn type_name(&self, id: TypeId) -> &str {
        self.types.get_index(id).expect("the type is declared").0
    }

    pub fn relation_of(&self, predicate: Predicate) -> &Relation {
        self.relations.get_index(predicate.0 as usize).expect("the predicate is declared").0
    }
}

impl Relation {
    fn new(kind: Kind, name: &str) -> Self {
        if kind == Kind::Function { Self::Function(name.into()) } else { Self::Predicate(name.into()) }
    }
}

pub fn variable_name<'n>(node: &'n Node) -> Read<&'n str> {
    let name = node.as_word().filter(|word| word.len() > 1 && word.starts_with('?'));
    name.ok_or_else(|| node.expected("a variable, such as `?x`"))
}
