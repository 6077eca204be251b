//! The rules of a database, and the order in which predicates depend on each other.

use std::collections::VecDeque;
use std::sync::Arc;

use hashbrown::HashMap;
use petgraph::graph::{DiGraph, NodeIndex};

use crate::clause::Clause;
use crate::{Atom, Error, Predicate, Rule, Variable};

/// A rule, as written and as compiled.
#[derive(Clone)]
pub(crate) struct Definition {
    pub rule: Arc<Rule>,
    pub clause: Clause,
    /// The caller's name for each variable of the clause.
    pub names: Vec<Option<Variable>>,
}

impl Definition {
    pub fn new(rule: Rule) -> Result<Self, Error> {
        let (clause, names) = Clause::new(&rule)?;
        Ok(Definition { rule: Arc::new(rule), clause, names })
    }

    pub fn atoms(&self) -> impl Iterator<Item = &Atom> {
        std::iter::once(&self.clause.head).chain(self.clause.dependencies().into_iter().map(|(atom, _)| atom))
    }

    fn is_monotone(&self) -> bool {
        self.clause.dependencies().iter().all(|&(_, monotone)| monotone)
    }
}

/// Predicates that depend on each other share a stratum, and otherwise depend only on lower ones.
pub(crate) type Strata = HashMap<Predicate, usize>;

#[derive(Clone, Default)]
pub(crate) struct Program {
    definitions: HashMap<Predicate, Vec<Definition>>,
    /// For each predicate that some rule mentions, its arity and the number of mentions.
    mentions: HashMap<Predicate, (usize, usize)>,
    non_monotone_rules: usize,
}

impl Program {
    pub fn definitions(&self, predicate: Predicate) -> &[Definition] {
        self.definitions.get(&predicate).map_or(&[], Vec::as_slice)
    }

    pub fn arity(&self, predicate: Predicate) -> Option<usize> {
        self.mentions.get(&predicate).map(|&(arity, _)| arity)
    }

    pub fn is_in_a_body(&self, predicate: Predicate) -> bool {
        self.mentions.get(&predicate).is_some_and(|&(_, mentions)| mentions > self.definitions(predicate).len())
    }

    /// Adds a rule, unless it gives a predicate a second arity. `stored` gives the arity of a predicate's facts.
    pub fn push(&mut self, definition: Definition, stored: impl Fn(Predicate) -> Option<usize>) -> Result<(), Error> {
        let mut arities = HashMap::new();
        for &Atom { predicate, ref terms, label } in definition.atoms() {
            let known = self.arity(predicate).or_else(|| stored(predicate));
            let expected = *arities.entry(predicate).or_insert(known.unwrap_or(terms.len()));
            if expected != terms.len() {
                return Err(Error::Arity { predicate, expected, found: terms.len(), at: Some(label) });
            }
        }
        self.restore(definition);
        Ok(())
    }

    /// Adds a rule that is known to fit.
    pub fn restore(&mut self, definition: Definition) {
        for atom in definition.atoms() {
            self.mentions.entry(atom.predicate).or_insert((atom.terms.len(), 0)).1 += 1;
        }
        self.non_monotone_rules += usize::from(!definition.is_monotone());
        self.definitions.entry(definition.clause.head.predicate).or_default().push(definition);
    }

    /// Removes the predicate's last rule.
    pub fn pop(&mut self, predicate: Predicate) -> Option<Definition> {
        let definition = self.definitions.get_mut(&predicate)?.pop()?;
        for atom in definition.atoms() {
            self.mentions.entry(atom.predicate).and_replace_entry_with(|_, (arity, n)| (n > 1).then(|| (arity, n - 1)));
        }
        self.non_monotone_rules -= usize::from(!definition.is_monotone());
        Some(definition)
    }

    pub fn dependencies(&self, predicate: Predicate) -> impl Iterator<Item = (&Atom, bool)> {
        self.definitions(predicate).iter().flat_map(|definition| definition.clause.dependencies())
    }

    /// The roots and all that they depend on, nearest first, each with the position of the one that led to it.
    pub fn reachable(&self, roots: &[Predicate]) -> Vec<(Predicate, Option<usize>)> {
        let mut queue: VecDeque<_> = roots.iter().map(|&root| (root, None)).collect();
        let (mut found, mut seen) = (Vec::new(), hashbrown::HashSet::new());
        while let Some((predicate, parent)) = queue.pop_front() {
            if seen.insert(predicate) {
                queue.extend(self.dependencies(predicate).map(|(atom, _)| (atom.predicate, Some(found.len()))));
                found.push((predicate, parent));
            }
        }
        found
    }

    pub fn strata(&self, roots: &[Predicate]) -> Strata {
        let reachable = self.reachable(roots);
        let mut graph = DiGraph::<Predicate, ()>::new();
        let nodes: HashMap<_, NodeIndex> = reachable.iter().map(|&(node, _)| (node, graph.add_node(node))).collect();
        for (predicate, _) in &reachable {
            for (atom, _) in self.dependencies(*predicate) {
                graph.add_edge(nodes[predicate], nodes[&atom.predicate], ());
            }
        }
        // The components come with dependencies first.
        let components = petgraph::algo::kosaraju_scc(&graph).into_iter().enumerate();
        let graph = &graph;
        components.flat_map(|(stratum, nodes)| nodes.into_iter().map(move |node| (graph[node], stratum))).collect()
    }

    pub fn check_stratified(&self, roots: &[Predicate]) -> Result<(), Error> {
        if self.non_monotone_rules == 0 || !roots.iter().any(|&root| self.is_in_a_body(root)) {
            return Ok(());
        }
        let strata = self.strata(roots);
        for (head, _) in self.reachable(roots) {
            let closes_cycle =
                |&(atom, monotone): &(&Atom, bool)| !monotone && strata[&atom.predicate] == strata[&head];
            if let Some((atom, _)) = self.dependencies(head).find(closes_cycle) {
                return Err(Error::Unstratifiable { cycle: self.shortest_path(atom.predicate, head), at: atom.label });
            }
        }
        Ok(())
    }

    fn shortest_path(&self, from: Predicate, to: Predicate) -> Vec<Predicate> {
        let tree = self.reachable(&[from]);
        let end = tree.iter().position(|&(predicate, _)| predicate == to);
        let mut path: Vec<_> = std::iter::successors(end, |&node| tree[node].1).map(|node| tree[node].0).collect();
        path.reverse();
        path
    }
}
