//! Copies of values that can go to another thread or world.
//!
//! A [`Packer`] lays values out as a list of nodes, each after the nodes that it holds. A block that several values
//! share becomes one node, so a copy is no larger than the original, and neither direction recurses. A vec may hold
//! itself, so its node is only its identity, and its items are filled in last.
//!
//! Closures carry their functions' ids, and so mean the same only in a world that has loaded the same units.

use hashbrown::HashMap;
use num_bigint::BigInt;
use num_complex::Complex64;
use num_rational::BigRational;

use super::{Closure, Handle, List, LogicVariable, Map, Set, Tag, Value, Vector, Vectors};
use crate::code::Target;
use crate::number::Wide;

/// Makes a copy of a handle, with the serial that it is given.
pub type HandleMaker = Box<dyn Fn(u64) -> Handle + Send + Sync>;

/// One value of a [`Portable`].
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Packed(Place);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Place {
    /// The words of a value that is not on the heap.
    Here([u64; 2]),
    Node(usize),
}

enum Node {
    Text(Box<str>),
    Big(BigInt),
    Rational(Box<BigRational>),
    Complex(Complex64),
    Ints(Box<[i64]>),
    Floats(Box<[f64]>),
    /// A list, set, map or closure, and its parts as [`part`] gives them.
    Whole(Tag, Box<[Packed]>),
    Variable(LogicVariable),
    Vector(u64),
    Handle(u64, HandleMaker),
    /// A vec or handle that the receiver has already.
    Known(u64),
}

#[derive(Default)]
pub struct Portable {
    nodes: Vec<Node>,
    /// Each vec, and the list of its items.
    items: Vec<(Packed, Packed)>,
}

/// The kind of a handle whose state cannot be copied.
#[derive(Debug)]
pub struct Unportable(pub &'static str);

pub struct Packer {
    portable: Portable,
    copier: fn(&Handle) -> Option<HandleMaker>,
    known_before: u64,
    /// By the address of each shared block.
    seen: HashMap<u64, Packed>,
    /// Keeps those addresses from being used again.
    roots: Vec<Value>,
    unfilled: Vec<(Packed, Value)>,
    /// The vecs and handles that have been copied, by serial.
    originals: HashMap<u64, Value>,
}

/// A map's parts are its keys, as one set, and then its values. Members and values come in ascending order.
fn part(whole: &Value, index: usize) -> Option<&Value> {
    match (whole.view::<Set>(), whole.view::<Map>(), index.checked_sub(1)) {
        (Some(set), ..) => (index < set.len()).then(|| set.of_rank(index)),
        (_, Some(map), Some(rank)) => (rank < map.len()).then(|| &map.values()[map.keys().position_of_rank(rank)]),
        _ => whole.slots().get(index),
    }
}

impl Packer {
    /// Vecs and handles with serials below `known_before` are named instead of copied.
    pub fn new(copier: fn(&Handle) -> Option<HandleMaker>, known_before: u64) -> Packer {
        let (portable, seen, roots, unfilled, originals) = Default::default();
        Packer { portable, copier, known_before, seen, roots, unfilled, originals }
    }

    /// No vec or handle that has been packed may change while this packer is in use.
    pub fn pack(&mut self, value: &Value) -> Result<Packed, Unportable> {
        let packed = self.walk(value)?;
        while let Some((vector, items)) = self.unfilled.pop() {
            let items = self.walk(&items)?;
            self.portable.items.push((vector, items));
        }
        Ok(packed)
    }

    /// The copy, and the vecs and handles that it copies, by serial.
    pub fn finish(self) -> (Portable, HashMap<u64, Value>) {
        (self.portable, self.originals)
    }

    fn walk(&mut self, root: &Value) -> Result<Packed, Unportable> {
        if let Some(packed) = self.find(root) {
            return Ok(packed);
        }
        self.roots.push(root.clone());
        // Each value under way, with where its parts start among those that are done.
        let (mut open, mut done) = (vec![(root, 0)], Vec::new());
        while let Some(&(value, start)) = open.last() {
            match part(value, done.len() - start) {
                Some(part) if let Some(packed) = self.find(part) => done.push(packed),
                Some(part) => open.push((part, done.len())),
                None => {
                    let packed = self.add(value, done.drain(start..).collect())?;
                    done.push(packed);
                    open.pop();
                }
            }
        }
        Ok(done[0])
    }

    fn find(&self, value: &Value) -> Option<Packed> {
        if value.tag().is_heap() {
            value.is_shared().then(|| self.seen.get(&value.payload).copied())?
        } else {
            Some(Packed(Place::Here(value.words())))
        }
    }

    fn add(&mut self, value: &Value, parts: Box<[Packed]>) -> Result<Packed, Unportable> {
        let packed = Packed(Place::Node(self.portable.nodes.len()));
        if value.is_shared() {
            self.seen.insert(value.payload, packed);
        }
        let elements = || value.view().into_iter().flat_map(List::iter);
        let node = match (value.tag(), value.as_wide(), value.serial()) {
            _ if let Some(text) = value.as_str() => Node::Text(text.into()),
            _ if let Some(variable) = value.as_logic_variable() => Node::Variable(variable.clone()),
            (_, Some(Wide::Big(big)), _) => Node::Big(big.clone()),
            (_, Some(Wide::Rational(rational)), _) => Node::Rational(rational.clone().into()),
            (_, Some(Wide::Complex(complex)), _) => Node::Complex(*complex),
            (Tag::IntList, ..) => Node::Ints(elements().filter_map(|element| element.as_int()).collect()),
            (Tag::FloatList, ..) => Node::Floats(elements().filter_map(|element| element.as_float()).collect()),
            (.., Some(serial)) if serial < self.known_before => Node::Known(serial),
            (.., Some(serial)) => self.copy_identity(value, serial, packed)?,
            (tag, ..) => Node::Whole(tag, parts),
        };
        self.portable.nodes.push(node);
        Ok(packed)
    }

    fn copy_identity(&mut self, value: &Value, serial: u64, packed: Packed) -> Result<Node, Unportable> {
        self.originals.insert(serial, value.clone());
        if let Some(vector) = value.view::<Vector>() {
            self.unfilled.push((packed, vector.with_items(|items| items.clone().into())));
            return Ok(Node::Vector(serial));
        }
        Ok(Node::Handle(serial, value.view().and_then(self.copier).ok_or(Unportable(value.type_name()))?))
    }
}

/// The values of a [`Portable`], made afresh.
pub struct Unpacked(Vec<Value>);

impl Unpacked {
    /// # Panics
    /// It may, if `packed` belongs to another [`Portable`].
    pub fn get(&self, packed: Packed) -> Value {
        match packed.0 {
            // SAFETY: these are the words of a value that holds no reference.
            Place::Here(words) => unsafe { Value::from_words(words) },
            Place::Node(index) => self.0[index].clone(),
        }
    }

    fn whole(&self, tag: Tag, parts: &[Packed]) -> Value {
        let mut parts = parts.iter().map(|&part| self.get(part));
        match tag {
            Tag::Set => Set::from_ascending(parts).into(),
            Tag::Map if let Some(Ok(keys)) = parts.next().map(Value::cast) => Map::with_keys(keys, parts).into(),
            Tag::Closure if let Some(target) = parts.next().and_then(|target| target.as_int()) => {
                Closure::new(Target::decode(target), parts).into()
            }
            _ => List::from_iter(parts).into(),
        }
    }
}

impl Portable {
    /// Those of the vecs and handles that it copies.
    pub fn serials(&self) -> impl Iterator<Item = u64> {
        self.nodes.iter().filter_map(|node| match node {
            Node::Vector(serial) | Node::Handle(serial, _) => Some(*serial),
            _ => None,
        })
    }

    /// `known` has each vec and handle that was only named. `renumber` gives the others their serials, and must keep
    /// them in order and after the known ones, since sets are sorted by them.
    pub fn unpack(&self, vectors: &Vectors, known: &HashMap<u64, Value>, renumber: impl Fn(u64) -> u64) -> Unpacked {
        let mut made = Unpacked(Vec::with_capacity(self.nodes.len()));
        for node in &self.nodes {
            made.0.push(match node {
                Node::Text(text) => Value::from(&**text),
                Node::Big(big) => big.clone().into(),
                Node::Rational(rational) => BigRational::clone(rational).into(),
                Node::Complex(complex) => (*complex).into(),
                Node::Ints(integers) => List::from_iter(integers.iter().copied()).into(),
                Node::Floats(floats) => List::from_iter(floats.iter().copied()).into(),
                Node::Whole(tag, parts) => made.whole(*tag, parts),
                Node::Variable(variable) => variable.clone().into(),
                Node::Vector(serial) => vectors.create(renumber(*serial), List::new()).into(),
                Node::Handle(serial, make) => make(renumber(*serial)).into(),
                Node::Known(serial) => known[serial].clone(),
            });
        }
        for &(vector, items) in &self.items {
            if let (Ok(vector), Ok(items)) = (made.get(vector).cast::<Vector>(), made.get(items).cast()) {
                vector.with_items(|empty| *empty = items);
            }
        }
        made
    }
}
