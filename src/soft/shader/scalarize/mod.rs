//! From a hardened module to a graph, one component at a time.

mod memory;

use super::alu::Alu;
use super::flow::{Flow, Usage};
use super::graph::{Built, Graph, Id, Kind, VariableId};
use super::routine::Routine;
use super::simplify::TRUE;
use super::{IoScalar, Variant};
use crate::csir::pass::HardenedModule;
use crate::csir::{Error, InstId, Module, Op, Scalar, Type, TypeId, Value};
use crate::mem::List;
use crate::soft::simd::Operands;
use crate::soft::texture::{Detail, Lookup, Query};

/// The components of a value. Past its own, they are any nodes.
type Components = [Id; 4];

const OUTSIDE_THE_FORM: Error = Error::Unsupported("a module outside the hardened form");

/// A stage in scalars.
pub(super) struct Scalarized<'s> {
    pub graph: Graph<'s>,
    /// The inputs that are read, with no rows yet.
    pub inputs: List<'s, (IoScalar, Id)>,
    /// The outputs that are wanted, with no rows yet.
    pub outputs: List<'s, (IoScalar, Id)>,
    /// The mask of the discarded lanes.
    pub discarded: Option<Id>,
    /// The constant arrays, one after another.
    pub tables: List<'s, u32>,
    /// How many the loose uniforms have, if any is read.
    pub uniform_slots: u32,
}

struct Scalarizer<'a, 's> {
    module: &'a Module<'s>,
    variant: &'a Variant,
    flow: Flow<'s>,
    /// For a `Var`, the first component is the number of its first variable.
    values: List<'s, Components>,
    /// For each `Var`.
    usages: List<'s, Usage>,
    /// For each global, its place in the tables.
    table_starts: List<'s, Option<u32>>,
    discarded: Option<VariableId>,
    /// Whether a lane can see a neighbour that did not come the same way, whose variables may never have been set.
    peeks_across_branches: bool,
    out: &'a mut Scalarized<'s>,
}

impl<'s> Scalarized<'s> {
    pub fn new(module: &Module<'s>) -> Built<Self> {
        let scratch = module.scratch();
        let (inputs, outputs, tables) = (List::new(scratch), List::new(scratch), List::new(scratch));
        Ok(Self { graph: Graph::new(scratch)?, inputs, outputs, discarded: None, tables, uniform_slots: 0 })
    }

    #[inline(never)]
    pub fn lower(&mut self, module: &HardenedModule<'s>, variant: &Variant) -> Result<(), Error> {
        let body = module.body(module.entry_point().ok_or(OUTSIDE_THE_FORM)?);
        let scratch = module.scratch();
        let mut scalarizer = Scalarizer {
            module,
            variant,
            flow: Flow::new(module, body.clone())?,
            values: List::filled(scratch, module.inst_count(), [self.graph.constant(0)?; 4])?,
            usages: List::filled(scratch, module.inst_count(), Usage::default())?,
            table_starts: List::filled(scratch, module.globals().len(), None)?,
            discarded: None,
            peeks_across_branches: false,
            out: self,
        };
        let mut depth = 0;
        for id in body.clone() {
            scalarizer.survey(id, &mut depth)?;
        }
        for id in body {
            scalarizer.out.graph.exact = module.inst(id).exact;
            scalarizer.instruction(id)?;
        }
        if let Some(variable) = scalarizer.discarded {
            let discarded = self.graph.read(variable, 0)?;
            self.discarded = Some(self.in_a_row(discarded)?);
        }
        if !self.tables.is_empty() {
            // A gather reads four words, wherever it starts.
            self.tables.extend_from_slice(&[0; 3])?;
        }
        Ok(())
    }

    fn in_a_row(&mut self, value: Id) -> Built {
        if self.graph.node(value).uniform { self.graph.intern(Kind::Alu(Alu::Copy), &[value]) } else { Ok(value) }
    }
}

pub(super) fn is_look_up(op: Op) -> bool {
    query_of(op).is_some()
}

fn query_of(op: Op) -> Option<Query> {
    Some(match op {
        Op::Sample | Op::SampleCompare => Query::Sample(Detail::Implicit),
        Op::SampleBias | Op::SampleCompareBias => Query::Sample(Detail::Bias),
        Op::SampleLevel | Op::SampleCompareLevel => Query::Sample(Detail::Level),
        Op::SampleGrad | Op::SampleCompareGrad => Query::Sample(Detail::Gradients),
        Op::Fetch => Query::Fetch,
        Op::TextureSize => Query::Size,
        _ => return None,
    })
}

fn scalar_of(ty: TypeId) -> Scalar {
    ty.shape().map_or(Scalar::Uint, |shape| shape.scalar)
}

fn width_of(ty: TypeId) -> usize {
    ty.shape().map_or(0, |shape| shape.rows.into())
}

/// A word as a lane holds it.
fn lane_word(scalar: Scalar, word: u32) -> u32 {
    if scalar == Scalar::Bool && word != 0 { TRUE } else { word }
}

impl Scalarizer<'_, '_> {
    /// Notes what lowering must know before it gets to `id`, which is inside `depth` constructs.
    fn survey(&mut self, id: InstId, depth: &mut u32) -> Built<()> {
        match self.module.inst(id).op {
            Op::If | Op::Loop => *depth += 1,
            Op::End => *depth -= 1,
            Op::Dfdx | Op::Dfdy | Op::Sample | Op::SampleBias | Op::SampleCompare | Op::SampleCompareBias => {
                self.peeks_across_branches |= *depth > 0;
            }
            Op::Load if let Some(variable) = self.module.pointer_root(self.module.operands(id)[0]).as_inst() => {
                self.usages[variable.index()].loads.get_or_insert([id.0; 2])[1] = id.0;
            }
            Op::Discard if self.discarded.is_none() => {
                let (variable, none) = (self.out.graph.add_variable(1)?, self.out.graph.constant(0)?);
                self.out.graph.write(variable, 0, none)?;
                self.discarded = Some(variable);
            }
            _ => {}
        }
        Ok(())
    }

    /// The components of `value`. A scalar is in all four.
    fn components(&mut self, value: Value) -> Built<Components> {
        let ty = self.module.type_of(value);
        let mut components = value.as_inst().map_or([Id(0); 4], |id| self.values[id.index()]);
        for (component, &word) in components.iter_mut().zip(self.module.words_of(value).unwrap_or_default()) {
            *component = self.out.graph.constant(lane_word(scalar_of(ty), word))?;
        }
        Ok(if width_of(ty) == 1 { [components[0]; 4] } else { components })
    }

    fn operand(&mut self, id: InstId, position: usize) -> Built<Components> {
        self.module.operands(id).get(position).map_or(Ok([Id(0); 4]), |&value| self.components(value))
    }

    fn instruction(&mut self, id: InstId) -> Result<(), Error> {
        let graph = &mut self.out.graph;
        match self.module.inst(id).op {
            Op::If => {
                let [condition, ..] = self.operand(id, 0)?;
                self.flow.begin_branch(&mut self.out.graph, id, condition)?;
            }
            Op::Else => self.flow.begin_else(graph, id)?,
            Op::Loop => self.flow.begin_loop(graph, id)?,
            Op::ExitLoop => self.flow.exit_loop(graph)?,
            Op::End => self.flow.end(graph, id, self.discarded)?,
            // A discarded lane runs on, as a helper for derivatives.
            Op::Discard if let Some(variable) = self.discarded => {
                let (before, running) = (graph.read(variable, 0)?, self.flow.mask(graph)?);
                let after = graph.binary(Alu::Or, before, running)?;
                graph.write(variable, 0, after)?;
            }
            Op::Var => self.declare(id)?,
            Op::Store => self.store(id)?,
            Op::Load => self.values[id.index()] = self.load(id)?,
            Op::Access | Op::ExitIf | Op::Continue | Op::Continuing | Op::NextIteration => {}
            Op::Return | Op::Unreachable => {}
            op if let Some(query) = query_of(op) => self.values[id.index()] = self.look_up(id, query)?,
            _ => self.values[id.index()] = self.compute(id)?,
        }
        Ok(())
    }

    fn compute(&mut self, id: InstId) -> Result<Components, Error> {
        let (inst, operands) = (self.module.inst(id), self.module.operands(id));
        let first_type = self.module.type_of(*operands.first().ok_or(OUTSIDE_THE_FORM)?);
        let (kind, width) = (scalar_of(first_type), width_of(inst.ty));
        let (a, b, c) = (self.operand(id, 0)?, self.operand(id, 1)?, self.operand(id, 2)?);
        let graph = &mut self.out.graph;
        let mut result = a;
        match inst.op {
            Op::Splat | Op::Bitcast => {}
            Op::Extract | Op::Swizzle => {
                let positions = operands.iter().filter_map(|operand| operand.as_literal());
                result.iter_mut().zip(positions).for_each(|(component, at)| *component = a[at as usize % 4]);
            }
            Op::Construct => {
                let mut places = result.iter_mut();
                for &operand in operands {
                    let parts = self.components(operand)?.into_iter().take(width_of(self.module.type_of(operand)));
                    parts.zip(&mut places).for_each(|(part, place)| *place = part);
                }
            }
            Op::Dot => {
                result[0] = graph.componentwise(Op::Multiply, kind, a[0], b[0])?;
                for at in 1..width_of(first_type) {
                    let product = graph.componentwise(Op::Multiply, kind, a[at], b[at])?;
                    result[0] = graph.componentwise(Op::Add, kind, result[0], product)?;
                }
            }
            // One reciprocal serves all components.
            Op::Divide
                if kind == Scalar::Float
                    && width > 1
                    && b[..width] == [b[0]; 4][..width]
                    && !graph.node(b[0]).uniform
                    && !inst.exact =>
            {
                let one = graph.float(1.0)?;
                let reciprocal = graph.binary(Alu::Div, one, b[0])?;
                for component in &mut result[..width] {
                    *component = graph.binary(Alu::Mul, *component, reciprocal)?;
                }
            }
            op => {
                for (at, component) in result.iter_mut().enumerate().take(width) {
                    *component = match op {
                        Op::Select => graph.alu(Alu::Select, &[a[at], b[at], c[at]])?,
                        Op::Convert => graph.convert(kind, scalar_of(inst.ty), a[at])?,
                        _ => graph.componentwise(op, kind, a[at], b[at])?,
                    };
                }
            }
        }
        Ok(result)
    }

    fn look_up(&mut self, id: InstId, query: Query) -> Result<Components, Error> {
        let module = self.module;
        let [texture, rest @ ..] = module.operands(id) else { return Err(OUTSIDE_THE_FORM) };
        let Type::Texture(ty) = module.ty(module.type_of(*texture)) else { return Err(OUTSIDE_THE_FORM) };
        let handle = texture.as_inst().and_then(|load| module.operands(load).first()?.as_global());
        let sampler = handle.and_then(|handle| module.global(handle).binding).ok_or(OUTSIDE_THE_FORM)?;
        let mut lookup = Lookup::new(sampler as u8, ty, query, module.stage());

        let (values, offset) = rest.split_at(rest.len().min(query.operands(ty)));
        let offset = offset.first().and_then(|&offset| module.words_of(offset)).unwrap_or_default();
        for (axis, &word) in lookup.offset.iter_mut().zip(offset) {
            *axis = word.cast_signed().clamp(i8::MIN.into(), i8::MAX.into()) as i8;
        }
        let mut arguments = heapless::Vec::<Id, { Operands::MOST_ARGUMENTS }>::new();
        for &value in values {
            let components = &self.components(value)?[..width_of(module.type_of(value))];
            arguments.extend_from_slice(components).map_err(|_| OUTSIDE_THE_FORM)?;
        }
        Ok(self.call(Routine::Texture(lookup), &arguments)?)
    }

    fn call(&mut self, routine: Routine, arguments: &[Id]) -> Built<Components> {
        let first = self.out.graph.call(routine, None, arguments)?;
        Ok([0, 1, 2, 3].map(|result| Id(first.0 + u32::from(result % routine.results()))))
    }
}
