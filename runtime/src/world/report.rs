//! How a run ends: an error drawn at its place with a short call stack, and an exit code.

use pat_compiler::{Location, render_error};

use super::World;
use crate::error::{Error, Fault, Place, Result};
use crate::value::Value;

/// How many different calls are shown from each end of a long stack.
const SHOWN_CALLS: usize = 5;

impl World {
    /// Flushes the output, reports any error, and gives the exit code.
    pub fn conclude(&mut self, result: Result<Value>, colour: bool) -> i32 {
        let code = match result.as_ref().map_err(Error::fault) {
            Ok(_) => self.exit_code,
            Err(Fault::Exit(0)) => self.exit_code,
            Err(Fault::Exit(code)) => *code,
            Err(_) => 1,
        };
        let failure = result.err().filter(|error| !matches!(error.fault(), Fault::Exit(_)));
        let Some(error) = failure.or(self.streams.flush().err()) else { return code };
        let (report, code) = match error.fault() {
            Fault::OutputClosed => return 1,
            Fault::OutputFailed(_) => (render_error(&error.to_string(), None, &[], colour), 2),
            Fault::NoVerdict(_) => (self.describe_error(&error, colour), 3),
            _ => (self.describe_error(&error, colour), 1),
        };
        self.streams.write_error(report);
        code
    }

    /// The innermost place in the user's own code, since that is what they can change.
    pub(crate) fn place_of(&mut self, error: &Error) -> Option<Location> {
        let own: Vec<Place> =
            error.trace().iter().copied().filter(|place| self.function(place.function).unit().is_some()).collect();
        own.iter().chain(error.trace()).find_map(|place| self.locate(*place))
    }

    pub fn describe_error(&mut self, error: &Error, colour: bool) -> String {
        let at = self.place_of(error);
        let notes = Vec::from_iter((error.trace().len() > 1).then(|| self.call_stack(error.trace())));
        render_error(&error.to_string(), at.as_ref(), &notes, colour)
    }

    pub(super) fn locate(&mut self, place: Place) -> Option<Location> {
        let function = self.function(place.function);
        self.code.locate(function, place.span)
    }

    fn call_stack(&mut self, trace: &[Place]) -> String {
        let runs: Vec<&[Place]> = trace.chunk_by(Place::eq).collect();
        let hidden = SHOWN_CALLS.min(runs.len())..runs.len().saturating_sub(SHOWN_CALLS);
        let mut lines = Vec::new();
        for (index, run) in runs.iter().enumerate() {
            if !hidden.contains(&index) {
                let name = self.function(run[0].function).name();
                let at = self.locate(run[0]).map_or_else(String::new, |location| format!(" at {location}"));
                let times = if run.len() > 1 { format!(" ({} times)", run.len()) } else { String::new() };
                lines.push(format!("in {name}{at}{times}"));
            } else if index == hidden.start {
                lines.push(format!("... {} more", runs[hidden.clone()].iter().map(|run| run.len()).sum::<usize>()));
            }
        }
        lines.join("\n")
    }
}
