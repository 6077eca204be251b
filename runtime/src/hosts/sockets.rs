//! Hosts for TCP. A listener is known by its port, and a connection by a number that is never given out again.

use std::io::ErrorKind::{Interrupted, TimedOut, WouldBlock};
use std::io::{self, Read, Write};
use std::net::{Ipv4Addr, TcpListener, TcpStream};
use std::time::Duration;

use hashbrown::HashMap;

use super::system::decode;
use super::text::printed;
use super::waiting::Wait;
use super::{FromValue, Host, host};
use crate::error::{Error, Result, fail};
use crate::value::{Text, Value};
use crate::world::Capability::Tcp;
use crate::world::World;

pub const HOSTS: &[Host] = &[
    host!(tcp_listen(port), "Listens on 127.0.0.1, and gives the port. 0 picks a free one.").needs(Tcp),
    host!(tcp_try_listen(port), "The same, but -1 if the port is taken.").needs(Tcp),
    host!(tcp_accept(port), "Waits for a connection: an integer from 1.").needs(Tcp),
    host!(tcp_accept_timeout(port, ms), "The same, but -1 if none comes in time.").needs(Tcp),
    host!(tcp_connect(host, port), "Makes a connection.").needs(Tcp),
    host!(tcp_try_connect(host, port), "The same, but -1 if it fails.").needs(Tcp),
    host!(tcp_read(c), "Waits for up to 64 KiB of text. Gives `\"\"` once the other end has closed.").needs(Tcp),
    host!(tcp_read_or_empty(c), "The same, but `\"\"` if it fails too.").needs(Tcp),
    host!(tcp_write(c, text), "Sends the printed form of `text`. Gives `true`.").needs(Tcp),
    host!(tcp_close(c), "Closes a connection, if it is open.").needs(Tcp),
];

const MAX_READ: usize = 64 << 10;

#[derive(Default)]
pub(crate) struct Sockets {
    listeners: HashMap<u16, TcpListener>,
    connections: HashMap<i64, Connection>,
    last_number: i64,
}

struct Connection {
    stream: TcpStream,
    /// The start of a character whose end has not arrived.
    unfinished: Vec<u8>,
}

impl FromValue for u16 {
    const DESCRIPTION: &'static str = "a port from 0 to 65535";

    fn from_value(value: Value) -> std::result::Result<u16, Value> {
        i64::from_value(value).and_then(|port| port.try_into().map_err(|_| port.into()))
    }
}

impl Sockets {
    fn listen(&mut self, port: u16) -> io::Result<i64> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port))?;
        let port = listener.local_addr()?.port();
        self.listeners.insert(port, listener);
        Ok(port.into())
    }

    fn accept(&mut self, port: u16, wait: &Wait) -> io::Result<i64> {
        let listener = self.listeners.get(&port).ok_or_else(|| io::Error::other("nothing listens there"))?;
        listener.set_nonblocking(!wait.is_endless())?;
        let attempt = || match listener.accept() {
            Err(error) if error.kind() == WouldBlock => Ok(None),
            result => result.map(Some),
        };
        wait.poll(attempt)?.map_or(Ok(-1), |(stream, _)| self.add(stream, wait))
    }

    fn add(&mut self, stream: TcpStream, wait: &Wait) -> io::Result<i64> {
        stream.set_read_timeout(wait.nap())?;
        stream.set_write_timeout(wait.nap())?;
        stream.set_nonblocking(false)?;
        stream.set_nodelay(true)?;
        self.last_number += 1;
        self.connections.insert(self.last_number, Connection { stream, unfinished: Vec::new() });
        Ok(self.last_number)
    }

    fn connection(&mut self, number: i64) -> io::Result<&mut Connection> {
        self.connections.get_mut(&number).ok_or_else(|| io::Error::other("it is not open"))
    }
}

impl Connection {
    /// Tries again for as long as `transfer` only runs out of time.
    fn patiently(
        &mut self,
        wait: &Wait,
        mut transfer: impl FnMut(&mut TcpStream) -> io::Result<usize>,
    ) -> io::Result<usize> {
        loop {
            wait.slice()?;
            match transfer(&mut self.stream) {
                Err(error) if matches!(error.kind(), WouldBlock | TimedOut | Interrupted) => {}
                result => return result,
            }
        }
    }

    fn write(&mut self, mut bytes: &[u8], wait: &Wait) -> io::Result<()> {
        while !bytes.is_empty() {
            bytes = &bytes[self.patiently(wait, |stream| stream.write(bytes))?..];
        }
        Ok(())
    }

    /// Whole characters, and at least one unless the other end has closed.
    fn read(&mut self, wait: &Wait) -> io::Result<Vec<u8>> {
        loop {
            let mut bytes = std::mem::take(&mut self.unfinished);
            let kept = bytes.len();
            bytes.resize(MAX_READ, 0);
            let count = self.patiently(wait, |stream| stream.read(&mut bytes[kept..]))?;
            bytes.truncate(kept + count);
            let tail = bytes.utf8_chunks().last().map_or(&[][..], |chunk| chunk.invalid());
            if count > 0 && str::from_utf8(tail).is_err_and(|error| error.error_len().is_none()) {
                self.unfinished = bytes.split_off(bytes.len() - tail.len());
            }
            if count == 0 || !bytes.is_empty() {
                return Ok(bytes);
            }
        }
    }
}

fn sockets(world: &mut World) -> Result<&mut Sockets> {
    world.check_writable("use a socket")?;
    world.streams.flush()?;
    Ok(&mut world.resources.sockets)
}

fn cannot(action: &str, object: impl std::fmt::Display) -> impl FnOnce(io::Error) -> Error {
    move |error| Error::raised(format!("cannot {action} {object}: {error}"))
}

fn tcp_listen(world: &mut World, port: u16) -> Result<i64> {
    sockets(world)?.listen(port).map_err(cannot("listen on port", port))
}

fn tcp_try_listen(world: &mut World, port: u16) -> Result<i64> {
    match sockets(world)?.listen(port) {
        Err(error) if error.kind() == io::ErrorKind::AddrInUse => Ok(-1),
        result => result.map_err(cannot("listen on port", port)),
    }
}

fn accept(world: &mut World, port: u16, timeout: Option<Duration>) -> Result<i64> {
    let wait = Wait::new(world, timeout);
    sockets(world)?.accept(port, &wait).map_err(cannot("accept on port", port))
}

fn tcp_accept(world: &mut World, port: u16) -> Result<i64> {
    accept(world, port, None)
}

fn tcp_accept_timeout(world: &mut World, port: u16, timeout: Duration) -> Result<i64> {
    accept(world, port, Some(timeout))
}

fn connect(world: &mut World, host: &str, port: u16) -> Result<io::Result<i64>> {
    let (wait, address) = (Wait::new(world, None), (host.to_owned(), port));
    let sockets = sockets(world)?;
    Ok(wait.aside(move || TcpStream::connect(address)).flatten().and_then(|stream| sockets.add(stream, &wait)))
}

fn tcp_connect(world: &mut World, host: Text, port: u16) -> Result<i64> {
    connect(world, &host, port)?.or_else(|error| fail!("cannot connect to {host}:{port}: {error}"))
}

fn tcp_try_connect(world: &mut World, host: Text, port: u16) -> Result<i64> {
    Ok(connect(world, &host, port)?.unwrap_or(-1))
}

fn read(world: &mut World, number: i64) -> Result<io::Result<Vec<u8>>> {
    let wait = Wait::new(world, None);
    let bytes = sockets(world)?.connection(number).and_then(|connection| connection.read(&wait));
    world.poll().map(|()| bytes)
}

fn tcp_read(world: &mut World, number: i64) -> Result<Text> {
    decode(&read(world, number)?.map_err(cannot("read connection", number))?)
}

fn tcp_read_or_empty(world: &mut World, number: i64) -> Result<Text> {
    decode(&read(world, number)?.unwrap_or_default())
}

fn tcp_write(world: &mut World, number: i64, text: Value) -> Result<bool> {
    let (text, wait) = (printed(text)?, Wait::new(world, None));
    let write = |connection: &mut Connection| connection.write(text.as_bytes(), &wait);
    sockets(world)?.connection(number).and_then(write).map(|()| true).map_err(cannot("write to connection", number))
}

fn tcp_close(world: &mut World, number: i64) -> Result<()> {
    sockets(world).map(|sockets| drop(sockets.connections.remove(&number)))
}
