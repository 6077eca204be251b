//! `let g[i][j] = v` in one step.
//!
//! Bytecode takes the row out of the grid, updates it and puts it back. Where nothing else holds either, the row
//! would go back just where it was, so only the cell need be written.

use pat_runtime::Value;
use pat_runtime::bytecode::{Action, Instruction, Operand};
use pat_runtime::value::{Tag, Types};

use super::Translator;
use super::flow::Declined;
use super::guards::has_types;
use super::lists::{FORMS, bare_element};
use super::ops::Address;
use super::path::{Hold, Slot};
use crate::ssa::{Check, Kind, Width, Word};

/// The list, index and element, if the instruction sets an element of a list that it is given outright.
fn as_update(instruction: &Instruction) -> Option<[Operand; 3]> {
    let is_update = matches!(instruction.action, Action::Host(host) if ["list_set", "$store"].contains(&host.name));
    <[Operand; 3]>::try_from(&*instruction.operands).ok().filter(|[list, ..]| is_update && list.moves())
}

impl Translator<'_> {
    /// At a `Vacate` of a general list, does the two updates that follow it, if they do.
    pub(super) fn update_nested(&mut self, declined: &mut Declined) -> Option<()> {
        let position = self.site().position;
        let [vacate, inner, outer, ..] = &self.bytecode().instructions[position..] else { return None };
        let ([part, index, element], [whole, key, updated]) = (as_update(inner)?, as_update(outer)?);
        let is_same = |left: Operand, right: Operand| left.copying() == right.copying();
        let is_put_back = vacate.operands.iter().zip([whole, key, part]).all(|(&left, right)| is_same(left, right))
            && updated.moves()
            && updated.register() == Some(inner.result)
            && key.register() != Some(inner.result);
        let (lender, borrower) = (self.register(whole.register()?), self.register(part.register()?));
        let row = self.path().get(borrower).filter(|row| is_put_back && row.hold == Hold::Lent(lender))?;
        let form = row.types.single().filter(|form| FORMS.contains(form))?;
        let (grid, at, new) = (self.peek(whole), self.peek(index), self.peek(element));
        (!matches!(new.payload, Word::Apart(_))).then_some(())?;
        let fits = bare_element(form).map_or(Types::ALL, Types::of);
        (new.types.overlaps(fits) && !is_same(element, whole) && !is_same(element, part)).then_some(())?;

        for other in self.path().borrowers(lender).into_iter().filter(|&other| other != borrower) {
            self.own(other);
        }
        self.require(declined, has_types(at.head, Types::INT, at.types))?;
        self.require(declined, has_types(new.head, fits, new.types))?;
        self.require_element(declined, grid, key, row)?;
        for list in [grid, row] {
            let count = self.load(Width::Word, Address::of(list.payload, 0), false);
            self.require(declined, Check::Equal.of(count, 1))?;
        }
        self.require(declined, Check::InBounds.of(row.payload, at.payload))?;

        let new = self.take(element);
        self.replace_element(form, row.payload, at.payload, new);
        self.discard_operands(&inner.operands);
        self.path().remove(lender);
        self.discard_operands(&outer.operands);
        // Under a new name, nothing that has been read from the grid is taken to be true still.
        let changed = self.push(Kind::Copy, &[grid.payload], 1, None)[0];
        let result = self.register(outer.result);
        self.path().set(result, Slot::new(Tag::List, changed));
        self.go_to(position + 3);
        None
    }

    /// The grid lends the row, but that may be from another index, or from deeper in.
    fn require_element(&mut self, declined: &mut Declined, grid: Slot, key: Operand, row: Slot) -> Option<()> {
        let index = self.peek(key).payload;
        self.require(declined, Check::InBounds.of(grid.payload, index))?;
        let address = self.element(grid.payload, index, size_of::<Value>());
        let [head, payload] = [address, address.payload()].map(|word| self.load_once(Width::Word, word, false));
        if payload != row.payload {
            self.require(declined, has_types(head, row.types, Types::BOUND))?;
            self.require(declined, Check::Equal.of(payload, row.payload))?;
        }
        Some(())
    }
}
