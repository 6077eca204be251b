//! The child process that calls a C library, so that a crash or a hang there is not `pat`'s own.
//!
//! It speaks the drivers' protocol (see `stdlib/drivers/driver.patlang`), and a request's result lists those of its
//! steps. Addresses are plain numbers.
//!
//! | Step | Result |
//! |---|---|
//! | `["open", name]` | null. It is the library that later calls go to |
//! | `["allocate", base64, size]` | the address of those bytes, followed by zeros up to `size`. They are never freed |
//! | `["call", function, words]` | the whole result register |
//! | `["read", address, count]`, `["string", address]` | the bytes there, in base64 |

use std::error::Error;
use std::ffi::CStr;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Write};
use std::mem::ManuallyDrop;
use std::os::fd::FromRawFd;
use std::{ptr, slice};

use base64::prelude::{BASE64_STANDARD, Engine};
use libloading::Library;
use rustix::io::{FdFlags, fcntl_setfd};
use serde_json::{Value, json};

const CHANNEL: i32 = 3;

/// A spec passes only integers and pointers, each of which fills one register or stack slot, and a callee ignores
/// those past its own. So one signature serves every function, and no call has to be assembled at run time.
type Word = usize;
#[cfg(target_arch = "x86_64")]
/// Here a variadic call differs only in saying that it passes no floats, which `printf` and its kin need to know.
type Function = unsafe extern "C" fn(Word, ...) -> Word;
#[cfg(not(target_arch = "x86_64"))]
type Function = unsafe extern "C" fn(Word, Word, Word, Word, Word, Word, Word, Word, Word, Word, Word, Word) -> Word;
const MAX_ARGUMENTS: usize = 12;

type Outcome<T> = Result<T, Box<dyn Error>>;

pub fn serve() -> io::Result<()> {
    // SAFETY: `worker_start` leaves the channel there, and nothing else in this process owns it. Should somebody run
    // this by hand, the descriptor is closed, and the next line fails without closing it again.
    let channel = &*ManuallyDrop::new(unsafe { File::from_raw_fd(CHANNEL) });
    fcntl_setfd(channel, FdFlags::CLOEXEC)?;
    let (mut library, driver) = (None, std::process::id());
    for line in BufReader::new(channel).lines() {
        let request: Value = serde_json::from_str(&line?)?;
        let steps = request[1].as_array().into_iter().flatten();
        let reply = match steps.map(|step| take(step, &mut library)).collect::<Outcome<Vec<Value>>>() {
            Ok(results) => json!(["ok", results]),
            Err(error) => json!(["raised", {"message": error.source().unwrap_or(&*error).to_string()}]),
        };
        // The library may have forked.
        if std::process::id() != driver {
            break;
        }
        { channel }.write_all(format!("{reply}\n").as_bytes())?;
    }
    Ok(())
}

fn text(operand: &Value) -> Outcome<&str> {
    Ok(operand.as_str().ok_or("a step needs text")?)
}

fn word(operand: &Value) -> Outcome<Word> {
    let bits = operand.as_u64().or_else(|| operand.as_i64().map(i64::cast_unsigned));
    Ok(bits.ok_or_else(|| format!("{operand} does not fit in 64 bits"))? as Word)
}

/// No step is sound in itself, since a spec can name any code and any address. What makes the whole safe is that this
/// process holds nothing but the library, and that its parent takes its death for a failed invariant.
fn take(step: &Value, library: &mut Option<Library>) -> Outcome<Value> {
    let address = || word(&step[1]).map(ptr::with_exposed_provenance::<u8>);
    Ok(match text(&step[0])? {
        "open" => {
            // SAFETY: as above.
            *library = Some(unsafe { Library::new(text(&step[1])?) }?);
            Value::Null
        }
        "allocate" => {
            let mut bytes = BASE64_STANDARD.decode(text(&step[1])?)?;
            bytes.resize(word(&step[2])?.max(bytes.len() + 1), 0);
            bytes.leak().as_mut_ptr().expose_provenance().into()
        }
        "call" => call(library.as_ref().ok_or("no library is open")?, text(&step[1])?, &step[2])?.into(),
        // SAFETY: as above.
        "read" => BASE64_STANDARD.encode(unsafe { slice::from_raw_parts(address()?, word(&step[2])?) }).into(),
        // SAFETY: as above.
        "string" => BASE64_STANDARD.encode(unsafe { CStr::from_ptr(address()?.cast()) }.to_bytes()).into(),
        other => return Err(format!("there is no step called {other}").into()),
    })
}

fn call(library: &Library, name: &str, arguments: &Value) -> Outcome<Word> {
    let mut words = [0; MAX_ARGUMENTS];
    for (index, argument) in arguments.as_array().into_iter().flatten().enumerate() {
        *words.get_mut(index).ok_or_else(|| format!("a call has at most {MAX_ARGUMENTS} arguments"))? = word(argument)?;
    }
    let [a, b, c, d, e, f, g, h, i, j, k, l] = words;
    // SAFETY: as for `take`.
    Ok(unsafe { library.get::<Function>(name)?(a, b, c, d, e, f, g, h, i, j, k, l) })
}
