//! Hosts for workers: child processes that run code which may crash, hang or print, and that never outlive `pat`.
//!
//! Nothing here blocks but `worker_wait`, which watches any number of them, so one thread can keep many busy.

#[cfg_attr(not(unix), path = "unsupported.rs")]
mod worker;

use std::process::Command;
use std::time::Duration;
use std::{env, io};

use super::bytes::Bytes;
use super::handles::{HandleTo, State};
use super::system::{decode, decode_line};
use super::waiting::Wait;
use super::{FromValue, Host, host};
use crate::error::{Error, Result, fail};
use crate::value::{Handle, List, Map, Text, Value};
use crate::world::Capability::Subprocess;
use crate::world::World;
use worker::Worker;

pub const HOSTS: &[Host] = &[
    host!(
        worker_start(program, arguments, options),
        "Starts a worker. It and all that it starts are killed once nothing holds the handle, or `pat` ends in any \
         way. `options` may have a `folder`, an `env` to add, bytes of `input`, and `channel: true` for a socket at \
         its descriptor 3."
    )
    .needs(Subprocess),
    host!(worker_send(worker, line), "Queues a line for its channel.").needs(Subprocess),
    host!(worker_wait(workers, timeout_ms), "Serves their pipes until one has news, and gives its index; or else -1.")
        .needs(Subprocess),
    host!(
        worker_news(worker),
        "`[\"line\", text]` from its channel, `[\"ended\", {code, signal, stdout, stderr, flooded}]` or \
         `[\"busy\", unit]`. Past 64 MiB it has `flooded`, and is killed; with a channel, old output is dropped."
    )
    .needs(Subprocess),
    host!(worker_stop(worker), "Kills it and all that it started.").needs(Subprocess),
    host!(find_program(name), "The absolute path of the program that `name` runs, or unit.").needs(Subprocess),
    host!(own_program(), "The path of the running `pat`.").needs(Subprocess),
    host!(platform_name(), "The operating system, such as `\"linux\"`, `\"macos\"` or `\"freebsd\"`."),
    host!(driver_source(name), "The text of a Python or JavaScript file in `stdlib/drivers/`."),
];

const DRIVERS: [(&str, &str); 4] = [
    ("python_driver.py", include_str!("../../../../stdlib/drivers/python_driver.py")),
    ("node_driver.cjs", include_str!("../../../../stdlib/drivers/node_driver.cjs")),
    ("node_loader.cjs", include_str!("../../../../stdlib/drivers/node_loader.cjs")),
    ("node_hooks.mjs", include_str!("../../../../stdlib/drivers/node_hooks.mjs")),
];

#[cfg_attr(not(unix), expect(dead_code, reason = "no worker can start"))]
enum News<'a> {
    Line(Vec<u8>),
    Ended { code: Option<i32>, signal: Option<i32>, stdout: &'a [u8], stderr: &'a [u8], flooded: bool },
    Busy,
}

impl State for Worker {
    const KIND: &'static str = "worker";
    const DESCRIPTION: &'static str = "a worker";
}

fn read<T: FromValue>(value: Value, role: &str) -> Result<T> {
    T::from_value(value).or_else(|found| fail!("{role} must be {}, but is {}", T::DESCRIPTION, found.describe()))
}

fn option<T: FromValue>(options: &Map, name: &str) -> Result<Option<T>> {
    let given = options.get(&name.into()).filter(|value| !value.is_unit());
    given.map(|value| read(value.clone(), &format!("the option `{name}`"))).transpose()
}

fn lost(error: io::Error) -> Error {
    Error::raised(format!("cannot reach a worker: {error}"))
}

fn worker_start(world: &mut World, program: Text, arguments: List, options: Map) -> Result<Handle> {
    let mut command = Command::new(program.as_str());
    for argument in arguments.iter() {
        command.arg(read::<Text>(argument, "a worker's argument")?.as_str());
    }
    if let Some(folder) = option::<Text>(&options, "folder")? {
        command.current_dir(folder.as_str());
    }
    for (name, value) in option::<Map>(&options, "env")?.unwrap_or_default().iter() {
        let [name, value] = [name, value].map(|part| read::<Text>(part.clone(), "each name and value of `env`"));
        command.env(name?.as_str(), value?.as_str());
    }
    let input = option(&options, "input")?.map_or_else(Vec::new, |Bytes(bytes)| bytes);
    let has_channel = options.get(&"channel".into()).and_then(Value::as_bool) == Some(true);
    let worker =
        Worker::start(command, input, has_channel).or_else(|error| fail!("cannot run `{program}`: {error}"))?;
    Ok(worker.into_handle(world))
}

fn worker_send(world: &mut World, worker: HandleTo<Worker>, line: Text) -> Result<()> {
    worker.change(world).map(|mut worker| worker.send(&line))
}

fn worker_wait(world: &mut World, workers: List, timeout: Duration) -> Result<i64> {
    world.streams.flush()?;
    let handles = workers.iter().map(|worker| read(worker, "each of `workers`"));
    let handles: Vec<HandleTo<Worker>> = handles.collect::<Result<_>>()?;
    let (wait, mut is_late) = (Wait::new(world, Some(timeout)), false);
    loop {
        for (handle, index) in handles.iter().zip(0..) {
            if handle.change(world)?.exchange().map_err(lost)? {
                return Ok(index);
            }
        }
        if is_late {
            return Ok(-1);
        }
        let workers: Vec<_> = handles.iter().map(HandleTo::read).collect();
        let patience = wait.slice().map_err(lost)?.unwrap_or(timeout);
        worker::sleep(workers.iter().map(|worker| &**worker), patience).map_err(lost)?;
        is_late = wait.is_over();
    }
}

fn worker_news(world: &mut World, worker: HandleTo<Worker>) -> Result<[Value; 2]> {
    Ok(match worker.change(world)?.news() {
        News::Line(line) => ["line".into(), decode_line(&line)?.into()],
        News::Busy => ["busy".into(), Value::UNIT],
        News::Ended { code, signal, stdout, stderr, flooded } => [
            "ended".into(),
            Map::from_iter([
                ("code", Value::from(code.map(i64::from))),
                ("signal", signal.map(i64::from).into()),
                ("stdout", decode(stdout)?.into()),
                ("stderr", decode(stderr)?.into()),
                ("flooded", flooded.into()),
            ])
            .into(),
        ],
    })
}

fn worker_stop(world: &mut World, worker: HandleTo<Worker>) -> Result<()> {
    worker.change(world).map(|mut worker| worker.stop())
}

fn find_program(name: Text) -> Option<String> {
    Some(std::path::absolute(which::which(name.as_str()).ok()?).ok()?.display().to_string())
}

fn own_program() -> Result<String> {
    let path = env::current_exe().or_else(|error| fail!("cannot find pat's own executable: {error}"))?;
    Ok(path.display().to_string())
}

fn platform_name() -> &'static str {
    env::consts::OS
}

fn driver_source(name: Text) -> Result<&'static str> {
    let driver = DRIVERS.iter().find(|(file, _)| *file == name.as_str());
    driver.map_or_else(|| fail!("there is no driver called `{name}`"), |(_, source)| Ok(*source))
}
