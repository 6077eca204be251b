//! Hosts for objects and classes.

use std::iter;

use super::{Host, LENGTH_MEMBERS, Rest, host, maps};
use crate::error::{Error, Result, fail, suggestion};
use crate::value::{Closure, List, Map, Text, Value};
use crate::world::{Amendment, Object, World};

/// The object that `set_var(key, v)` sets.
pub(crate) const VARIABLES: &str = "__vars";

pub const HOSTS: &[Host] = &[
    host!(
        new(class, name, options),
        "Makes an object and gives its name. `\"inherits\", P` and `\"traits\", [T]` amend the class."
    ),
    host!(get(o, field), "A field. A missing field or object reads as unit."),
    host!(
        set_var(o, field, v),
        "Sets a field, and makes the object if need be. With two arguments, `o` is `\"__vars\"`."
    ),
    host!(send(o, method, arguments), "Calls a method. `send(o, \"set\", field, v)` sets a field."),
    host!(object_fields(o), "The names of its fields, sorted."),
    host!(
        object_seal(o, fields, values),
        "Makes `o` an object with just these fields and values. To read or set another field is then an error."
    ),
    host!(object_values(o), "The values of its fields, in the order that those were added."),
    host!(object_delete(o), "Removes the object."),
    host!("$class" = class(name, parent, traits, defaults, methods), "Declares a class."),
];

fn amend(world: &mut World, name: &Text, amendment: Amendment) -> u32 {
    let class = world.objects.class_id(name);
    world.epoch += u64::from(world.objects.amend(class, amendment));
    class
}

fn class_names(names: &List) -> Result<Vec<Text>> {
    let name = |name: Value| name.cast().or_else(|other| fail!("a trait is a class's name, not {}", other.describe()));
    names.iter().map(name).collect()
}

fn members(pairs: &List) -> Result<Vec<(Value, Value)>> {
    let member = |pair: Value| match pair.view::<List>().and_then(|pair| pair.get(0).zip(pair.get(1))) {
        Some((name, value)) if name.is::<Text>() => Ok((name, value)),
        _ => fail!("a class's member is a name and a value, not {}", pair.describe()),
    };
    pairs.iter().map(member).collect()
}

fn class(world: &mut World, name: Text, parent: Value, traits: List, defaults: List, methods: List) -> Result<()> {
    world.check_writable("declare a class")?;
    let (defaults, methods) = (members(&defaults)?, members(&methods)?);
    defaults.iter().for_each(|(field, _)| note_new_field(world, field));
    let traits = Some(class_names(&traits)?);
    amend(world, &name, Amendment { parent: parent.cast().ok(), traits, members: Some((defaults, methods)) });
    Ok(())
}

fn new(world: &mut World, class: Text, name: Text, Rest(options): Rest) -> Result<Text> {
    world.check_writable("make an object")?;
    let mut amendment = Amendment::default();
    for option in options.chunks(2) {
        match (option[0].as_str(), option.get(1)) {
            (Some("inherits"), Some(parent)) if parent.is::<Text>() => amendment.parent = parent.view().cloned(),
            (Some("traits"), Some(traits)) if let Some(traits) = traits.view() => {
                amendment.traits = Some(class_names(traits)?);
            }
            _ => fail!("after the name, new takes \"inherits\", a class and \"traits\", a list; not {option:?}"),
        }
    }
    let class = amend(world, &class, amendment);
    world.objects.instantiate(class, name.as_ref());
    Ok(name)
}

fn get(world: &mut World, object: Value, field: Value) -> Result<Value> {
    if let Some(record) = object.view::<Map>() {
        return maps::get(record, &field);
    }
    if !object.is::<Text>() {
        fail!("get needs an object's name or a record, but got {}", object.describe());
    }
    let field = Text::printed(field);
    match world.objects.find(&object).and_then(|object| object.fields.get(field.as_ref())) {
        Some(value) => Ok(value.clone()),
        None => missing_field(world, &object, &field),
    }
}

/// What a field that the object lacks reads as.
pub(super) fn missing_field(world: &World, name: &Value, field: &str) -> Result<Value> {
    world
        .objects
        .find(name)
        .filter(|object| object.is_sealed())
        .map_or(Ok(Value::UNIT), |sealed| Err(undeclared(sealed, name, field)))
}

#[cold]
fn undeclared(object: &Object, name: &Value, field: &str) -> Error {
    let hint = suggestion(field, object.fields.iter().filter_map(|(known, _)| known.as_str()));
    Error::raised(format!("`{field}` is not a declared field of {name}{hint}"))
}

fn set_var(world: &mut World, first: Value, second: Value, third: Option<Value>) -> Result<()> {
    let (object, field, value) = match third {
        Some(value) => (first, second, value),
        None => (VARIABLES.into(), first, second),
    };
    if object.is::<Map>() {
        fail!("a record cannot change; write `let r.{field} = ...` to rebind the variable to an updated one");
    } else if !object.is::<Text>() {
        fail!("only an object has fields to set, but got {}", object.describe());
    }
    world.check_writable("set a field")?;
    let field = Value::from(Text::printed(field));
    let target = world.objects.find_or_add(&object);
    if target.is_sealed() && target.fields.position(&field).is_none() {
        return Err(undeclared(target, &object, &field.to_string()));
    }
    if target.fields.set(&field, value) {
        note_new_field(world, &field);
    }
    Ok(())
}

fn note_new_field(world: &mut World, field: &Value) {
    if !world.objects.hides_length && field.as_str().is_some_and(|name| LENGTH_MEMBERS.contains(&name)) {
        world.objects.hides_length = true;
        world.epoch += 1;
    }
}

fn send(world: &mut World, receiver: Value, method: Text, Rest(mut arguments): Rest) -> Result<Value> {
    let name = method.as_ref();
    if let ("set", [field, value]) = (method.as_str(), &mut arguments[..]) {
        return set_var(world, receiver, field.take(), Some(value.take())).map(Value::from);
    }
    if let Some((_, method)) = world.objects.method(&receiver, name) {
        return world.call_closure(&method, iter::once(receiver).chain(arguments));
    }
    let in_object = || world.objects.find(&receiver)?.fields.get(name);
    match receiver.view::<Map>().map_or_else(in_object, |record| record.get(name)).and_then(Value::view::<Closure>) {
        Some(closure) => world.call_closure(&closure.clone(), arguments),
        None if method.as_str() == "to_s" && arguments.is_empty() => Ok(Text::printed(receiver).into()),
        None => Err(no_method(world, &receiver, &method)),
    }
}

#[cold]
fn no_method(world: &World, receiver: &Value, method: &str) -> Error {
    Error::raised(match world.objects.find(receiver) {
        Some(object) => {
            let known = world.objects.methods(object.class).into_iter().flat_map(|methods| methods.keys());
            let hint = suggestion(method, known.filter_map(Value::as_str));
            let class = world.objects.class_name(object.class).map_or("object", Text::as_str);
            format!("the {class} {} has no method `{method}`{hint}", receiver.excerpt())
        }
        None if receiver.is::<Text>() => format!("there is no object {} to run `{method}`", receiver.excerpt()),
        None => format!("{} has no method `{method}`", receiver.describe()),
    })
}

fn object_fields(world: &mut World, object: Text) -> Vec<Value> {
    let fields = world.objects.find(object.as_ref()).into_iter().flat_map(|object| object.fields.iter());
    let mut names: Vec<Value> = fields.map(|(name, _)| name.clone()).collect();
    names.sort_unstable();
    names
}

fn object_seal(world: &mut World, name: Text, fields: List, values: List) -> Result<()> {
    world.check_writable("make an object")?;
    if fields.len() != values.len() {
        fail!("there are {} fields, but {} values", fields.len(), values.len());
    }
    let object = world.objects.find_or_add(name.as_ref());
    if object.is_sealed() && object.fields.overwrite(&fields, &values) {
        return Ok(());
    }
    let mut sealed = Object::sealed();
    for (field, value) in fields.iter().zip(values.iter()) {
        let field = Value::from(Text::printed(field));
        sealed.fields.set(&field, value);
        note_new_field(world, &field);
    }
    *world.objects.find_or_add(name.as_ref()) = sealed;
    Ok(())
}

fn object_values(world: &mut World, object: Text) -> List {
    let fields = world.objects.find(object.as_ref()).map_or(&[][..], |object| object.fields.values());
    fields.iter().cloned().collect()
}

fn object_delete(world: &mut World, object: Text) -> Result<()> {
    world.check_writable("delete an object")?;
    world.objects.delete(object.as_ref());
    Ok(())
}
