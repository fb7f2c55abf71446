//! `if`, loops and jumps.

use super::scope::ScopeKind;
use super::switch::Switch;
use super::{Checked, Checker, Fault};
use crate::csir::{Op, TypeId};
use crate::glsl::language::Availability;

/// An open statement that `break` leaves.
#[derive(Clone, Copy)]
pub(super) enum Breakable {
    Loop,
    Switch(Switch),
}

/// An open `if`.
#[derive(Clone, Copy)]
pub(super) struct OpenIf {
    /// Whether a constant condition, its own or one around it, rules out the arm that is being read.
    skips_this_arm: bool,
    skips_else: bool,
}

impl Checker<'_, '_, '_> {
    pub(super) fn expression_statement(&mut self) -> Checked<()> {
        self.operands.pop();
        Ok(())
    }

    #[inline(never)]
    pub(super) fn if_condition(&mut self) -> Checked<()> {
        let operand = self.pop();
        let condition = self.condition(&operand, "the condition of 'if'")?;
        self.builder.begin_if(condition, TypeId::VOID)?;
        let skips = |truth| self.is_skipped() || self.truth_of(condition) == Some(truth);
        Ok(self.ifs.push(OpenIf { skips_this_arm: skips(false), skips_else: skips(true) })?)
    }

    pub(super) fn else_arm(&mut self) -> Checked<()> {
        let open = self.ifs.last_mut().ok_or(Fault::Reported)?;
        open.skips_this_arm = open.skips_else;
        Ok(self.builder.begin_else()?)
    }

    pub(super) fn if_end(&mut self) -> Checked<()> {
        self.ifs.pop();
        self.end_construct()
    }

    /// Whether a constant condition keeps the current node from running.
    pub(super) fn is_skipped(&self) -> bool {
        self.ifs.last().is_some_and(|open| open.skips_this_arm)
    }

    pub(super) fn loop_start(&mut self) -> Checked<()> {
        Ok(self.scopes.open(ScopeKind::Nested)?)
    }

    #[inline(never)]
    pub(super) fn loop_head(&mut self) -> Checked<()> {
        self.scopes.open(ScopeKind::JoinedSpanning)?;
        self.do_start()
    }

    #[inline(never)]
    pub(super) fn loop_condition(&mut self) -> Checked<()> {
        let operand = self.pop();
        let condition = self.condition(&operand, "the condition of a loop")?;
        if self.truth_of(condition) != Some(true) {
            self.builder.begin_if(condition, TypeId::VOID)?;
            self.builder.begin_else()?;
            self.perform(Op::ExitLoop, &[])?;
            self.end_construct()?;
        }
        Ok(())
    }

    pub(super) fn loop_body(&mut self) -> Checked<()> {
        let may_hide = self.has(Availability::LOOP_BODIES_HIDE_COUNTERS);
        Ok(self.scopes.open(if may_hide { ScopeKind::Nested } else { ScopeKind::Joined })?)
    }

    pub(super) fn loop_step(&mut self) -> Checked<()> {
        self.scopes.close();
        Ok(self.builder.begin_continuing()?)
    }

    pub(super) fn loop_end(&mut self) -> Checked<()> {
        self.scopes.close();
        self.scopes.close();
        self.breakables.pop();
        self.end_construct()
    }

    pub(super) fn do_start(&mut self) -> Checked<()> {
        self.builder.begin_loop(TypeId::VOID)?;
        Ok(self.breakables.push(Breakable::Loop)?)
    }

    #[inline(never)]
    pub(super) fn do_end(&mut self) -> Checked<()> {
        let operand = self.pop();
        let condition = self.condition(&operand, "the condition of a loop")?;
        let stop = self.compute(Op::Not, TypeId::BOOL, &[condition])?;
        self.perform(Op::BreakIf, &[stop])?;
        self.breakables.pop();
        self.end_construct()
    }

    #[inline(never)]
    pub(super) fn break_statement(&mut self) -> Checked<()> {
        if self.breakables.is_empty() {
            refuse!(self, "'break' is only valid in a loop or a switch");
        }
        self.perform(Op::ExitLoop, &[])
    }

    #[inline(never)]
    pub(super) fn continue_statement(&mut self) -> Checked<()> {
        match self.breakables.last_mut() {
            Some(Breakable::Loop) => self.perform(Op::Continue, &[]),
            Some(Breakable::Switch(Switch { continues: Some(flag), is_continued, .. })) => {
                *is_continued = true;
                let operands = [*flag, self.builder.bool(true)?];
                self.perform(Op::Store, &operands)?;
                self.perform(Op::ExitLoop, &[])
            }
            _ => refuse!(self, "'continue' is only valid in a loop"),
        }
    }

    #[inline(never)]
    pub(super) fn discard(&mut self) -> Checked<()> {
        if self.is_vertex() {
            refuse!(self, "discard is only valid in a fragment shader");
        }
        self.perform(Op::Discard, &[])
    }
}
