//! Shows a compilation to a person, or to `perf`.

use std::fmt::{self, Write as _};
use std::fs::OpenOptions;
use std::io::{self, Write as _};
use std::os::unix::fs::OpenOptionsExt;
use std::process;

use iced_x86::{Decoder, DecoderOptions, FastFormatter};
use pat_runtime::World;
use pat_runtime::bytecode::Bytecode;

use crate::Options;
use crate::emit::MachineCode;
use crate::health::Gate;
use crate::ssa::{Graph, Word};

/// Does whatever the options ask for.
pub fn show(world: &mut World, options: Options, gate: &Gate, graph: &Graph, code: &MachineCode) {
    let title = || match gate {
        Gate::Call(version) if version.lent == 0 => version.function.name().to_owned(),
        Gate::Call(version) => format!("{}, lent inputs {:#b}", version.function.name(), version.lent),
        Gate::Loop(function, repeat) => format!("{}, from the loop at {repeat}", function.name()),
    };
    if let Some(bytecode) = gate.function().bytecode().filter(|_| options.dumps) {
        world.streams.write_error(listing(&title(), bytecode, graph, code));
    }
    if let Some(Err(error)) = options.writes_perf_map.then(|| add_to_perf_map(&title(), code)) {
        world.streams.write_error(format!("warning: cannot write the perf map: {error}\n"));
    }
}

/// The bytecode, the SSA made from it, and the machine code made from that.
fn listing(title: &str, bytecode: &Bytecode, graph: &Graph, code: &MachineCode) -> String {
    let mut text = format!("== {title}\n-- bytecode\n{bytecode}-- SSA\n");
    write_graph(&mut text, graph).and_then(|()| write_code(&mut text, code)).expect("a string takes any text");
    text
}

fn write_graph(out: &mut String, graph: &Graph) -> fmt::Result {
    let listed = |words: &mut dyn Iterator<Item = Word>| Vec::from_iter(words.map(|word| word.to_string())).join(", ");
    for (id, block) in graph.blocks.iter().enumerate() {
        writeln!(out, "block {id} ({})", listed(&mut block.parameters.iter().copied().map(Word::Var)))?;
        for op in &block.ops {
            let outputs = listed(&mut op.outputs.iter().copied().map(Word::Var));
            let gives = if outputs.is_empty() { "" } else { " = " };
            writeln!(out, "    {outputs}{gives}{:?} {}", op.kind, listed(&mut op.inputs.iter().copied()))?;
        }
    }
    Ok(())
}

fn write_code(out: &mut String, code: &MachineCode) -> fmt::Result {
    writeln!(out, "-- machine code")?;
    let mut formatter = FastFormatter::new();
    for instruction in Decoder::with_ip(64, code.instructions(), code.address() as u64, DecoderOptions::NONE) {
        write!(out, "{:X}  ", instruction.ip())?;
        formatter.format(&instruction, out);
        out.push('\n');
    }
    Ok(())
}

/// Adds a line to the file in which `perf` looks up the names of generated code.
fn add_to_perf_map(title: &str, code: &MachineCode) -> io::Result<()> {
    let path = format!("/tmp/perf-{}.map", process::id());
    // Anybody can write to that folder, so a link found there is not followed.
    let mut map = OpenOptions::new().create(true).append(true).mode(0o600).custom_flags(libc::O_NOFOLLOW).open(path)?;
    map.write_all(format!("{:x} {:x} {}\n", code.address(), code.size(), title.replace('\n', " ")).as_bytes())
}
