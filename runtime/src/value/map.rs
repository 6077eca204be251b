//! Maps and records: a set of keys, which maps share, then a value for each key's position.
//!
//! ```text
//! [ keys | value at position 0 | value at position 1 | ... ]
//! ```

use std::iter;

use super::array::Array;
use super::{List, Set, Tag, Value};

#[derive(Clone)]
#[repr(transparent)]
pub struct Map(pub(super) Value);

impl Map {
    pub fn new() -> Map {
        Map::with_keys(Set::new(), iter::empty())
    }

    /// # Panics
    /// Unless there is one value for each key. They come in the order of the keys' positions.
    #[inline]
    pub fn with_keys(keys: Set, values: impl Iterator<Item = Value>) -> Map {
        let length = keys.len();
        let slots: Array<Value> = iter::once(keys.into()).chain(values).collect();
        assert_eq!(slots.len(), 1 + length);
        Map(Value::tagged(Tag::Map, slots.into_payload()))
    }

    #[inline]
    pub fn keys(&self) -> &Set {
        self.0.slots()[0].view().expect("a map's first slot is its keys")
    }

    fn keys_mut(&mut self) -> &mut Set {
        self.0.slots_mut().make_mut()[0].view_mut().expect("a map's first slot is its keys")
    }

    /// By their keys' positions.
    #[inline]
    pub fn values(&self) -> &[Value] {
        &self.0.slots()[1..]
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.values().len()
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    #[inline]
    pub fn get(&self, key: &Value) -> Option<&Value> {
        self.keys().position(key).map(|position| &self.values()[position])
    }

    /// In ascending order of keys.
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = (&Value, &Value)> + ExactSizeIterator {
        let keys = self.keys();
        (0..self.len()).map(|rank| keys.position_of_rank(rank)).map(|at| (&keys.members()[at], &self.values()[at]))
    }

    #[inline]
    fn set_at(&mut self, position: usize, value: Value) {
        self.0.slots_mut().make_mut()[1 + position] = value;
    }

    pub fn insert(&mut self, key: Value, value: Value) {
        match self.keys().position(&key) {
            Some(position) => self.set_at(position, value),
            None => {
                self.0.slots_mut().reserve(1);
                let position = self.keys_mut().insert_new(key);
                self.0.slots_mut().insert(1 + position, value);
            }
        }
    }

    pub fn remove(&mut self, key: &Value) {
        let Some(position) = self.keys().position(key) else { return };
        self.keys_mut().remove_at(position);
        if self.keys().is_in_order() {
            self.0.slots_mut().remove(1 + position..2 + position);
        } else {
            self.0.slots_mut().swap_remove(1 + position);
        }
    }

    /// Lets go of a value that is about to be replaced, if nobody else can see this map.
    pub fn vacate(&mut self, key: &Value) {
        if let Some(position) = self.keys().position(key).filter(|_| !self.0.is_shared()) {
            self.set_at(position, Value::UNIT);
        }
    }
}

impl Default for Map {
    fn default() -> Map {
        Map::new()
    }
}

/// A later value for a key replaces an earlier one.
impl<K: Into<Value>, V: Into<Value>> FromIterator<(K, V)> for Map {
    fn from_iter<I: IntoIterator<Item = (K, V)>>(entries: I) -> Map {
        let mut map = Map::new();
        entries.into_iter().for_each(|(key, value)| map.insert(key.into(), value.into()));
        map
    }
}

/// An object's fields: laid out as a map, but in the order added.
///
/// So a field never moves, and one inherited from a class has the same position in all its subclasses.
#[derive(Clone, Default)]
#[repr(transparent)]
pub struct Fields(Map);

impl Fields {
    #[inline]
    pub fn position(&self, name: &Value) -> Option<usize> {
        self.0.keys().position(name)
    }

    #[inline]
    pub fn get(&self, name: &Value) -> Option<&Value> {
        self.0.get(name)
    }

    /// Whether the field is new.
    #[inline]
    pub fn set(&mut self, name: &Value, value: Value) -> bool {
        let position = self.position(name);
        match position {
            Some(position) => self.0.set_at(position, value),
            None => {
                self.0.0.slots_mut().push(value);
                self.0.keys_mut().append(name.clone());
            }
        }
        position.is_none()
    }

    /// Gives each field a new value, if these are their names in order, and says whether they are.
    pub fn overwrite(&mut self, names: &List, values: &List) -> bool {
        let own = self.0.keys().members();
        let is_same = own.len() == names.len() && own.iter().zip(names.iter()).all(|(own, name)| *own == name);
        if is_same {
            (0..names.len()).zip(values.iter()).for_each(|(position, value)| self.0.set_at(position, value));
        }
        is_same
    }

    /// In the order added.
    pub fn values(&self) -> &[Value] {
        self.0.values()
    }

    /// In the order added.
    pub fn iter(&self) -> impl Iterator<Item = (&Value, &Value)> {
        self.0.keys().members().iter().zip(self.0.values())
    }
}
