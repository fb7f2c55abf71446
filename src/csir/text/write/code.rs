//! Functions, a statement to a line.

use core::fmt::{self, Write};
use core::num::NonZeroU32;

use super::{Label, Writer, flag_option};
use crate::csir::{FunctionId, InstId, Leading, Op, OpKind, TypeId, Value, ValueKind};
use crate::mem::List;

/// Deeper code is indented no further, so that the text grows only as the code does.
const DEEPEST_INDENT: usize = 48;

fn new_line(f: &mut dyn Write, depth: usize) -> fmt::Result {
    write!(f, "\n{:1$}", "", 2 * depth.min(DEEPEST_INDENT))
}

impl<'m> Writer<'m, '_> {
    pub(super) fn function(&self, f: &mut dyn Write, function: FunctionId) -> fmt::Result {
        let label = self.function_label(function);
        write!(f, "(:function {label}")?;
        label.write_name_option(f)?;
        f.write_str(" (")?;
        let mut body = self.module.body(function);
        for (position, parameter) in (1..).zip(self.module.parameters(function)) {
            // A function without a body has no values to label.
            let numbered = self.label(parameter.name, NonZeroU32::new(position));
            f.write_str(if position > 1 { " " } else { "" })?;
            self.member(f, body.next().map_or(numbered, |id| self.inst_label(id)), parameter)?;
        }
        write!(f, ") {}", self.ty(self.module.function(function).result))?;

        let mut open = List::new(self.module.scratch());
        for id in body {
            let (op, depth) = (self.module.inst(id).op, 2 + 2 * open.len());
            match op {
                Op::Else | Op::Continuing => {
                    f.write_char(')')?;
                    new_line(f, depth - 1)?;
                    write!(f, "({op}")?;
                }
                Op::End => {
                    f.write_char(')')?;
                    self.end_statement(f, open.pop().ok_or(fmt::Error)?)?;
                }
                _ => {
                    new_line(f, depth)?;
                    self.begin_statement(f, id)?;
                    if op.kind() == OpKind::Construct {
                        open.push(id).map_err(|_| fmt::Error)?;
                        new_line(f, depth + 1)?;
                        f.write_str(if op == Op::If { "(:then" } else { "(:body" })?;
                    } else {
                        self.end_statement(f, id)?;
                    }
                }
            }
        }
        f.write_char(')')
    }

    /// Writes one statement, and dots for its blocks.
    pub fn statement(&self, f: &mut dyn Write, id: InstId) -> fmt::Result {
        self.begin_statement(f, id)?;
        if self.module.inst(id).op.kind() == OpKind::Construct {
            f.write_str(" ...")?;
        }
        self.end_statement(f, id)
    }

    fn inst_label(&self, id: InstId) -> Label<'m> {
        self.label(self.module.inst(id).name, self.labels.insts.get(id.index()).copied().flatten())
    }

    fn begin_statement(&self, f: &mut dyn Write, id: InstId) -> fmt::Result {
        let inst = self.module.inst(id);
        if inst.ty != TypeId::VOID {
            write!(f, "({} ", self.inst_label(id))?;
        }
        write!(f, "({}", inst.op)?;
        if inst.op.arguments().leading == Leading::Type {
            write!(f, " {}", self.ty(self.module.pointee(inst.ty).unwrap_or(inst.ty)))?;
        }
        self.module.operands(id).iter().try_for_each(|&operand| write!(f, " {}", self.value(operand)))?;
        if inst.op.kind() == OpKind::Construct && inst.ty != TypeId::VOID {
            write!(f, " {}", self.ty(inst.ty))?;
        }
        Ok(())
    }

    fn end_statement(&self, f: &mut dyn Write, id: InstId) -> fmt::Result {
        let inst = self.module.inst(id);
        if inst.ty != TypeId::VOID {
            f.write_char(')')?;
            self.inst_label(id).write_name_option(f)?;
            flag_option(f, "exact", inst.exact)?;
        }
        f.write_char(')')
    }

    pub fn value(&self, value: Value) -> impl fmt::Display {
        fmt::from_fn(move |f| match value.kind() {
            ValueKind::Inst(id) if id.is_detached() => f.write_str("%detached"),
            ValueKind::Inst(id) => write!(f, "{}", self.inst_label(id)),
            ValueKind::Constant(id) => self.constant(f, id),
            ValueKind::Global(id) => write!(f, "{}", self.global_label(id)),
            ValueKind::Function(id) => write!(f, "{}", self.function_label(id)),
            ValueKind::Literal(position) => write!(f, "{position}"),
        })
    }
}
