//! Gives variables their registers, by describing the graph to regalloc2.

use std::ops::Range;
use std::sync::LazyLock;

use regalloc2::{
    Algorithm, Allocation, Block, Edit, Function, Inst, InstPosition, InstRange, MachineEnv, Operand, Output, PReg,
    PRegSet, RegClass, RegallocOptions, VReg,
};
use smallvec::SmallVec;

use crate::abi::{ARGUMENTS, CALL, FLOAT_REGISTERS, PRESERVED, RAX, RCX, RDX, RESULTS, Register, VOLATILE};
use crate::exits::Location;
use crate::ssa::{Graph, IntOp, Kind, Op, Placement, Var, Word};

pub struct Allocated<'g> {
    problem: Problem<'g>,
    output: Output,
    /// Spill slots start above the scratch memory.
    spill_base: usize,
}

/// Ops are numbered through the blocks in order.
struct Problem<'g> {
    graph: &'g Graph,
    ops: Vec<&'g Op>,
    operands: Vec<Operand>,
    operand_ranges: Vec<Range<usize>>,
    blocks: Vec<BlockFacts>,
}

#[derive(Default)]
struct BlockFacts {
    ops: Range<usize>,
    successors: Vec<Block>,
    predecessors: Vec<Block>,
    parameters: Vec<VReg>,
    passed: Vec<VReg>,
}

fn integer(register: Register) -> PReg {
    PReg::new(register.into(), RegClass::Int)
}

fn integers(registers: &[Register]) -> PRegSet {
    registers.iter().copied().map(integer).collect()
}

fn floats() -> PRegSet {
    (0..FLOAT_REGISTERS).map(|register| PReg::new(register.into(), RegClass::Float)).collect()
}

fn virtual_register(var: Var) -> VReg {
    VReg::new(var.index(), if var.is_float() { RegClass::Float } else { RegClass::Int })
}

static MACHINE: LazyLock<MachineEnv> = LazyLock::new(|| MachineEnv {
    preferred_regs_by_class: [integers(&VOLATILE), floats(), PRegSet::empty()],
    non_preferred_regs_by_class: [integers(&PRESERVED), PRegSet::empty(), PRegSet::empty()],
    scratch_by_class: [Some(integer(11)), Some(PReg::new(15, RegClass::Float)), None],
    fixed_stack_slots: Vec::new(),
});

/// `None` if the graph is past the allocator's limits.
pub fn allocate(graph: &Graph) -> Option<Allocated<'_>> {
    let problem = Problem::new(graph);
    let options =
        RegallocOptions { verbose_log: false, validate_ssa: cfg!(debug_assertions), algorithm: Algorithm::Ion };
    let output = regalloc2::run(&problem, &MACHINE, &options);
    debug_assert!(output.is_ok(), "{:?} in {:#?}", output.as_ref().err(), graph.blocks);
    Some(Allocated { output: output.ok()?, problem, spill_base: graph.scratch_bytes })
}

/// The register that an input must be in, if it matters.
fn fixed_input(kind: Kind, position: usize) -> Option<Register> {
    match (kind, position) {
        (Kind::CallHelper(_), _) => Some(ARGUMENTS[position]),
        (Kind::CallFunction(_), _) => Some(CALL[position]),
        (Kind::Return, _) => Some(RESULTS[position]),
        (Kind::MultiplyHigh | Kind::Divide, 0) => Some(RAX),
        (Kind::Int(IntOp::ShiftLeft | IntOp::ShiftRight | IntOp::ShiftRightUnsigned), 1) => Some(RCX),
        _ => None,
    }
}

/// An op's operands are its inputs that are variables, then its outputs, then in order, what else its exit needs.
fn describe(op: &Op, graph: &Graph, operands: &mut Vec<Operand>) {
    for (position, input) in op.inputs.iter().enumerate() {
        let Some(input) = input.var().map(virtual_register) else { continue };
        operands.push(match fixed_input(op.kind, position) {
            Some(register) => Operand::reg_fixed_use(input, integer(register)),
            None => Operand::reg_use(input),
        });
    }
    for (position, output) in op.outputs.iter().copied().map(virtual_register).enumerate() {
        operands.push(match op.kind {
            Kind::Arguments => Operand::reg_fixed_def(output, integer(ARGUMENTS[position])),
            Kind::CallHelper(_) | Kind::CallFunction(..) | Kind::Divide => {
                Operand::reg_fixed_def(output, integer(RESULTS[position]))
            }
            Kind::MultiplyHigh => Operand::reg_fixed_def(output, integer(RDX)),
            Kind::Checked(IntOp::Multiply) => Operand::reg_def(output),
            Kind::Int(_) | Kind::Checked(_) | Kind::Float(_) => Operand::reg_reuse_def(output, 0),
            Kind::Unshare(_) => Operand::reg_reuse_def(output, usize::from(op.inputs[0].var().is_some())),
            _ => Operand::reg_def(output),
        });
    }
    let saved = op.exit.iter().flat_map(|&exit| graph.exits[exit].words()).filter(|word| !op.inputs.contains(word));
    let mut saved: SmallVec<[VReg; 64]> = saved.filter_map(|word| word.var()).map(virtual_register).collect();
    saved.sort_unstable();
    saved.dedup();
    operands.extend(saved.into_iter().map(Operand::any_use));
}

impl<'g> Problem<'g> {
    fn new(graph: &'g Graph) -> Problem<'g> {
        let mut blocks: Vec<BlockFacts> = graph.blocks.iter().map(|_| BlockFacts::default()).collect();
        let (mut ops, mut operands, mut operand_ranges) = (Vec::new(), Vec::new(), Vec::new());
        for (id, block) in graph.blocks.iter().enumerate() {
            blocks[id].ops = ops.len()..ops.len() + block.ops.len();
            blocks[id].parameters = block.parameters.iter().copied().map(virtual_register).collect();
            for op in &block.ops {
                let start = operands.len();
                if let Kind::Jump(_) = op.kind {
                    blocks[id].passed = op.inputs.iter().filter_map(|word| word.var()).map(virtual_register).collect();
                } else {
                    describe(op, graph, &mut operands);
                }
                for &successor in op.kind.successors() {
                    blocks[id].successors.push(Block::new(successor));
                    blocks[successor].predecessors.push(Block::new(id));
                }
                ops.push(op);
                operand_ranges.push(start..operands.len());
            }
        }
        Problem { graph, ops, operands, operand_ranges, blocks }
    }
}

impl Function for Problem<'_> {
    fn num_insts(&self) -> usize {
        self.ops.len()
    }

    fn num_blocks(&self) -> usize {
        self.blocks.len()
    }

    fn entry_block(&self) -> Block {
        Block::new(0)
    }

    fn block_insns(&self, block: Block) -> InstRange {
        let ops = &self.blocks[block.index()].ops;
        InstRange::new(Inst::new(ops.start), Inst::new(ops.end))
    }

    fn block_succs(&self, block: Block) -> &[Block] {
        &self.blocks[block.index()].successors
    }

    fn block_preds(&self, block: Block) -> &[Block] {
        &self.blocks[block.index()].predecessors
    }

    fn block_params(&self, block: Block) -> &[VReg] {
        &self.blocks[block.index()].parameters
    }

    fn is_ret(&self, op: Inst) -> bool {
        matches!(self.ops[op.index()].kind, Kind::Return | Kind::Exit)
    }

    fn is_branch(&self, op: Inst) -> bool {
        matches!(self.ops[op.index()].kind, Kind::Jump(_) | Kind::Branch(..))
    }

    fn branch_blockparams(&self, block: Block, _: Inst, _: usize) -> &[VReg] {
        &self.blocks[block.index()].passed
    }

    fn inst_operands(&self, op: Inst) -> &[Operand] {
        &self.operands[self.operand_ranges[op.index()].clone()]
    }

    fn inst_clobbers(&self, op: Inst) -> PRegSet {
        let op = self.ops[op.index()];
        let mut clobbers = match op.kind {
            Kind::MultiplyHigh => return integers(&[RAX]),
            Kind::CallHelper(_) => integers(&VOLATILE),
            Kind::CallFunction(..) => VOLATILE.into_iter().chain(PRESERVED).map(integer).collect(),
            _ => return PRegSet::empty(),
        };
        clobbers.union_from(floats());
        RESULTS[..op.outputs.len()].iter().for_each(|&result| clobbers.remove(integer(result)));
        clobbers
    }

    fn num_vregs(&self) -> usize {
        self.graph.variables
    }

    fn spillslot_size(&self, _: RegClass) -> usize {
        1
    }

    fn is_block_cold(&self, block: Block) -> bool {
        self.graph.blocks[block.index()].placement == Placement::Cold
    }
}

impl Allocated<'_> {
    /// The bytes that scratch memory and spill slots take.
    pub fn frame_bytes(&self) -> usize {
        self.spill_base + 8 * self.output.num_spillslots
    }

    /// The numbers of a block's ops.
    pub fn ops_of(&self, block: usize) -> Range<usize> {
        self.problem.blocks[block].ops.clone()
    }

    fn location(&self, allocation: Allocation) -> Location {
        match (allocation.as_reg(), allocation.as_stack()) {
            (Some(register), _) if register.class() == RegClass::Int => {
                Location::Integer(register.hw_enc() as Register)
            }
            (Some(register), _) => Location::Float(register.hw_enc() as Register),
            (_, slot) => {
                Location::Stack((self.spill_base + 8 * slot.expect("every operand has a place").index()) as i32)
            }
        }
    }

    /// Where each of an op's inputs is, or `None` for one that is no variable; and then where each output goes.
    pub fn operands_of(&self, number: usize) -> Vec<Option<Location>> {
        let op = self.problem.ops[number];
        let mut allocations = self.output.inst_allocs(Inst::new(number)).iter().map(|&place| self.location(place));
        let is_variable = op.inputs.iter().map(|word| word.var().is_some()).chain(op.outputs.iter().map(|_| true));
        is_variable.map(|is_variable| if is_variable { allocations.next() } else { None }).collect()
    }

    /// Where a word that an op's exit needs is.
    pub fn saved(&self, op: usize, word: Word) -> Location {
        let Some(wanted) = word.var().map(virtual_register) else {
            return Location::Known(word.known().expect("an exit holds only variables and numbers"));
        };
        let (operands, Op { inputs, outputs, .. }) = (self.problem.inst_operands(Inst::new(op)), self.problem.ops[op]);
        let (own, saved) = operands.split_at(inputs.iter().filter_map(|word| word.var()).count() + outputs.len());
        let among_saved = saved.binary_search_by_key(&wanted, |operand| operand.vreg()).ok().map(|at| own.len() + at);
        let position = among_saved.or_else(|| own.iter().position(|operand| operand.vreg() == wanted));
        self.location(self.output.inst_allocs(Inst::new(op))[position.expect("an exit's variables are operands")])
    }

    /// The moves, as source and destination, that come before or after an op.
    pub fn moves(&self, op: usize, position: InstPosition) -> impl Iterator<Item = (Location, Location)> {
        let point = regalloc2::ProgPoint::new(Inst::new(op), position);
        let from_here = &self.output.edits[self.output.edits.partition_point(|edit| edit.0 < point)..];
        let here = from_here.iter().take_while(move |edit| edit.0 == point);
        here.map(|&(_, Edit::Move { from, to })| (self.location(from), self.location(to)))
    }
}
