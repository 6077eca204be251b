//! Splitting paths, sending them ahead, and merging them.

use pat_runtime::bytecode::{Action, Instruction, Register};
use pat_runtime::hosts::passes;
use pat_runtime::value::Types;

use super::Translator;
use super::path::{Hold, Path, Slot, fixed_head};
use crate::ssa::{BlockId, Condition, Kind, Placement, Word};

/// The paths on which a quick way does not apply.
pub type Declined = Vec<Path>;

impl Translator<'_> {
    /// Translates `body`, if there is a path, and goes on with the paths that it declines or leaves.
    pub(super) fn attempt(&mut self, body: impl FnOnce(&mut Self, &mut Declined) -> Option<()>) {
        if self.path.is_some() {
            let mut declined = Declined::new();
            body(self, &mut declined);
            declined.extend(self.path.take());
            self.join(declined);
        }
    }

    /// Declines where the condition is false. Gives `None` if that leaves no path.
    pub(super) fn require(&mut self, declined: &mut Declined, condition: Condition) -> Option<()> {
        declined.extend(self.split(condition));
        self.path.as_ref().map(drop)
    }

    /// Keeps the current path for where the condition holds, and gives one for where it does not. Either may be none.
    pub(super) fn split(&mut self, condition: Condition) -> Option<Path> {
        let condition = match self.decide(condition) {
            Ok(holds) => {
                self.narrow_registers(if holds { condition } else { !condition });
                return self.path.take_if(|_| !holds);
            }
            Err(condition) => condition,
        };
        let (otherwise, then) = (self.new_block(Placement::Aside), self.new_block(Placement::InLine));
        self.push(Kind::Branch(condition.check, condition.outcome, [then, otherwise]), &condition.operands, 0, None);
        let before = self.path().clone();
        self.path().block = otherwise;
        self.assume(!condition);
        let other = self.path.replace(Path { block: then, ..before });
        self.assume(condition);
        other
    }

    pub(super) fn new_block(&mut self, placement: Placement) -> BlockId {
        let placement = if self.path().is_cold { Placement::Cold } else { placement };
        self.out.graph.block(placement)
    }

    /// Marks the path as seldom run until it meets a usual one, so that it costs that no registers and no jumps.
    pub(super) fn go_cold(&mut self) {
        self.path().is_cold = true;
        let block = self.new_block(Placement::Cold);
        self.jump(block, &[]);
    }

    /// Whether quick ways have left a path. It goes cold if any has branched since there were this many blocks.
    pub(super) fn is_left_over(&mut self, blocks_before: usize) -> bool {
        if self.path.is_some() && self.out.graph.blocks.len() > blocks_before {
            self.go_cold();
        }
        self.path.is_some()
    }

    /// Ends the block, and carries on in the one jumped to.
    pub(super) fn jump(&mut self, to: BlockId, arguments: &[Word]) {
        let parameters = self.out.graph.blocks[to].parameters.clone();
        let pass = |(&argument, parameter): (&Word, crate::ssa::Var)| self.in_register(argument, parameter.is_float());
        let arguments: Vec<Word> = arguments.iter().zip(parameters).map(pass).collect();
        self.push(Kind::Jump(to), &arguments, 0, None);
        self.path().block = to;
    }

    pub(super) fn go_on(&mut self) {
        self.go_to(self.site().position + 1);
    }

    /// Leaves the path to wait at a position, or further on if the way from there is plain.
    ///
    /// Going on before merging keeps what this path knows, so an inlined `return a < b` feeds its caller's `if`.
    pub(super) fn go_to(&mut self, mut position: usize) {
        while self.path.is_some() {
            let instruction = &self.bytecode().instructions[position];
            position = match instruction.action {
                Action::Jump(to) => to as usize,
                Action::Drop => position + 1,
                Action::Branch { to, .. } if let Some(jumps) = self.foresee(instruction) => {
                    if jumps {
                        to as usize
                    } else {
                        position + 1
                    }
                }
                _ => {
                    let path = self.path.take();
                    return self.call().waiting.entry(position).or_default().extend(path);
                }
            };
            self.discard_operands(&instruction.operands);
        }
    }

    /// Whether a branch on constants jumps.
    fn foresee(&mut self, branch: &Instruction) -> Option<bool> {
        let Action::Branch { test, when, .. } = branch.action else { return None };
        let (first, last) = (self.peek(*branch.operands.first()?), self.peek(*branch.operands.last()?));
        Some(passes(test, &*first.as_constant()?, &*last.as_constant()?).ok()? == when)
    }

    /// Makes the current path the merge of these, if there are any.
    pub(super) fn join(&mut self, mut paths: Vec<Path>) {
        if paths.len() > 1 {
            return self.merge(paths);
        }
        self.path = paths.pop();
        let is_latest = |path: &Path| path.block == self.out.graph.blocks.len() - 1;
        if self.path.as_ref().is_some_and(|path| !is_latest(path)) {
            let block = self.new_block(Placement::InLine);
            self.jump(block, &[]);
        }
    }

    /// Runs `edit` on each of the paths.
    fn on_each(&mut self, paths: Vec<Path>, mut edit: impl FnMut(&mut Self)) -> Vec<Path> {
        let edit = |path| {
            self.path = Some(path);
            edit(self);
            self.path.take()
        };
        paths.into_iter().filter_map(edit).collect()
    }

    fn merge(&mut self, paths: Vec<Path>) {
        let mut common = paths[0].registers();
        common.retain(|&register| paths.iter().all(|path| path.get(register).is_some()));
        let mut paths = self.on_each(paths, |this| {
            let live = this.path().registers();
            this.discard(live.into_iter().filter(|register| common.binary_search(register).is_err()));
        });

        let differs = |paths: &[Path], whole| paths.iter().any(|path| path.shape(whole) != paths[0].shape(whole));
        let misfit = |paths: &[Path]| paths.iter().flat_map(Path::wholes).find(|&whole| differs(paths, whole));
        while let Some(whole) = misfit(&paths) {
            paths = self.on_each(paths, |this| this.assemble(whole));
        }

        let is_cold = paths.iter().all(|path| path.is_cold);
        let block = self.out.graph.block(if is_cold { Placement::Cold } else { Placement::InLine });
        let mut merged = Path { is_cold, facts: paths[0].facts.clone(), ..Path::new(block) };
        merged.facts.retain(|fact| paths[1..].iter().all(|path| path.facts.contains(fact)));
        for (index, &(register, _)) in paths[0].slots.iter().enumerate() {
            let slots: Vec<Slot> = paths.iter().map(|path| path.slots[index].1).collect();
            let types = slots.iter().fold(Types::NONE, |types, slot| types | slot.types);
            let shared = |word: fn(&Slot) -> Word| {
                slots.iter().all(|slot| word(slot) == word(&slots[0])).then(|| word(&slots[0]))
            };
            let head = shared(|slot| slot.head).unwrap_or_else(|| self.parameter(block, false));
            let payload = shared(|slot| slot.payload).unwrap_or_else(|| self.parameter(block, types == Types::FLOAT));
            merged.slots.push((register, Slot { head, payload, types, hold: common_hold(&slots) }));
        }
        self.on_each(paths, |this| this.enter(block, &merged.slots));
        self.path = Some(merged);
    }

    pub(super) fn parameter(&mut self, block: BlockId, is_float: bool) -> Word {
        let parameter = self.out.graph.variable(is_float);
        self.out.graph.blocks[block].parameters.push(parameter);
        Word::Var(parameter)
    }

    /// A slot that a block takes as parameters.
    pub(super) fn varying_slot(&mut self, block: BlockId, types: Types) -> Slot {
        let head = fixed_head(types).unwrap_or_else(|| self.parameter(block, false));
        Slot { head, payload: self.parameter(block, types == Types::FLOAT), types, hold: Hold::Owned }
    }

    /// Jumps to a block that expects these slots, with the counts and the parameters that they call for.
    pub(super) fn enter(&mut self, block: BlockId, expected: &[(Register, Slot)]) {
        let mut arguments = Vec::new();
        for &(register, wanted) in expected {
            if wanted.hold == Hold::Owned {
                self.own(register);
            }
            let slot = self.path().get(register).expect("the same registers are live on every way in");
            if wanted.hold != Hold::Owned {
                self.release(slot);
            }
            for (theirs, ours) in [(wanted.head, slot.head), (wanted.payload, slot.payload)] {
                let next_parameter = self.out.graph.blocks[block].parameters.get(arguments.len()).copied();
                arguments.extend(next_parameter.filter(|&next| theirs == Word::Var(next)).map(|_| ours));
            }
        }
        self.jump(block, &arguments);
    }
}

/// A loan survives a merge if no path has anything else to keep the value alive.
fn common_hold(slots: &[Slot]) -> Hold {
    let mut holds =
        slots.iter().filter(|slot| slot.may_be_counted() && slot.hold != Hold::Outlasting).map(|slot| slot.hold);
    let first = holds.next().unwrap_or(Hold::Outlasting);
    if holds.all(|hold| hold == first) { first } else { Hold::Owned }
}
