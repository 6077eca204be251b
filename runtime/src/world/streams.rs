//! A world's standard input, output and errors.

use std::fmt;
use std::io::{self, BufRead, BufReader, BufWriter, IsTerminal, Write};

use crate::error::{Error, Fault, Result};

pub struct Streams {
    pub input: Box<dyn BufRead>,
    pub output: Box<dyn Write>,
    pub errors: Box<dyn Write>,
}

impl Streams {
    /// The process's own. Output goes to a terminal line by line, and anywhere else in blocks.
    pub fn standard() -> Streams {
        let output = io::stdout();
        Streams {
            input: Box::new(BufReader::new(io::stdin())),
            output: if output.is_terminal() { Box::new(output) } else { Box::new(BufWriter::new(output)) },
            errors: Box::new(io::stderr()),
        }
    }

    pub fn write(&mut self, text: &str) -> Result<()> {
        self.output.write_all(text.as_bytes()).map_err(output_error)
    }

    /// Anything that waits, or lets another process see the output, does this first.
    pub fn flush(&mut self) -> Result<()> {
        self.output.flush().map_err(output_error)
    }

    /// Keeps the order of the two streams. A failure to report is not worth a second report.
    pub fn write_error(&mut self, text: impl fmt::Display) {
        let _ = self.output.flush();
        let _ = self.errors.write_all(text.to_string().as_bytes());
    }
}

fn output_error(error: io::Error) -> Error {
    match error.kind() {
        io::ErrorKind::BrokenPipe => Fault::OutputClosed.into(),
        _ => Fault::OutputFailed(error.to_string()).into(),
    }
}
