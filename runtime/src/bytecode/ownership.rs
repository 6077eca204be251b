//! Works out where each value dies, and there either moves it or drops it.

use fixedbitset::FixedBitSet;

use super::{Action, Draft, Line, Operand, Register};

/// The registers that are live at each `Repeat`, in order.
pub(super) fn live_at_repeats(lines: &[Line], live_at: &[FixedBitSet]) -> Vec<Vec<Register>> {
    let live = |line: &Line| match line {
        Line::Do(Draft { action: Action::Repeat(start), .. }) => Some(&live_at[*start as usize]),
        _ => None,
    };
    lines.iter().filter_map(live).map(|live| live.ones().map(|index| index as Register).collect()).collect()
}

/// Marks moves and adds drops. `unbound` is what a variable holds until its first `let`.
pub(super) fn assign(
    lines: Vec<Line>,
    live_at: &[FixedBitSet],
    registers: usize,
    inputs: usize,
    unbound: Operand,
) -> Vec<Line> {
    // What dies on some branch to each label. Dropping it for every way in is harmless, since it is dead for all.
    let mut dying_at = vec![Vec::new(); live_at.len()];
    let mut reversed = Vec::with_capacity(lines.len());
    let mut live = FixedBitSet::with_capacity(registers);
    for mut line in lines.into_iter().rev() {
        if let Line::Do(draft) = &mut line {
            if let Action::Branch { to, .. } = draft.action {
                let live_there = &live_at[to as usize];
                reversed.extend(drop_of(live_there.difference(&live)));
                dying_at[to as usize].extend(live.difference(live_there));
            } else if draft.action.has_result() && !live[draft.result as usize] {
                reversed.extend(drop_of([draft.result as usize]));
            }
            step_back_to_operands(draft, &mut live, live_at);
            for operand in draft.operands.iter_mut().rev() {
                if !operand.is_constant() && !live.put(operand.index()) {
                    *operand = operand.moving();
                }
            }
        }
        reversed.push(line);
    }

    let mut finished = Vec::from_iter(drop_of((0..inputs).filter(|&input| !live[input])));
    for register in live.ones().filter(|&register| register >= inputs) {
        finished.push(Line::Do(Draft { result: register as Register, ..Draft::new(Action::Move, vec![unbound]) }));
    }
    for line in reversed.into_iter().rev() {
        let mut dying = if let Line::Label(label) = line { dying_at[label as usize].split_off(0) } else { Vec::new() };
        dying.sort_unstable();
        dying.dedup();
        finished.push(line);
        finished.extend(drop_of(dying));
    }
    finished
}

fn drop_of(registers: impl IntoIterator<Item = usize>) -> Option<Line> {
    let operands = Vec::from_iter(registers.into_iter().map(|index| Operand::of_register(index as Register).moving()));
    (!operands.is_empty()).then(|| Line::Do(Draft::new(Action::Drop, operands)))
}

/// Turns what is live on the next line into what is live just after this one has read its operands.
fn step_back_to_operands(draft: &Draft, live: &mut FixedBitSet, live_at: &[FixedBitSet]) {
    match draft.action {
        Action::Jump(to) | Action::Repeat(to) => live.clone_from(&live_at[to as usize]),
        Action::Branch { to, .. } => live.union_with(&live_at[to as usize]),
        Action::Return => live.clear(),
        action if action.has_result() => live.remove(draft.result as usize),
        _ => {}
    }
}

pub(super) fn live_at_labels(lines: &[Line], labels: usize, registers: usize) -> Vec<FixedBitSet> {
    let none = FixedBitSet::with_capacity(registers);
    let mut live_at = vec![none.clone(); labels];
    let mut changed = true;
    while std::mem::take(&mut changed) {
        let mut live = none.clone();
        for line in lines.iter().rev() {
            match line {
                Line::Label(label) if live_at[*label as usize] != live => {
                    live_at[*label as usize].clone_from(&live);
                    changed = true;
                }
                Line::Label(_) => {}
                Line::Do(draft) => {
                    step_back_to_operands(draft, &mut live, &live_at);
                    live.extend(draft.operands.iter().filter_map(|operand| Some(operand.register()? as usize)));
                }
            }
        }
    }
    live_at
}
