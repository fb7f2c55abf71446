//! `switch`, as a loop that `break` leaves:
//!
//! ```text
//! loop {
//!     entered = selector == 1;             if entered { ... }
//!     entered = entered || selector == 2;  if entered { ... }
//!     exit
//! }
//! ```
//!
//! The loop repeats only to reach a `default` that stands before other labels, once none of them has matched.

use super::control::Breakable;
use super::scope::ScopeKind;
use super::types::Ty;
use super::{Checked, Checker, Fault, tolerate};
use crate::csir::{Op, Scalar, TypeId, Value};
use crate::mem::hash_of;

#[derive(Clone, Copy)]
pub(super) struct Switch {
    /// The index of its first node, which tells its labels from those of others.
    number: u32,
    ty: Ty,
    selector: Value,
    /// Whether a label so far has matched. From the first label on, an `If` on it is open.
    entered: Option<Value>,
    /// A variable that is true in the second round.
    retries: Value,
    /// Whether the `default` is the last label, once there is one.
    default_is_last: Option<bool>,
    /// Within a loop, a variable that says that `continue` has left the switch.
    pub continues: Option<Value>,
    pub is_continued: bool,
}

impl Checker<'_, '_, '_> {
    #[inline(never)]
    pub(super) fn switch_start(&mut self) -> Checked<()> {
        let (ty, selector) = match tolerate(self.selector())? {
            Some(selector) => selector,
            None => (Ty::ERROR, self.builder.int(0)?),
        };
        let no = Some(self.builder.bool(false)?);
        let retries = self.temporary(TypeId::BOOL, no)?;
        let in_loop = matches!(
            self.breakables.last(),
            Some(Breakable::Loop | Breakable::Switch(Switch { continues: Some(_), .. }))
        );
        let continues = in_loop.then(|| self.temporary(TypeId::BOOL, no)).transpose()?;
        let (number, entered, default_is_last) = (self.cursor as u32, None, None);
        let switch = Switch { number, ty, selector, entered, retries, default_is_last, continues, is_continued: false };
        self.breakables.push(Breakable::Switch(switch))?;
        self.builder.begin_loop(TypeId::VOID)?;
        Ok(self.scopes.open(ScopeKind::Spanning)?)
    }

    fn selector(&mut self) -> Checked<(Ty, Value)> {
        let selector = self.pop();
        let shown = self.show(selector.checked_type()?);
        if !selector.ty.scalar().is_some_and(Scalar::is_integer) {
            refuse!(self, selector.at, "type mismatch: 'switch' takes an integer, not {shown}");
        }
        Ok((selector.ty, self.read(&selector)?))
    }

    fn innermost_switch(&mut self) -> Checked<&mut Switch> {
        if let Some(Breakable::Switch(switch)) = self.breakables.last_mut() { Ok(switch) } else { Err(Fault::Reported) }
    }

    #[inline(never)]
    pub(super) fn case(&mut self) -> Checked<()> {
        let (label, Switch { number, ty, selector, .. }) = (self.pop(), *self.innermost_switch()?);
        let value = self.coerce(&label, ty, &"a label of this switch")?;
        if label.constant().is_none() {
            refuse!(self, label.at, "a label must be a constant expression");
        }
        let (key, hash) = ((number, value), hash_of(&(number, value)));
        if self.labels.find(hash, |known| known == key).is_some() {
            let number = self.builder.integer_of(value).unwrap_or_default();
            refuse!(self, label.at, "this switch already has the label {number}");
        }
        self.labels.insert(hash, key)?;
        self.label(|checker| checker.compute(Op::Equal, TypeId::BOOL, &[selector, value]))
    }

    #[inline(never)]
    pub(super) fn default_label(&mut self, is_last: bool) -> Checked<()> {
        let switch = self.innermost_switch()?;
        let retries = switch.retries;
        if switch.default_is_last.replace(is_last).is_some() {
            refuse!(self, "this switch already has a 'default'");
        }
        self.label(|checker| if is_last { Ok(checker.builder.bool(true)?) } else { checker.load(retries) })
    }

    /// Ends the statements of the label before, and starts those of a label that is entered if it `matches`.
    fn label(&mut self, matches: impl FnOnce(&mut Self) -> Checked<Value>) -> Checked<()> {
        let before = self.innermost_switch()?.entered;
        before.map_or(Ok(()), |_| self.end_construct())?;
        let matches = matches(self)?;
        let entered = self.join_conditions(Op::Or, before, matches)?;
        self.innermost_switch()?.entered = Some(entered);
        self.builder.begin_if(entered, TypeId::VOID)?;
        Ok(())
    }

    #[inline(never)]
    pub(super) fn switch_end(&mut self) -> Checked<()> {
        let switch = *self.innermost_switch()?;
        self.breakables.pop();
        self.scopes.close();
        if switch.entered.is_some() {
            if switch.default_is_last == Some(false) {
                self.builder.begin_else()?;
                let operands = [switch.retries, self.builder.bool(true)?];
                self.perform(Op::Store, &operands)?;
                self.perform(Op::Continue, &[])?;
            }
            self.end_construct()?;
        }
        self.perform(Op::ExitLoop, &[])?;
        self.end_construct()?;
        let Some(flag) = switch.continues.filter(|_| switch.is_continued) else { return Ok(()) };
        let continues = self.load(flag)?;
        self.builder.begin_if(continues, TypeId::VOID)?;
        self.continue_statement()?;
        self.end_construct()
    }
}
