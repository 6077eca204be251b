//! An output stream that is kept in memory.

use std::cell::RefCell;
use std::io::{self, Write};
use std::rc::Rc;

use crate::value::MAX_LENGTH;

/// Its clones share what is written, which is never more than a string can hold.
#[derive(Clone, Default)]
pub struct Capture(Rc<RefCell<Vec<u8>>>);

impl Capture {
    pub fn take(&self) -> Vec<u8> {
        self.0.take()
    }
}

impl Write for Capture {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let mut written = self.0.borrow_mut();
        if written.len() + bytes.len() > MAX_LENGTH {
            return Err(io::Error::other(format!("no more than {MAX_LENGTH} bytes can be captured")));
        }
        written.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
