//! Which rows are in registers.
//!
//! A result goes to a *bank* of registers, and to its row only if it is still needed when the bank or the stretch
//! ends. Operands that are in no bank are read from their rows, which costs next to nothing.

use super::recipes::{self, BANKS, Home};
use super::steps::{Computation, Entry, RowSet, Source, Step};
use crate::soft::simd::RowId;
use crate::soft::simd::encoder::{PARTS, Writer};

/// How many steps ahead the next use of a row is looked for.
const HORIZON: usize = 32;

#[derive(Clone, Copy)]
struct Tenant {
    row: RowId,
    /// Whether the row itself has the same.
    saved: bool,
}

#[derive(Default)]
pub(super) struct Registers([Option<Tenant>; BANKS]);

impl Registers {
    pub fn home_of(&self, row: RowId) -> Home {
        let bank = self.0.iter().position(|tenant| tenant.is_some_and(|tenant| tenant.row == row));
        bank.map_or(Home::Row(row), Home::Bank)
    }

    /// Brings the `wanted` rows up to date.
    pub fn save(&mut self, writer: &mut Writer, wanted: RowSet) {
        for bank in 0..BANKS {
            if self.0[bank].is_some_and(|tenant| wanted.has(tenant.row)) {
                self.save_bank(writer, bank);
            }
        }
    }

    fn save_bank(&mut self, writer: &mut Writer, bank: usize) {
        if let Some(Tenant { row, saved: saved @ false }) = &mut self.0[bank] {
            (0..PARTS as u8).for_each(|part| writer.store(*row, part, recipes::register(bank, part)));
            *saved = true;
        }
    }

    /// Writes `computation`, which the steps `ahead` follow.
    pub fn compute(
        &mut self,
        writer: &mut Writer,
        Computation { alu, target, operands }: Computation,
        ahead: &[Entry],
    ) {
        let homes = operands.map(|operand| {
            operand.map(|name| match name {
                Source::Row(row) => self.home_of(row),
                Source::Word(word) => Home::Word(word),
                Source::Constant(word) => Home::Constant(word),
            })
        });
        for tenant in &mut self.0 {
            tenant.take_if(|tenant| tenant.row == target || !ahead[0].live.has(tenant.row));
        }
        // An operand's bank spares a copy.
        let worth = |&bank: &usize| match self.0[bank] {
            None => homes.iter().position(|&home| home == Some(Home::Bank(bank))).unwrap_or(homes.len()),
            Some(tenant) => homes.len() + 1 + HORIZON - distance_to_use(tenant.row, ahead),
        };
        let bank = (0..BANKS).min_by_key(worth).unwrap_or(0);
        self.save_bank(writer, bank);
        recipes::compute(writer, alu, bank, homes);
        self.0[bank] = Some(Tenant { row: target, saved: false });
    }
}

fn distance_to_use(row: RowId, ahead: &[Entry]) -> usize {
    let reads = |entry: &Entry| match entry.step {
        Step::Compute(computation) => computation.rows().any(|read| read == row),
        Step::Jump(jump) => jump.mask == row,
        Step::Call(_) | Step::End => false,
    };
    ahead.iter().take(HORIZON).take_while(|entry| !entry.is_cut && !entry.is_target).position(reads).unwrap_or(HORIZON)
}
