//! The instructions of a shader: its control flow, and the moving of lanes.

use super::immediates::Immediates;
use super::interface::Interface;
use super::operand::{Destination, File, Register, Source};
use super::temporaries::Temporaries;
use super::{NOT_HARDENED, Text};
use crate::csir::{Error, FunctionId, InstId, Module, Op, Scalar, Shape, Type, TypeId, Value, ValueKind};
use crate::mem::List;
use crate::target::liveness::Liveness;

/// One walk over the code.
pub(super) struct Body<'m, 's, 'o> {
    pub module: &'m Module<'s>,
    pub liveness: &'m Liveness<'s>,
    pub immediates: &'m mut Immediates<'s>,
    pub text: Text<'o>,
    pub interface: &'m Interface<'m, 's>,
    pub temporaries: Temporaries<'s>,
    /// Where each value is, and where each variable starts.
    pub homes: List<'s, Option<Source>>,
    /// Where each table of constants starts.
    pub tables: List<'s, Option<Register>>,
    /// The instruction that is being written.
    current: InstId,
    /// The constructs around it, outermost first.
    constructs: List<'s, Op>,
    /// How many of them are loops.
    pub loop_depth: u32,
    /// What a shader that reports overruns keeps track of.
    pub watch: Option<Register>,
    /// A register for each depth of loops.
    pub loop_marks: List<'s, Register>,
    /// Whether it has a `Discard` anywhere.
    pub discards: bool,
}

impl<'m, 's, 'o> Body<'m, 's, 'o> {
    pub fn new(
        interface: &'m Interface<'m, 's>,
        immediates: &'m mut Immediates<'s>,
        text: Text<'o>,
    ) -> Result<Self, Error> {
        let (module, scratch) = (interface.module, interface.module.scratch());
        Ok(Self {
            module,
            liveness: interface.liveness,
            immediates,
            text,
            interface,
            temporaries: Temporaries::new(module)?,
            homes: List::filled(scratch, module.inst_count(), None)?,
            tables: List::filled(scratch, module.globals().len(), None)?,
            current: InstId(0),
            constructs: List::new(scratch),
            loop_depth: 0,
            watch: None,
            loop_marks: List::new(scratch),
            discards: false,
        })
    }

    /// Writes all of `function`, and gives the registers that it took.
    #[inline(never)]
    pub fn write(mut self, function: FunctionId) -> Result<Temporaries<'s>, Error> {
        self.place_arrays(function)?;
        self.discards = self.module.body(function).any(|id| self.module.inst(id).op == Op::Discard);
        self.begin_watch()?;
        for id in self.module.body(function) {
            self.current = id;
            self.instruction(id)?;
            self.temporaries.registers.release(id.index());
        }
        Ok(self.temporaries)
    }

    fn instruction(&mut self, id: InstId) -> Result<(), Error> {
        let module = self.module;
        let (inst, operands) = (module.inst(id), module.operands(id));
        let home = match (inst.op, operands) {
            (Op::If | Op::Loop | Op::Else | Op::End | Op::ExitLoop | Op::Discard | Op::Return, _) => {
                return self.control(id);
            }
            (Op::ExitIf | Op::Continue | Op::Continuing | Op::NextIteration | Op::Unreachable, _) => return Ok(()),
            (Op::Var | Op::Access, _) => return Ok(()),
            (Op::Multiply, _) if self.liveness.is_fused(id) => return Ok(()),
            (Op::Load, _) if inst.ty.shape().is_none() => return Ok(()),
            (Op::Load, &[pointer]) => self.load(pointer, shape_of(inst.ty)?.rows)?,
            (Op::Store, &[pointer, value]) => return self.store(pointer, value),
            (Op::Swizzle | Op::Extract, &[vector, ref positions @ ..]) => {
                self.source(vector)?.swizzled(positions.iter().filter_map(|at| at.as_literal()).map(|at| at as u8))
            }
            (Op::Splat, &[scalar]) => self.source(scalar)?.swizzled((0..shape_of(inst.ty)?.rows).map(|_| 0)),
            (Op::Bitcast, &[value]) => match self.source(value)? {
                // On these the host would negate the number as it was before the cast, or as it is after.
                source if source.negated || source.register.file == File::Input => self.compute("MOV", &[source])?,
                source => source,
            },
            (Op::Construct, parts) => self.construct(parts)?,
            (_, &[texture, ..]) if matches!(module.ty(module.type_of(texture)), Type::Texture(_)) => {
                self.look_up(id)?
            }
            _ => self.arithmetic(id)?,
        };
        self.homes[id.index()] = Some(home);
        Ok(())
    }

    fn control(&mut self, id: InstId) -> Result<(), Error> {
        let keyword = match (self.module.inst(id).op, self.module.operands(id)) {
            (Op::If, &[condition]) => {
                self.constructs.push(Op::If)?;
                let condition = self.source(condition)?.spread(0);
                return writeln!(self.text, "UIF {condition}");
            }
            (Op::Loop, _) => {
                self.constructs.push(Op::Loop)?;
                return self.begin_loop();
            }
            (Op::Else, _) if self.module.inst(InstId(id.0 + 1)).op == Op::ExitIf => return Ok(()),
            (Op::Else, _) => "ELSE",
            (Op::End, _) if self.constructs.pop() == Some(Op::Loop) => return self.end_loop(),
            (Op::End, _) => "ENDIF",
            (Op::ExitLoop, _) => "BRK",
            (Op::Discard, _) => return self.discard(),
            (Op::Return, _) => return self.end(),
            _ => return Err(NOT_HARDENED),
        };
        writeln!(self.text, "{keyword}")
    }

    fn construct(&mut self, parts: &[Value]) -> Result<Source, Error> {
        let mut components = [None; 4];
        let mut width = 0;
        for &part in parts {
            for component in self.source(part)?.components() {
                *components.get_mut(usize::from(width)).ok_or(NOT_HARDENED)? = Some(component);
                width += 1;
            }
        }
        let register = self.result_register()?;
        self.gather(register, components)?;
        Ok(register.source(width))
    }

    /// Moves each of `components` to its lane of `register`, with one instruction for each register that they are in.
    pub fn gather(&mut self, register: Register, mut components: [Option<Source>; 4]) -> Result<(), Error> {
        while let Some(first) = components.iter().flatten().next().copied() {
            let (mut source, mut mask) = (first.spread(0), 0);
            for (lane, component) in components.iter_mut().enumerate() {
                let is_alike = |other: &mut Source| (other.register, other.negated) == (first.register, first.negated);
                if let Some(alike) = component.take_if(is_alike) {
                    source.lanes[lane] = alike.lanes[0];
                    source.width = lane as u8 + 1;
                    mask |= 1 << lane;
                }
            }
            self.emit("MOV", Destination { register, mask }, &[source])?;
        }
        Ok(())
    }
}

/// Operands and lines.
impl Body<'_, '_, '_> {
    pub fn source(&mut self, value: Value) -> Result<Source, Error> {
        match value.kind() {
            ValueKind::Constant(id) => self.immediates.constant(self.module, id),
            ValueKind::Inst(id) => self.homes[id.index()].ok_or(NOT_HARDENED),
            _ => Err(NOT_HARDENED),
        }
    }

    /// A register for the value of the current instruction. It is none of its operands'.
    pub fn result_register(&mut self) -> Result<Register, Error> {
        Ok(File::Temporary.at(self.temporaries.registers.take(self.liveness.last_use(self.current))?))
    }

    /// A register that lasts for the current instruction alone.
    pub fn passing_register(&mut self) -> Result<Register, Error> {
        Ok(File::Temporary.at(self.temporaries.registers.take(self.current.index())?))
    }

    /// How many components the value of the current instruction has.
    pub fn result_width(&self) -> Result<u8, Error> {
        shape_of(self.module.inst(self.current).ty).map(|shape| shape.rows)
    }

    /// Gives the current instruction its value, with one line.
    pub fn compute(&mut self, opcode: &str, sources: &[Source]) -> Result<Source, Error> {
        let (register, width) = (self.result_register()?, self.result_width()?);
        self.emit(opcode, register.first(width), sources).map(|()| register.source(width))
    }

    /// Computes a step on the way to the current instruction's value, as wide as the first source.
    pub fn step(&mut self, opcode: &str, sources: &[Source]) -> Result<Source, Error> {
        let (register, width) = (self.passing_register()?, sources[0].width);
        self.emit(opcode, register.first(width), sources).map(|()| register.source(width))
    }

    pub fn emit(&mut self, opcode: &str, destination: Destination, sources: &[Source]) -> Result<(), Error> {
        self.begin_line(opcode, destination, sources)?;
        writeln!(self.text)
    }

    pub fn begin_line(&mut self, opcode: &str, destination: Destination, sources: &[Source]) -> Result<(), Error> {
        let precise = if self.module.inst(self.current).exact { "_PRECISE" } else { "" };
        write!(self.text, "{opcode}{precise} {destination}")?;
        sources.iter().try_for_each(|source| write!(self.text, ", {source}"))
    }
}

pub(super) fn shape_of(ty: TypeId) -> Result<Shape, Error> {
    ty.shape().filter(|shape| !shape.is_matrix() && shape.scalar != Scalar::Double).ok_or(NOT_HARDENED)
}
