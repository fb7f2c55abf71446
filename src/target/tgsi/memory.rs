//! Loads and stores: of inputs, outputs, uniform slots, variables and arrays.

use super::NOT_HARDENED;
use super::body::{Body, shape_of};
use super::operand::{File, Register, Source};
use crate::csir::{BuiltIn, Error, FunctionId, Global, InstId, Op, Scalar, Space, Stage, Type, Value, ValueKind};
use crate::target::registers::Registers;

impl Body<'_, '_, '_> {
    /// The host ignores an index on an immediate, so tables of constants are copied to arrays as well.
    pub fn place_arrays(&mut self, function: FunctionId) -> Result<(), Error> {
        let module = self.module;
        for id in module.body(function).filter(|&id| module.inst(id).op == Op::Var) {
            if let Some(Type::Array { length: Some(length), .. }) =
                module.pointee(module.inst(id).ty).map(|ty| module.ty(ty))
            {
                self.homes[id.index()] = Some(self.temporaries.array(length.get())?.source(4));
            }
        }
        for id in module.globals().filter(|&id| module.global(id).space == Space::Private && self.liveness.is_used(id))
        {
            let table = module.global(id);
            let element = shape_of(module.part_type(table.ty, 0).ok_or(NOT_HARDENED)?)?;
            let first = *self.tables[id.index()].insert(self.temporaries.array(module.part_count(table.ty))?);
            let words = module.constant_words(table.initializer.ok_or(NOT_HARDENED)?);
            for (words, index) in words.chunks(element.rows.into()).zip(first.index..) {
                let source = self.immediates.scalars(element.scalar, words)?;
                self.emit("MOV", File::Temporary.at(index).first(element.rows), &[source])?;
            }
        }
        Ok(())
    }

    pub fn load(&mut self, pointer: Value, width: u8) -> Result<Source, Error> {
        if let Some(input) = pointer.as_global() {
            return self.load_input(self.module.global(input), width);
        }
        match self.address(pointer)? {
            slot @ Register { file: File::Constant(_), indirect: false, .. } => Ok(slot.source(width)),
            changing => self.compute("MOV", &[changing.source(width)]),
        }
    }

    fn load_input(&mut self, input: &Global, width: u8) -> Result<Source, Error> {
        let Some(register) = self.interface.register(input)? else {
            return self.immediates.words(&[0; 4][..width.into()]);
        };
        // The host makes scalars of some built-ins, or drops their modifiers. Only a whole, plain move is safe.
        match input.built_in {
            Some(BuiltIn::FrontFacing) => {
                let (face, zero) = (self.passing_register()?, self.immediates.words(&[0])?);
                self.emit("MOV", face.first(4), &[register.source(4)])?;
                self.compute("FSLT", &[zero, face.source(1)])
            }
            Some(BuiltIn::VertexIndex | BuiltIn::InstanceIndex | BuiltIn::PointCoord | BuiltIn::PrimitiveId) => {
                let copy = self.result_register()?;
                self.emit("MOV", copy.first(4), &[register.source(4)]).map(|()| copy.source(width))
            }
            Some(BuiltIn::FragmentCoord) if let Some(slot) = self.interface.options.rows_slot => {
                let (copy, rows) = (self.result_register()?, File::Constant(0).at(slot).source(4).spread(0));
                self.emit("MOV", copy.first(4), &[register.source(4)])?;
                self.emit("ADD", copy.lane(1), &[rows, -copy.source(4).spread(1)]).map(|()| copy.source(width))
            }
            _ => Ok(register.source(width)),
        }
    }

    pub fn store(&mut self, pointer: Value, value: Value) -> Result<(), Error> {
        let source = self.source(value)?;
        let Some(output) = pointer.as_global().map(|id| self.module.global(id)) else {
            let register = self.address(pointer)?;
            return self.emit("MOV", register.first(source.width), &[source]);
        };
        if output.built_in == Some(BuiltIn::LoopOverrun) {
            return self.report_overrun_if(source);
        }
        let Some(register) = self.interface.register(output)? else { return Ok(()) };
        if output.built_in == Some(BuiltIn::FragmentDepth) {
            return self.emit("MOV", register.lane(2), &[source.spread(0)]);
        }
        // A colour attachment takes all four lanes.
        if self.module.stage() == Stage::Fragment && source.width < 4 {
            let one = if shape_of(output.ty)?.scalar == Scalar::Float { 1_f32.to_bits() } else { 1 };
            let black = self.immediates.words(&[0, 0, 0, one])?;
            self.emit("MOV", register.first(4), &[black])?;
        }
        self.emit("MOV", register.first(source.width), &[source])
    }

    /// The register of a variable, an element or a uniform slot. It holds until the next call.
    fn address(&mut self, pointer: Value) -> Result<Register, Error> {
        let id = pointer.as_inst().ok_or(NOT_HARDENED)?;
        let &[array, index] = self.module.operands(id) else { return self.variable(id) };
        let first = match array.kind() {
            ValueKind::Global(table) => {
                self.tables[table.index()].unwrap_or(self.interface.uniforms(self.module.global(table)).at(0))
            }
            _ => self.source(array)?.register,
        };
        if let Some(index) = self.module.integer_of(index) {
            return u16::try_from(i64::from(first.index) + index).map(|at| first.file.at(at)).map_err(|_| NOT_HARDENED);
        }
        // The host reads `ADDR[0]` whichever address register is named.
        let index = self.source(index)?.spread(0);
        writeln!(self.text, "UARL ADDR[0].x, {index}")?;
        self.temporaries.is_indexed = true;
        Ok(Register { indirect: true, ..first })
    }

    /// A variable gets its register when it is first touched.
    fn variable(&mut self, id: InstId) -> Result<Register, Error> {
        if let Some(home) = self.homes[id.index()] {
            return Ok(home.register);
        }
        // In a loop, a free register may have been used earlier in the round, and so will be in the next.
        let take = if self.loop_depth > 0 { Registers::take_unused } else { Registers::take };
        let register = File::Temporary.at(take(&mut self.temporaries.registers, self.liveness.last_use(id))?);
        self.homes[id.index()] = Some(register.source(4));
        Ok(register)
    }
}
