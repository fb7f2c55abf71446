//! The end of a shader: the rules about it as a whole, and its entry point.

use super::predefined::Role;
use super::qualifier::Layout;
use super::signature::SignatureId;
use super::variable::Variable;
use super::{Checked, Checker, Fault, tolerate, within};
use crate::csir::{FunctionId, Op, Scalar, Shape, Space, StageOptions, TypeId};
use crate::glsl::Compiled;
use crate::glsl::language::Availability;
use crate::glsl::source::Location;
use crate::mem::List;

impl<'s> Checker<'_, 's, '_> {
    /// `main`, if the shader defines it.
    pub(super) fn main(&self) -> Option<SignatureId> {
        let newest = self.scopes.newest_overload(self.tree.symbols.find("main")?);
        newest.filter(|&main| self.functions[main].body.is_some())
    }

    #[inline(never)]
    pub(super) fn finish(&mut self) -> Checked<Compiled<'s>> {
        self.at = Location::START;
        let mut roots = self.functions.initializers.take();
        roots.extend(self.main())?;
        let reach = tolerate(self.check_call_graph(&roots))?.unwrap_or_default();
        within(reach.depth as usize, "call_depth", self.limits.call_depth)?;
        tolerate(self.check_outputs())?;
        self.log.verdict()?;
        for id in self.functions.all() {
            if self.functions[id].lowered.is_some() && self.functions[id].calls.is_none() {
                self.build_stand_in(id)?;
            }
        }
        if self.main().is_some() && reach.undefined.is_none() {
            let origin_upper_left =
                self.interface.fragment_coord.is_some_and(|it| it.contains(Layout::ORIGIN_UPPER_LEFT));
            let entry_point = self.build_entry_point(&roots)?;
            self.builder.set_entry_point(entry_point, StageOptions { origin_upper_left, ..StageOptions::default() });
        }
        let undefined = reach.undefined.map(|id| self.intern(Some(self.functions[id].name))).transpose()?;
        Ok(Compiled { undefined_function: undefined, block_layouts: self.block_layouts.take() })
    }

    fn check_outputs(&mut self) -> Checked<()> {
        if self.has(Availability::SUBSET_RULES) {
            return self.check_subset_is_complete();
        }
        let unplaced = self.interface.unplaced_color.filter(|_| self.interface.color_outputs > 1);
        if let Some(at) = unplaced.filter(|_| self.has(Availability::ES_300)) {
            refuse!(self, at, "with several fragment outputs, each needs a 'layout(location = ...)'");
        }
        let Some(pragma) = self.tree.invariant_all else { return Ok(()) };
        if !self.is_vertex() && self.has(Availability::ES_300) {
            refuse!(self, pragma, "'invariant(all)' is only valid in a vertex shader");
        }
        for id in self.builder.globals() {
            // The fixed-function varyings are left out, or the fragment shader would have to redeclare them.
            let global = self.builder.global(id);
            let is_fixed_function = global.built_in.is_none() && self.builder.name(global.name).starts_with("gl_");
            if global.space == Space::Output && !global.block && !is_fixed_function {
                self.change_global(id, |global| global.invariant = true)?;
            }
        }
        Ok(())
    }

    /// `main` itself, or where there is more to do, a function that calls all `roots` and clamps the vertex colours.
    fn build_entry_point(&mut self, roots: &[SignatureId]) -> Checked<FunctionId> {
        let mut colors = List::new(self.builder.scratch());
        let is_color = |variable: &&Variable| variable.predefined == Some(Role::VertexColor);
        colors.extend(self.named_predefined().filter(is_color).filter_map(Variable::global))?;
        if let ([main], []) = (roots, &*colors) {
            return self.functions[*main].lowered.ok_or(Fault::Reported);
        }
        let name = self.builder.intern_name("entry")?;
        let entry_point = self.builder.add_function(name, &[], TypeId::VOID)?;
        self.builder.begin_function(entry_point)?;
        for &root in roots {
            let function = self.lower_signature(root)?;
            self.perform(Op::Call, &[function.into()])?;
        }
        for &color in colors.iter() {
            let vec4 = Shape { scalar: Scalar::Float, columns: 1, rows: 4 };
            let operands = [self.load(color.into())?, self.zero(vec4.id())?, self.one(vec4)?];
            let clamped = self.compute(Op::Clamp, vec4.id(), &operands)?;
            self.perform(Op::Store, &[color.into(), clamped])?;
        }
        self.perform(Op::Return, &[])?;
        self.builder.end_function()?;
        Ok(entry_point)
    }
}
