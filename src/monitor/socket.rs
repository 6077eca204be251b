//! The sockets by which one `pat` reaches another's search. Each is `PID.sock`, in a folder that only the user can enter.
//!
//! A caller sends one byte, a [`Request`], and the answer is the search's line of progress.

use std::fs::{self, DirBuilder};
use std::io::{self, Read, Write};
use std::os::unix::fs::{DirBuilderExt, MetadataExt};
use std::os::unix::net::{UnixListener, UnixStream};
use std::path::PathBuf;
use std::time::Duration;
use std::{env, process, thread};

use super::Board;

const PATIENCE: Duration = Duration::from_secs(2);
const OWNER_ONLY: u32 = 0o700;

#[derive(Clone, Copy)]
pub enum Request {
    Status = b'?' as isize,
    Stop = b'!' as isize,
}

/// Makes the folder if need be, and refuses one that anybody else could have made or could enter.
fn folder() -> io::Result<PathBuf> {
    let user = rustix::process::getuid().as_raw();
    let folder = dirs::runtime_dir().unwrap_or_else(env::temp_dir).join(format!("pat-{user}"));
    DirBuilder::new().mode(OWNER_ONLY).recursive(true).create(&folder)?;
    let found = fs::symlink_metadata(&folder)?;
    if !found.is_dir() || found.uid() != user || found.mode() & 0o777 != OWNER_ONLY {
        return Err(io::Error::other(format!("{} is not a folder that only you can enter", folder.display())));
    }
    Ok(folder)
}

fn path_of(process: u32) -> io::Result<PathBuf> {
    Ok(folder()?.join(format!("{process}.sock")))
}

/// Answers for this process until it is dropped.
pub struct Listener(PathBuf);

impl Listener {
    pub fn start(board: Board) -> io::Result<Listener> {
        let path = path_of(process::id())?;
        // A process that was killed may have had the same id.
        let _ = fs::remove_file(&path);
        let socket = UnixListener::bind(&path)?;
        let listener = Listener(path);
        let serve = move || socket.incoming().map_while(Result::ok).for_each(|caller| drop(answer(caller, &board)));
        thread::Builder::new().spawn(serve).map(|_| listener)
    }
}

impl Drop for Listener {
    fn drop(&mut self) {
        let _ = fs::remove_file(&self.0);
    }
}

fn answer(mut caller: UnixStream, board: &Board) -> io::Result<()> {
    let mut request = [0];
    caller.set_read_timeout(Some(PATIENCE))?;
    caller.read_exact(&mut request)?;
    let mut notices = board.notices();
    notices.must_stop |= request == [Request::Stop as u8];
    let line = notices.progress.clone();
    drop(notices);
    caller.write_all(line.as_deref().unwrap_or("between searches").as_bytes())
}

/// The processes that have a socket, in order. Some may have been killed.
pub fn processes() -> io::Result<Vec<u32>> {
    let process = |entry: fs::DirEntry| entry.file_name().to_str()?.strip_suffix(".sock")?.parse().ok();
    let mut processes: Vec<u32> = fs::read_dir(folder()?)?.flatten().filter_map(process).collect();
    processes.sort_unstable();
    Ok(processes)
}

/// `None` if that process is not there to answer.
pub fn ask(process: u32, request: Request) -> io::Result<Option<String>> {
    let path = path_of(process)?;
    let mut socket = match UnixStream::connect(&path) {
        Err(error) if error.kind() == io::ErrorKind::ConnectionRefused => return fs::remove_file(path).map(|()| None),
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
        connected => connected?,
    };
    socket.set_read_timeout(Some(PATIENCE))?;
    socket.write_all(&[request as u8])?;
    io::read_to_string(socket).map(Some)
}
