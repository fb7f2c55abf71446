//! Loads and stores: variables, inputs, outputs, uniforms and constant arrays.

use super::{Components, OUTSIDE_THE_FORM, Scalarizer, lane_word, scalar_of, width_of};
use crate::csir::{Error, Global, GlobalId, InstId, Op, Scalar, Space, Type, TypeId, ValueKind};
use crate::soft::shader::alu::Alu;
use crate::soft::shader::graph::{Built, Id, Kind, UniformWord, VariableId};
use crate::soft::shader::routine::Routine;
use crate::soft::shader::simplify::TRUE;
use crate::soft::shader::{IoScalar, Signal};

fn io_scalar(global: &Global, component: usize) -> Option<IoScalar> {
    let signal = global.built_in.map(Signal::BuiltIn).or(global.location.map(|at| Signal::Location(at as u8)))?;
    let at_centroid = global.sampling == crate::csir::Sampling::Centroid;
    Some(IoScalar { signal, component: component as u8, interpolation: global.interpolation, at_centroid, row: 0 })
}

impl Scalarizer<'_, '_> {
    pub(super) fn declare(&mut self, id: InstId) -> Result<(), Error> {
        let contents = self.module.pointee(self.module.inst(id).ty).ok_or(OUTSIDE_THE_FORM)?;
        let (element, length) = match self.module.ty(contents) {
            Type::Array { element, .. } => (element, self.module.part_count(contents)),
            _ => (contents, 1),
        };
        self.values[id.index()][0] = Id(self.out.graph.variables.len() as u32);
        for _ in 0..width_of(element) {
            let variable = self.out.graph.add_variable(length)?;
            // Otherwise what another owner's shader left in the row could show.
            if self.peeks_across_branches && length == 1 {
                let zero = self.out.graph.constant(0)?;
                self.out.graph.write(variable, 0, zero)?;
            }
        }
        Ok(())
    }

    fn variable(&self, declaration: InstId, component: usize) -> VariableId {
        VariableId(self.values[declaration.index()][0].0 + component as u32)
    }

    /// What the pointer of a load or store points into, and the index of the element there.
    fn target(&mut self, id: InstId) -> Built<(ValueKind, Option<Id>)> {
        let pointer = self.module.operands(id)[0];
        let access = pointer.as_inst().filter(|&access| self.module.inst(access).op == Op::Access);
        let index = access.map(|access| self.operand(access, 1)).transpose()?;
        Ok((self.module.pointer_root(pointer).kind(), index.map(|index| index[0])))
    }

    /// The element of `variable` that `index` is sure to name.
    fn fixed_element(&self, variable: VariableId, index: Option<Id>) -> Option<u32> {
        let last = self.out.graph.variables[variable.index()].length.saturating_sub(1);
        index.filter(|_| last > 0).map_or(Some(0), |index| self.out.graph.word(index)).map(|element| element.min(last))
    }

    pub(super) fn load(&mut self, id: InstId) -> Result<Components, Error> {
        let ty = self.module.inst(id).ty;
        let (root, index) = self.target(id)?;
        let mut result = [Id(0); 4];
        match (root, index) {
            (ValueKind::Inst(declaration), _) => {
                for (at, component) in result.iter_mut().enumerate().take(width_of(ty)) {
                    let variable = self.variable(declaration, at);
                    *component = match self.fixed_element(variable, index) {
                        Some(element) => self.out.graph.read(variable, element)?,
                        None => self.out.graph.call(Routine::Load, Some(variable), index.as_slice())?,
                    };
                }
            }
            (ValueKind::Global(global), Some(index)) if self.module.global(global).space == Space::Uniform => {
                let Global { binding, ty, .. } = *self.module.global(global);
                let block = binding.map(|block| block as u8);
                if block.is_none() {
                    self.out.uniform_slots = self.module.word_count(ty) / 4;
                }
                let Some(slot) = self.out.graph.word(index) else {
                    return Ok(self.call(block.map_or(Routine::UniformSlot, Routine::BlockSlot), &[index])?);
                };
                for (at, component) in (0..).zip(&mut result) {
                    let word = slot.saturating_mul(4) | at;
                    *component = self.out.graph.intern(Kind::Uniform(UniformWord { block, word }), &[])?;
                }
            }
            (ValueKind::Global(global), Some(index)) => {
                let routine =
                    Routine::Constant { start: self.table(global, scalar_of(ty))?, components: width_of(ty) as u8 };
                result = self.call(routine, &[index])?;
            }
            (ValueKind::Global(global), None) => {
                for (at, component) in result.iter_mut().enumerate().take(width_of(ty)) {
                    if let Some(io) = io_scalar(self.module.global(global), at) {
                        let next = self.out.graph.nodes.len();
                        *component = self.out.graph.intern(Kind::Input(io), &[])?;
                        if component.index() == next {
                            self.out.inputs.push((io, *component))?;
                        }
                    }
                }
            }
            _ => return Err(OUTSIDE_THE_FORM),
        }
        Ok(result)
    }

    /// Where the constant array `global` starts in the tables.
    fn table(&mut self, global: GlobalId, scalar: Scalar) -> Result<u32, Error> {
        if let Some(start) = self.table_starts[global.index()] {
            return Ok(start);
        }
        let words = self.module.constant_words(self.module.global(global).initializer.ok_or(OUTSIDE_THE_FORM)?);
        let start = self.out.tables.len() as u32;
        self.out.tables.extend(words.iter().map(|&word| lane_word(scalar, word)))?;
        Ok(*self.table_starts[global.index()].insert(start))
    }

    pub(super) fn store(&mut self, id: InstId) -> Result<(), Error> {
        let (root, index) = self.target(id)?;
        let components = self.operand(id, 1)?;
        let components = &components[..width_of(self.module.type_of(self.module.operands(id)[1]))];
        match root {
            ValueKind::Inst(declaration) => {
                let usage = &mut self.usages[declaration.index()];
                let mask = self.flow.store_mask(&mut self.out.graph, id, usage, index.is_none())?;
                for (at, &value) in components.iter().enumerate() {
                    self.store_component(self.variable(declaration, at), index, value, mask)?;
                }
            }
            ValueKind::Global(global) => {
                let is_opaque = self.module.type_of(self.module.operands(id)[1]) == TypeId::VEC4
                    && self.out.graph.word(components[3]) == Some(1_f32.to_bits());
                let wanted = if is_opaque && !self.variant.opaque_alpha { 3 } else { 4 };
                for (at, &value) in components.iter().enumerate().take(wanted) {
                    if let Some(io) = io_scalar(self.module.global(global), at).filter(|io| self.variant.wants(io)) {
                        let value = self.out.in_a_row(value)?;
                        self.out.outputs.push((io, value))?;
                    }
                }
            }
            _ => return Err(OUTSIDE_THE_FORM),
        }
        Ok(())
    }

    fn store_component(
        &mut self,
        variable: VariableId,
        index: Option<Id>,
        mut value: Id,
        mask: Option<Id>,
    ) -> Built<()> {
        let element = self.fixed_element(variable, index);
        let graph = &mut self.out.graph;
        if let (Some(index), None) = (index, element) {
            let mask = mask.map_or_else(|| graph.constant(TRUE), Ok)?;
            return graph.call(Routine::Store, Some(variable), &[index, value, mask]).map(drop);
        }
        let element = element.unwrap_or(0);
        if let Some(mask) = mask {
            let before = graph.read(variable, element)?;
            value = graph.alu(Alu::Select, &[mask, value, before])?;
        }
        graph.write(variable, element, value)
    }
}
