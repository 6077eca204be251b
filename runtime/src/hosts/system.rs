//! Hosts for a program's streams, arguments, environment, clock and exit code.

use std::io::{self, BufRead, IsTerminal};
use std::time::{Duration, SystemTime};

use super::text::{check_size, printed};
use super::{FromValue, Host, host};
use crate::error::{Fault, Result, fail};
use crate::value::{List, Text, Value};
use crate::world::{Capability, World};

pub const HOSTS: &[Host] = &[
    host!(read_line(), "The next line of input without its ending, or `\"\"` at the end."),
    host!(try_read_line(), "The same, but unit at the end, which tells it from a blank line."),
    host!(write_out(x), "Writes the printed form of `x`, and does not end the line."),
    host!(eprint(x), "As `print`, to stderr."),
    host!(is_terminal(stream), "Whether `\"stdout\"` or `\"stderr\"` is a terminal. Never so without `env`."),
    host!(argv(), "The script's arguments."),
    host!(getenv(name), "An environment variable, or `\"\"`.").needs(Capability::Environment),
    host!(exit_with(code), "Ends the program."),
    host!(set_exit_code(code), "Sets the code that the program exits with if it ends normally."),
    host!(now_ms(), "Milliseconds since 1970."),
    host!(sleep_ms(ms), "Waits."),
    host!(host_caps(), "The capabilities that this world has, then `\"world_swap\"` and `\"threads\"`."),
];

/// Milliseconds.
impl FromValue for Duration {
    const DESCRIPTION: &'static str = "a number from 0 up";

    fn from_value(value: Value) -> std::result::Result<Duration, Value> {
        /// As good as for ever, and still safe to add to the present.
        const CENTURY: f64 = 100.0 * 365.0 * 86_400.0;
        let milliseconds = f64::from_value(value.clone()).ok().filter(|&milliseconds| milliseconds >= 0.0);
        milliseconds.map(|milliseconds| Duration::from_secs_f64((milliseconds / 1e3).min(CENTURY))).ok_or(value)
    }
}

/// Bytes from another program as a string. Whatever is not UTF-8 becomes U+FFFD.
pub(super) fn decode(bytes: &[u8]) -> Result<Text> {
    let text = String::from_utf8_lossy(bytes);
    check_size(text.len()).map(|()| Text::from(&*text))
}

pub(super) fn decode_line(line: &[u8]) -> Result<Text> {
    decode(line.strip_suffix(b"\r\n").or(line.strip_suffix(b"\n")).unwrap_or(line))
}

fn read_line(world: &mut World) -> Result<Text> {
    Ok(try_read_line(world)?.unwrap_or(Text::EMPTY))
}

fn try_read_line(world: &mut World) -> Result<Option<Text>> {
    world.check_writable("read the input")?;
    let mut line = Vec::new();
    loop {
        // A flush for each line would slow a filter down, so it is left until the read may wait.
        if !world.resources.has_unread_input {
            world.streams.flush()?;
        }
        let mut unread = world.streams.input.fill_buf().or_else(|error| fail!("cannot read the input: {error}"))?;
        let taken = unread.read_until(b'\n', &mut line).expect("reading from memory cannot fail");
        world.resources.has_unread_input = !unread.is_empty();
        world.streams.input.consume(taken);
        check_size(line.len())?;
        if taken == 0 || line.ends_with(b"\n") {
            return (!line.is_empty()).then(|| decode_line(&line)).transpose();
        }
    }
}

fn write_out(world: &mut World, value: Value) -> Result<()> {
    world.streams.write(&printed(value)?)
}

fn eprint(world: &mut World, value: Option<Value>) -> Result<()> {
    printed(value.unwrap_or_default()).map(|text| world.streams.write_error(format_args!("{text}\n")))
}

fn is_terminal(world: &mut World, stream: Text) -> Result<bool> {
    let is_terminal = match stream.as_str() {
        "stdout" => io::stdout().is_terminal(),
        "stderr" => io::stderr().is_terminal(),
        other => fail!("is_terminal needs \"stdout\" or \"stderr\", but got {other:?}"),
    };
    Ok(is_terminal && world.has(Capability::Environment) && !world.watch.is_child())
}

fn argv(world: &mut World) -> List {
    world.arguments.iter().map(String::as_str).collect()
}

fn getenv(name: Text) -> Result<Text> {
    decode(std::env::var_os(name.as_str()).unwrap_or_default().as_encoded_bytes())
}

/// The system keeps only a code's low byte, which would turn 256 into success.
fn exit_code(code: i64) -> Result<i32> {
    if !(-255..=255).contains(&code) {
        fail!("an exit code must be from -255 to 255, but got {code}");
    }
    Ok(code as i32)
}

fn exit_with(code: i64) -> Result<()> {
    Err(Fault::Exit(exit_code(code)?).into())
}

fn set_exit_code(world: &mut World, code: i64) -> Result<()> {
    world.check_writable("set the exit code")?;
    world.exit_code = exit_code(code)?;
    Ok(())
}

fn now_ms() -> i64 {
    SystemTime::UNIX_EPOCH.elapsed().map_or(0, |time| time.as_millis() as i64)
}

fn sleep_ms(world: &mut World, time: Duration) -> Result<()> {
    /// How long an interruption may go unnoticed.
    const NAP: Duration = Duration::from_millis(10);
    world.streams.flush()?;
    let start = std::time::Instant::now();
    while let Some(left) = time.checked_sub(start.elapsed()).filter(|left| !left.is_zero()) {
        world.poll()?;
        std::thread::sleep(left.min(NAP));
    }
    Ok(())
}

fn host_caps(world: &mut World) -> List {
    let exists =
        |capability| cfg!(feature = "native") || !matches!(capability, Capability::Subprocess | Capability::Tcp);
    let held = Capability::ALL.into_iter().filter(|&capability| exists(capability) && world.has(capability));
    held.map(Capability::name).chain(["world_swap"]).chain(cfg!(feature = "native").then_some("threads")).collect()
}
