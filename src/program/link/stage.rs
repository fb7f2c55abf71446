//! One shader on its way through the linker.

use super::{Log, Stop};
use crate::csir::{
    self, BuiltIn, Dialect, Global, GlobalId, Layouts, Module, Name, Op, Packing, Space, Stage, Type, TypeId,
};
use crate::glsl::BlockLayout;
use crate::limits::Limits;
use crate::mem::{Index, List, OutOfMemory, hash_of};
use crate::program::conventions::Conventions;
use crate::program::{Interface, Shader, TEXTURE_UNITS};

pub(super) struct Unit<'s> {
    pub module: Module<'s>,
    /// Whether any instruction names each global.
    used: List<'s, bool>,
    /// Whether code that may run does.
    active: List<'s, bool>,
    by_link_name: Index<'s, GlobalId>,
    /// The texture unit that GLSL's `binding` gave each global, if it gave any.
    given_units: List<'s, Option<u8>>,
    /// How the source laid out each global that is a uniform block, if it was GLSL.
    block_layouts: List<'s, Option<BlockLayout>>,
}

impl<'s> Unit<'s> {
    /// Adds `shader` to `units`, and logs what keeps it from being the `stage` of any program.
    #[inline(never)]
    pub fn open(units: &mut List<'s, Self>, shader: &Shader, stage: Stage, log: &mut Log) -> Result<(), OutOfMemory> {
        let scratch = units.source();
        units.push(Self {
            module: shader.module(scratch)?,
            used: List::new(scratch),
            active: List::new(scratch),
            by_link_name: Index::new(scratch),
            given_units: List::new(scratch),
            block_layouts: List::new(scratch),
        })?;
        let Some(unit) = units.last_mut() else { return Ok(()) };
        unit.check_is_complete(shader, stage, log);
        unit.index_globals(shader)?;
        unit.find_active_globals()
    }

    fn check_is_complete(&self, shader: &Shader, stage: Stage, log: &mut Log) {
        let stage_name = <&str>::from(stage);
        if shader.stage() != stage {
            log.fault(format_args!("a {} shader was given as the {stage_name} shader", <&str>::from(shader.stage())));
        } else if let Some(name) = shader.undefined_function() {
            log.fault(format_args!(
                "the {stage_name} shader calls a function that has no body\n{}",
                self.module.name(name)
            ));
        } else if self.module.entry_point().is_none() {
            log.fault(format_args!("missing main in the {stage_name} shader"));
        }
    }

    fn index_globals(&mut self, shader: &Shader) -> Result<(), OutOfMemory> {
        self.used.resize(self.module.globals().len(), false)?;
        let insts = self.module.functions().flat_map(|function| self.module.body(function));
        for global in insts.flat_map(|inst| self.module.operands(inst)).filter_map(|value| value.as_global()) {
            self.used[global.index()] = true;
        }
        for &(block, layout) in shader.block_layouts() {
            self.block_layouts.resize(block.index() + 1, None)?;
            self.block_layouts[block.index()] = Some(layout);
        }
        for id in self.module.globals() {
            // Thousands of globals may have one name, or none. Entered each time, they would pile up under one hash.
            let name = self.link_name(id);
            if !name.is_empty() && self.find(self.module.global(id).space, name).is_none() {
                self.by_link_name.insert(hash_of(name), id)?;
            }
        }
        Ok(())
    }

    /// Follows the calls of the entry point, but not into the arms that a constant condition rules out.
    fn find_active_globals(&mut self) -> Result<(), OutOfMemory> {
        let (module, scratch) = (&self.module, self.module.scratch());
        self.active.resize(module.globals().len(), false)?;
        let mut is_reached = List::filled(scratch, module.functions().len(), false)?;
        let mut pending = List::copied(scratch, module.entry_point().as_slice())?;
        // For each open construct, whether each of its two blocks may run. The block in hand comes first.
        let mut open = List::<[bool; 2]>::new(scratch);
        while let Some(function) = pending.pop() {
            for inst in module.body(function) {
                let (operands, may_run) = (module.operands(inst), open.last().is_none_or(|blocks| blocks[0]));
                match module.inst(inst).op {
                    Op::If => {
                        let condition = module.words_of(operands[0]).map(|words| words != [0]);
                        open.push([may_run && condition != Some(false), may_run && condition != Some(true)])?;
                    }
                    Op::Loop => open.push([may_run; 2])?,
                    Op::Else | Op::Continuing => open.last_mut().into_iter().for_each(|blocks| blocks.swap(0, 1)),
                    Op::End => drop(open.pop()),
                    _ => {}
                }
                for operand in operands.iter().filter(|_| may_run) {
                    if let Some(global) = operand.as_global() {
                        self.active[global.index()] = true;
                    } else if let Some(callee) = operand.as_function()
                        && !core::mem::replace(&mut is_reached[callee.index()], true)
                    {
                        pending.push(callee)?;
                    }
                }
            }
        }
        Ok(())
    }

    pub fn is_active(&self, id: GlobalId) -> bool {
        self.active[id.index()]
    }

    pub fn block_layout(&self, id: GlobalId) -> Option<BlockLayout> {
        *self.block_layouts.get(id.index())?
    }

    pub fn uses(&self, id: GlobalId) -> bool {
        self.used[id.index()]
    }

    /// The globals of `space` that are not built in.
    pub fn globals(&self, space: Space) -> impl Iterator<Item = (GlobalId, &Global)> {
        let globals = self.module.globals().map(|id| (id, self.module.global(id)));
        globals.filter(move |(_, global)| global.space == space && global.built_in.is_none())
    }

    pub fn built_in(&self, built_in: BuiltIn) -> Option<GlobalId> {
        self.module.globals().find(|&id| self.module.global(id).built_in == Some(built_in))
    }

    /// What the other stage knows a global as: a block by its own name, not by that of its instance.
    pub fn link_name(&self, id: GlobalId) -> &str {
        let global = self.module.global(id);
        match self.module.ty(self.element_type(global.ty)) {
            Type::Struct(declared) if global.block => self.module.name(declared.name),
            _ => self.module.name(global.name),
        }
    }

    pub fn find(&self, space: Space, link_name: &str) -> Option<GlobalId> {
        let matches = |id| self.module.global(id).space == space && self.link_name(id) == link_name;
        self.by_link_name.find(hash_of(link_name), matches)
    }

    /// The type of an array's elements, or any other type itself.
    pub fn element_type(&self, ty: TypeId) -> TypeId {
        if let Type::Array { element, .. } = self.module.ty(ty) { element } else { ty }
    }

    /// The length of an array. `None` for any other type.
    pub fn length(&self, ty: TypeId) -> Option<u32> {
        matches!(self.module.ty(ty), Type::Array { .. }).then(|| self.module.part_count(ty))
    }

    pub fn conventions(&self) -> Conventions {
        Conventions::of(self.module.dialect())
    }

    pub fn is_es(&self) -> bool {
        matches!(self.module.dialect(), Dialect::GlslEs(_))
    }

    /// Whether it came from a file that has no names.
    pub fn is_nameless(&self) -> bool {
        self.module
            .globals()
            .map(|id| self.module.global(id))
            .any(|it| it.name == Name::NONE && !it.block && it.built_in.is_none())
    }

    pub fn place(&mut self, space: Space, limits: &Limits) -> Result<u32, Stop> {
        csir::place(&mut self.module, space, limits).map_err(|error| self.stop(error))
    }

    /// Numbers every sampler or, if they are too many or the `interface` says so, those that are active.
    pub fn place_samplers(&mut self, interface: Interface, limits: &Limits) -> Result<u32, Stop> {
        if matches!(self.module.dialect(), Dialect::Glsl(_)) {
            self.take_given_units()?;
        }
        if interface == Interface::Declared {
            match self.place(Space::Handle, limits) {
                Err(Stop::Stage(_, csir::Error::Limit { .. })) => (),
                all => return all,
            }
        }
        let mut count = 0;
        for id in self.module.globals() {
            let global = *self.module.global(id);
            if global.space == Space::Handle {
                let binding = self.is_active(id).then_some(count);
                self.replace(id, Global { binding, ..global })?;
                count += u32::from(binding.is_some());
            }
        }
        csir::within(count as usize, "samplers", limits.capped().samplers).map_err(|error| self.stop(error))?;
        Ok(count)
    }

    /// In GLSL a sampler's binding is its unit, which several may share, and not its number.
    fn take_given_units(&mut self) -> Result<(), Stop> {
        for id in self.module.globals() {
            let global = *self.module.global(id);
            if let (Space::Handle, Some(unit)) = (global.space, global.binding) {
                csir::within(unit as usize + 1, "samplers", TEXTURE_UNITS as u32).map_err(|error| self.stop(error))?;
                self.given_units.resize(id.index() + 1, None)?;
                self.given_units[id.index()] = Some(unit as u8);
                self.replace(id, Global { binding: None, ..global })?;
            }
        }
        Ok(())
    }

    pub fn given_unit(&self, id: GlobalId) -> Option<u8> {
        *self.given_units.get(id.index())?
    }

    /// Gives the uniforms that the `interface` keeps in slots their locations, and returns the slots.
    pub fn place_uniforms(&mut self, interface: Interface, limits: &Limits) -> Result<u32, Stop> {
        if interface == Interface::Declared {
            return self.place(Space::Uniform, limits);
        }
        let (layouts, mut slots) = (self.layouts(Packing::Slots)?, 0_u32);
        for id in self.module.globals() {
            let global = *self.module.global(id);
            if global.space == Space::Uniform && !global.block && self.is_active(id) {
                self.replace(id, Global { location: Some(slots), ..global })?;
                slots = slots.saturating_add(layouts.slots(global.ty));
            }
        }
        csir::within(slots as usize, "uniform_slots", limits.capped().uniform_slots)
            .map_err(|error| self.stop(error))?;
        Ok(slots)
    }

    pub fn replace(&mut self, id: GlobalId, global: Global) -> Result<(), Stop> {
        self.module.replace_global(id, global).map_err(|error| self.stop(error))
    }

    pub fn layouts(&self, packing: Packing) -> Result<Layouts<'s>, Stop> {
        Layouts::new(&self.module, packing).map_err(|error| self.stop(error))
    }

    pub fn stop(&self, error: csir::Error) -> Stop {
        Stop::Stage(self.module.stage(), error)
    }
}
