//! Objects and their classes.
//!
//! An object's reference is its name, a string like any other, so every use starts with a lookup. An object stays at
//! one address until it is deleted, which lets machine code look it up once for a run of field accesses.

use std::cell::{OnceCell, UnsafeCell};

use hashbrown::{HashMap, HashSet};

use super::recent::Recent;
use crate::value::{Closure, Fields, Map, Text, Value};

/// An index into a world's classes.
pub type ClassId = u32;

/// The class of an object that `new` did not make.
const CLASSLESS: ClassId = ClassId::MAX;

/// The class of an object that has only the fields that it was given.
const SEALED: ClassId = ClassId::MAX - 1;

pub struct Object {
    pub fields: Fields,
    pub class: ClassId,
}

impl Object {
    pub(crate) fn sealed() -> Object {
        Object { fields: Fields::default(), class: SEALED }
    }

    #[inline]
    pub(crate) fn is_sealed(&self) -> bool {
        self.class == SEALED
    }
}

/// What a `class` statement or a `new` says about a class. Whatever it leaves out stays as it was.
#[derive(Clone, Default, PartialEq)]
pub struct Amendment {
    pub parent: Option<Text>,
    pub traits: Option<Vec<Text>>,
    pub members: Option<Members>,
}

/// Field defaults and methods, by name.
pub type Members = (Vec<(Value, Value)>, Vec<(Value, Value)>);

struct Class {
    name: Text,
    declared: Amendment,
    inherited: OnceCell<Inherited>,
}

/// A class's members together with those of its traits and ancestors.
struct Inherited {
    prototype: Fields,
    methods: HashMap<Value, Closure>,
}

#[derive(Default)]
pub struct Objects {
    by_name: HashMap<Value, Box<UnsafeCell<Object>>>,
    pub(super) recent: Recent,
    classes: Vec<Class>,
    class_ids: HashMap<Text, ClassId>,
    /// Whether any object has ever had a field that hides `.length` or `.len`.
    pub hides_length: bool,
}

impl Objects {
    #[inline]
    fn address(&self, name: &Value) -> Option<*mut Object> {
        self.recent.get(name).or_else(|| self.look_up(name))
    }

    #[inline(never)]
    fn look_up(&self, name: &Value) -> Option<*mut Object> {
        let (filed, object) = self.by_name.get_key_value(name)?;
        self.recent.keep(filed, object.get());
        Some(object.get())
    }

    #[inline]
    pub fn find(&self, name: &Value) -> Option<&Object> {
        // SAFETY: an object is forgotten as it is deleted, and neither that nor a change can happen during the borrow.
        self.address(name).map(|object| unsafe { &*object })
    }

    #[inline]
    pub fn find_mut(&mut self, name: &Value) -> Option<&mut Object> {
        // SAFETY: as in `find`, and the borrow is the only one.
        self.address(name).map(|object| unsafe { &mut *object })
    }

    #[inline]
    pub(crate) fn find_or_add(&mut self, name: &Value) -> &mut Object {
        let object = self.address(name).unwrap_or_else(|| self.add(name));
        // SAFETY: as in `find_mut`.
        unsafe { &mut *object }
    }

    fn add(&mut self, name: &Value) -> *mut Object {
        if !self.recent.has_room_for(self.by_name.len() + 1) {
            self.recent = Recent::with_room_for(self.by_name.len() + 1);
        }
        let object = Box::new(UnsafeCell::new(Object { fields: Fields::default(), class: CLASSLESS }));
        self.by_name.entry_ref(name).or_insert(object).get()
    }

    pub(crate) fn delete(&mut self, name: &Value) {
        if let Some((filed, _)) = self.by_name.remove_entry(name) {
            self.recent.forget(&filed);
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = (&Value, &Object)> {
        // SAFETY: no object can change during the borrow.
        self.by_name.iter().map(|(name, object)| (name, unsafe { &*object.get() }))
    }

    /// In the order of their ids.
    pub fn classes(&self) -> impl Iterator<Item = (&Text, &Amendment)> {
        self.classes.iter().map(|class| (&class.name, &class.declared))
    }

    pub fn class_name(&self, class: ClassId) -> Option<&Text> {
        self.classes.get(class as usize).map(|class| &class.name)
    }

    /// A class need not be declared.
    pub(crate) fn class_id(&mut self, name: &Text) -> ClassId {
        *self.class_ids.entry_ref(name).or_insert_with(|| {
            self.classes.push(Class { name: name.clone(), declared: Amendment::default(), inherited: OnceCell::new() });
            self.classes.len() as ClassId - 1
        })
    }

    /// Whether anything changed.
    pub(crate) fn amend(&mut self, class: ClassId, amendment: Amendment) -> bool {
        let declared = &mut self.classes[class as usize].declared;
        let changes = amendment.members.is_some()
            || amendment.parent.as_ref().is_some_and(|parent| declared.parent.as_ref() != Some(parent))
            || amendment.traits.as_ref().is_some_and(|traits| declared.traits.as_ref() != Some(traits));
        if changes {
            // A session's second `class` statement replaces the first.
            declared.parent.take_if(|_| declared.members.is_some() && amendment.members.is_some());
            *declared = Amendment {
                parent: amendment.parent.or(declared.parent.take()),
                traits: amendment.traits.or(declared.traits.take()),
                members: amendment.members.or(declared.members.take()),
            };
            self.classes.iter_mut().for_each(|class| drop(class.inherited.take()));
        }
        changes
    }

    /// Replaces any object of that name.
    pub(crate) fn instantiate(&mut self, class: ClassId, name: &Value) {
        let mut fields = self.inherited(&self.classes[class as usize]).prototype.clone();
        fields.set(&"name".into(), name.clone());
        *self.find_or_add(name) = Object { fields, class };
    }

    /// The object's class, and its method of that name.
    #[inline]
    pub fn method(&self, object: &Value, name: &Value) -> Option<(ClassId, Closure)> {
        // A record is no object's name, and looking it up would hash all that it holds.
        if object.is::<Map>() {
            return None;
        }
        let class = self.find(object)?.class;
        Some((class, self.methods(class)?.get(name)?.clone()))
    }

    #[inline]
    pub fn methods(&self, class: ClassId) -> Option<&HashMap<Value, Closure>> {
        self.classes.get(class as usize).map(|class| &self.inherited(class).methods)
    }

    #[inline]
    fn inherited<'a>(&'a self, class: &'a Class) -> &'a Inherited {
        class.inherited.get_or_init(|| self.gather(class))
    }

    /// Goes from the farthest class to the nearest, so the nearest wins and a parent's fields keep their positions.
    #[cold]
    fn gather(&self, class: &Class) -> Inherited {
        let mut inherited = Inherited { prototype: Fields::default(), methods: HashMap::new() };
        let identity = |fields: &mut Fields| {
            fields.set(&"type".into(), class.name.clone().into());
            fields.set(&"name".into(), Value::UNIT);
        };
        identity(&mut inherited.prototype);
        for (defaults, methods) in self.lineage(class).iter().rev().filter_map(|class| class.declared.members.as_ref())
        {
            for (name, default) in defaults {
                inherited.prototype.set(name, default.clone());
            }
            inherited
                .methods
                .extend(methods.iter().filter_map(|(name, body)| Some((name.clone(), body.view().cloned()?))));
        }
        identity(&mut inherited.prototype);
        inherited
    }

    /// The class, then its traits from the last listed, then its parent, each with its own lineage and each once.
    fn lineage<'a>(&'a self, class: &'a Class) -> Vec<&'a Class> {
        let (mut lineage, mut seen, mut ahead) = (Vec::new(), HashSet::new(), vec![class]);
        while let Some(class) = ahead.pop() {
            if seen.insert(&class.name) {
                lineage.push(class);
                let names = class.declared.parent.iter().chain(class.declared.traits.iter().flatten());
                ahead.extend(names.filter_map(|name| self.class_ids.get(name)).map(|&id| &self.classes[id as usize]));
            }
        }
        lineage
    }
}
