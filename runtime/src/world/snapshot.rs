//! A copy of all that a program can read in its world, from which other threads make worlds of their own.

use std::sync::Arc;

use hashbrown::HashMap;
use pat_compiler::Library;

use super::logic::Logic;
use super::planning::{Domain, Planning};
use super::{Amendment, Capability, ClassId, Object, Setup, Streams, Watch, World};
use crate::code::Unit;
use crate::hosts::{VirtualFiles, copy_handle};
use crate::jit::JitFactory;
use crate::value::portable::{Packed, Packer, Portable, Unpacked, Unportable};
use crate::value::{Fields, List, Text, Value};

pub struct Snapshot {
    pub(crate) watch: Watch,
    calls_left: usize,
    library: Arc<Library>,
    jit: Option<JitFactory>,
    arguments: Vec<String>,
    capabilities: Vec<Capability>,
    units: Vec<Unit>,
    virtual_files: VirtualFiles,
    logic: Option<Box<Logic>>,
    domain: Option<Arc<Domain>>,
    action_bindings: Packed,
    hides_length: bool,
    next_serial: u64,
    values: Portable,
    globals: Vec<Packed>,
    classes: Vec<Class>,
    /// Each one's name, class and fields.
    objects: Vec<(Packed, ClassId, Pairs)>,
    /// Each event, and the list of its handlers.
    handlers: Pairs,
    luggage: Packed,
}

type Pairs = Vec<(Packed, Packed)>;

struct Class {
    name: String,
    parent: Option<String>,
    traits: Option<Vec<String>>,
    members: Option<(Pairs, Pairs)>,
}

fn pack_pairs<'a>(
    packer: &mut Packer,
    pairs: impl Iterator<Item = (&'a Value, &'a Value)>,
) -> Result<Pairs, Unportable> {
    pairs.map(|(key, value)| Ok((packer.pack(key)?, packer.pack(value)?))).collect()
}

impl Class {
    fn pack(packer: &mut Packer, name: &Text, declared: &Amendment) -> Result<Class, Unportable> {
        let mut pack = |members: &[(Value, Value)]| pack_pairs(packer, members.iter().map(|(name, body)| (name, body)));
        let members = declared.members.as_ref().map(|(defaults, methods)| Ok((pack(defaults)?, pack(methods)?)));
        Ok(Class {
            name: name.to_string(),
            parent: declared.parent.as_ref().map(Text::to_string),
            traits: declared.traits.as_ref().map(|traits| traits.iter().map(Text::to_string).collect()),
            members: members.transpose()?,
        })
    }

    fn unpack(&self, values: &Unpacked) -> Amendment {
        let unpack = |pairs: &Pairs| pairs.iter().map(|&(name, body)| (values.get(name), values.get(body))).collect();
        Amendment {
            parent: self.parent.as_deref().map(Text::from),
            traits: self.traits.as_ref().map(|traits| traits.iter().map(|name| name.as_str().into()).collect()),
            members: self.members.as_ref().map(|(defaults, methods)| (unpack(defaults), unpack(methods))),
        }
    }
}

impl World {
    /// `luggage` is any value that the new worlds need besides. Also gives the vecs and handles that were copied, by
    /// serial: with those, [`World::receive`] knows them again when they come back.
    pub fn snapshot(&self, luggage: &Value) -> Result<(Snapshot, HashMap<u64, Value>), Unportable> {
        let mut packer = Packer::new(copy_handle, 0);
        let globals = self.code.globals().iter().map(|global| packer.pack(global)).collect::<Result<_, _>>()?;
        let classes = self.objects.classes().map(|(name, declared)| Class::pack(&mut packer, name, declared));
        let classes = classes.collect::<Result<_, _>>()?;
        let objects = (self.objects.iter())
            .map(|(name, object)| {
                Ok((packer.pack(name)?, object.class, pack_pairs(&mut packer, object.fields.iter())?))
            })
            .collect::<Result<_, _>>()?;
        let handlers = pack_pairs(&mut packer, self.handlers.iter().map(|(event, list)| (event, list.as_ref())))?;
        let action_bindings = packer.pack(&self.planning.bindings)?;
        let luggage = packer.pack(luggage)?;
        let (values, originals) = packer.finish();
        let snapshot = Snapshot {
            watch: Watch { may_use_threads: false, ..self.watch.clone() },
            calls_left: self.calls_left,
            library: self.code.library.clone(),
            jit: self.jit_factory.clone(),
            arguments: self.arguments.clone(),
            capabilities: self.capabilities.clone(),
            units: self.code.units().to_vec(),
            virtual_files: self.resources.virtual_files.clone(),
            logic: self.logic.clone(),
            domain: self.planning.domain.clone(),
            action_bindings,
            hides_length: self.objects.hides_length,
            next_serial: self.next_serial,
            values,
            globals,
            classes,
            objects,
            handlers,
            luggage,
        };
        Ok((snapshot, originals))
    }

    /// Unpacks what other worlds have sent. The vecs and handles that they made become this world's newest, in the
    /// order of their serials, which must all differ.
    pub fn receive(&mut self, parcels: &[Portable], originals: &HashMap<u64, Value>) -> Vec<Unpacked> {
        let mut serials = Vec::from_iter(parcels.iter().flat_map(Portable::serials));
        serials.sort_unstable();
        let first = self.next_serial;
        self.next_serial += serials.len() as u64;
        let renumber = |serial| first + serials.partition_point(|&other| other < serial) as u64;
        parcels.iter().map(|parcel| parcel.unpack(&self.vectors, originals, renumber)).collect()
    }
}

impl Snapshot {
    /// A world like the original, and the luggage.
    pub fn restore(&self, streams: Streams) -> (Box<World>, Value) {
        let mut world = World::new(Setup {
            library: self.library.clone(),
            jit: self.jit.clone(),
            arguments: self.arguments.clone(),
            streams,
            capabilities: self.capabilities.clone(),
            interruptible: false,
            max_steps: None,
        });
        (world.watch, world.calls_left) = (self.watch.clone(), self.calls_left);
        for unit in &self.units {
            world.code.load(unit.program.clone(), unit.named);
        }
        world.next_serial = self.next_serial;
        world.logic = self.logic.clone();
        world.resources.virtual_files = self.virtual_files.clone();
        let values = self.values.unpack(&world.vectors, &HashMap::new(), |serial| serial);
        world.code.globals_mut().iter_mut().zip(&self.globals).for_each(|(slot, &global)| *slot = values.get(global));
        for &(event, handlers) in &self.handlers {
            let handlers = values.get(handlers).cast::<List>().unwrap_or_default();
            let handlers = handlers.iter().filter_map(|handler| handler.cast().ok());
            handlers.for_each(|handler| world.handlers.add(values.get(event), handler));
        }
        world.planning = Planning { domain: self.domain.clone(), bindings: values.get(self.action_bindings) };
        self.restore_objects(&mut world, &values);
        (world, values.get(self.luggage))
    }

    fn restore_objects(&self, world: &mut World, values: &Unpacked) {
        world.objects.hides_length = self.hides_length;
        for class in &self.classes {
            let id = world.objects.class_id(&class.name.as_str().into());
            world.objects.amend(id, class.unpack(values));
        }
        // Objects with the same fields start from one another, and so share their keys as the originals do.
        let mut shapes = HashMap::<Vec<Packed>, Fields>::new();
        for (name, class, fields) in &self.objects {
            let shape = shapes.entry(fields.iter().map(|field| field.0).collect()).or_default();
            for &(field, value) in fields {
                shape.set(&values.get(field), values.get(value));
            }
            *world.objects.find_or_add(&values.get(*name)) = Object { fields: shape.clone(), class: *class };
        }
    }
}
