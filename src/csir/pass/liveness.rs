//! Which values of variables may still be loaded.

use super::outline::is_variable;
use crate::csir::{Error, GlobalId, Module, Op};
use crate::mem::List;

/// A set of the variables that are followed. To keep time linear there is a fixed number; others are always live.
#[derive(Clone, Copy, Default)]
struct Set([u64; 4]);

impl Set {
    fn has(&self, member: u8) -> bool {
        self.0[usize::from(member / 64)] >> (member % 64) & 1 != 0
    }

    fn put(&mut self, member: u8, present: bool) {
        let word = &mut self.0[usize::from(member / 64)];
        *word = *word & !(1 << (member % 64)) | u64::from(present) << (member % 64);
    }

    fn union(self, other: Self) -> Self {
        Self(core::array::from_fn(|word| self.0[word] | other.0[word]))
    }
}

pub(super) struct Liveness<'s> {
    members: List<'s, Option<u8>>,
    at_start: Set,
}

impl<'s> Liveness<'s> {
    /// Follows the scalar and vector variables through the instructions that are `wanted`, and takes the stores whose
    /// values are never loaded out of those.
    pub fn solve(module: &Module<'s>, wanted: &mut [bool]) -> Result<Self, Error> {
        let members = List::filled(module.scratch(), module.globals().len(), None)?;
        let mut liveness = Self { members, at_start: Set::default() };
        let loops = liveness.loads_of_loops(module, wanted)?;
        liveness.walk_backwards(module, wanted, loops)?;
        Ok(liveness)
    }

    /// Whether a variable that is loaded somewhere may be loaded before anything is stored to it.
    pub fn is_live_at_start(&self, variable: GlobalId) -> bool {
        self.members[variable.index()].is_none_or(|member| self.at_start.has(member))
    }

    /// Chooses the variables to follow, and lists those that each loop loads, in the order in which loops end.
    fn loads_of_loops(&mut self, module: &Module<'s>, wanted: &[bool]) -> Result<List<'s, Set>, Error> {
        let (mut loops, mut around) = (List::new(module.scratch()), List::new(module.scratch()));
        let (mut loaded, mut unused) = (Set::default(), 0..=u8::MAX);
        for (inst, &wanted) in module.code.insts.iter().zip(wanted) {
            match inst.op {
                Op::Loop => around.push(core::mem::take(&mut loaded))?,
                Op::Continuing => {
                    loops.push(loaded)?;
                    loaded = loaded.union(around.pop().unwrap_or_default());
                }
                Op::Load if wanted => {
                    let variable = module.code.operands(inst)[0].as_global().filter(|&id| is_variable(module, id));
                    let Some(member) = variable.map(|id| &mut self.members[id.index()]) else { continue };
                    *member = member.or_else(|| unused.next());
                    member.inspect(|&member| loaded.put(member, true));
                }
                _ => {}
            }
        }
        Ok(loops)
    }

    fn walk_backwards(&mut self, module: &Module<'s>, wanted: &mut [bool], mut loops: List<Set>) -> Result<(), Error> {
        // After each open loop; and after each open `If`, or once that is passed, at the start of its else block.
        let (mut after_loops, mut branches) = (List::new(module.scratch()), List::new(module.scratch()));
        let mut live = Set::default();
        for (inst, wanted) in module.code.insts.iter().zip(wanted).rev() {
            match inst.op {
                Op::End => branches.push(live)?,
                Op::Else => live = branches.last_mut().map_or(live, |after| core::mem::replace(after, live)),
                Op::If => live = live.union(branches.pop().unwrap_or_default()),
                Op::Continuing => {
                    after_loops.push(branches.pop().unwrap_or_default())?;
                    // Whatever a loop loads counts as live between its rounds, which saves going round twice.
                    live = live.union(loops.pop().unwrap_or_default());
                }
                Op::Loop => drop(after_loops.pop()),
                Op::ExitLoop => live = after_loops.last().copied().unwrap_or_default(),
                Op::Load | Op::Store if *wanted => {
                    let variable = module.code.operands(inst)[0].as_global();
                    let Some(member) = variable.and_then(|id| self.members[id.index()]) else { continue };
                    *wanted = inst.op == Op::Load || live.has(member);
                    live.put(member, inst.op == Op::Load);
                }
                _ => {}
            }
        }
        self.at_start = live;
        Ok(())
    }
}
