//! Settling what GLSL leaves open, before any SPIR-V is written.

use crate::Limits;
use crate::csir::{Dialect, Error, Global, GlobalId, Layouts, Member, Module, Packing, Space, Stage, pass};
use crate::mem::List;

/// The block that holds a module's loose uniforms.
pub(super) struct LooseUniforms<'s> {
    block: Option<GlobalId>,
    /// Each loose uniform, at the position of its member.
    members: List<'s, GlobalId>,
}

impl LooseUniforms<'_> {
    /// The block and the member that stand for `global`, if it is loose.
    pub fn find(&self, global: GlobalId) -> Option<(GlobalId, u32)> {
        Some((self.block?, self.members.binary_search(&global).ok()? as u32))
    }
}

#[inline(never)]
pub(super) fn prepare<'s>(module: &mut Module<'s>, limits: &Limits) -> Result<LooseUniforms<'s>, Error> {
    if module.dialect() != Dialect::Csir {
        pass::guard(module, limits)?;
        locate(module, Space::Input)?;
        locate(module, Space::Output)?;
    }
    let loose = pack_loose_uniforms(module)?;
    bind(module, &loose).map(|()| loose)
}

/// Gives the next locations to each input or output that has none. How many a device has is for Vulkan to say.
fn locate(module: &mut Module, space: Space) -> Result<(), Error> {
    let slots = Layouts::new(module, Packing::Slots)?;
    let mut next = 0;
    for is_chosen in [true, false] {
        for id in module.globals() {
            let global = *module.global(id);
            if global.space == space && global.built_in.is_none() && global.location.is_some() == is_chosen {
                let first = global.location.unwrap_or(next);
                next = next.max(first.saturating_add(slots.slots(module.interface_type(id))));
                module.replace_global(id, Global { location: Some(first), ..global })?;
            }
        }
    }
    Ok(())
}

fn pack_loose_uniforms<'s>(module: &mut Module<'s>) -> Result<LooseUniforms<'s>, Error> {
    let is_loose = |global: &Global| global.space == Space::Uniform && !global.block && global.binding.is_none();
    let (mut loose, mut members) = (List::new(module.scratch()), List::new(module.scratch()));
    loose.extend(module.globals().filter(|&id| is_loose(module.global(id))))?;
    members.extend(loose.iter().map(|&id| Member::new(module.global(id).name, module.global(id).ty)))?;
    let mut block = None;
    if !members.is_empty() {
        let name = module.intern_name("Uniforms")?;
        let ty = module.add_struct(name, &members)?;
        block = Some(module.add_global(Global { block: true, ..Global::new(name, Space::Uniform, ty) })?);
    }
    Ok(LooseUniforms { block, members: loose })
}

/// Gives the next binding to the block of loose uniforms, and then to each block and handle that has none.
///
/// Stages are compiled apart, so a fragment shader takes them from another group than a vertex shader does.
fn bind(module: &mut Module, loose: &LooseUniforms) -> Result<(), Error> {
    let group = u32::from(module.stage() == Stage::Fragment);
    let globals = module.globals().map(|id| module.global(id));
    let mut last =
        globals.filter(|global| global.group.unwrap_or(0) == group).filter_map(|global| global.binding).max();
    for id in loose.block.into_iter().chain(module.globals()) {
        let global = *module.global(id);
        if matches!(global.space, Space::Uniform | Space::Handle)
            && global.binding.is_none()
            && loose.find(id).is_none()
        {
            last = Some(last.map_or(Some(0), |last| last.checked_add(1)).ok_or(Error::TooMany("bindings"))?);
            module.replace_global(id, Global { group: Some(group), binding: last, ..global })?;
        }
    }
    Ok(())
}
