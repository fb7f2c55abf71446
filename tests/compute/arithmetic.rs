//! Every operation on numbers, on each kind and shape that it takes, beside lavapipe.

use chrisgfx::Limits;
use chrisgfx::csir::{
    Builder, Effect, Error, Leading, Member, Module, Op, OpKind, Scalar, Stage, TypeId, Uniformity, Value,
};

use crate::{interpret, lavapipe, read, storage};

const FLOATS: [f32; 13] = [0.25, 1.5, -1.25, 0.625, 2.5, -0.75, 3.125, 0.0625, -2.375, 0.875, 1.75, -0.375, 1.125];
const INTEGERS: [i32; 13] = [4, 1, -1, 2, -7, 3, 33, -2_000_000_000, 16, 1_006_648_320, 12_345, -123_456_789, 5];
const INVOCATIONS: usize = 13;

/// Operations in one module. Lavapipe's start favours few modules, and its compiler small ones.
const BATCH: usize = 16;

/// Each invocation reads its operands from its own number on, and puts out each scalar of each result as a double.
const SHELL: &str = "(:module :compute
  (:struct pools (floats (:array :float 64)) (integers (:array :int 64)))
  (:struct results (values (:array (:array :double 13))))
  (:global id :input :uint :built-in :local-invocation-index)
  (:global in :storage pools :group 0 :binding 0 :access :read)
  (:global out :storage results :group 0 :binding 1))";

struct Writer<'m, 's> {
    builder: Builder<'m, 's>,
    id: Value,
    /// The scalars that operands are made of, as floats and as integers.
    pools: [Vec<Value>; 2],
    /// What each result is, and whether it is a float.
    results: Vec<(Op, String, bool)>,
}

impl Writer<'_, '_> {
    fn global(&self, position: usize) -> Value {
        self.builder.globals().nth(position).unwrap().into()
    }

    fn fill_pools(&mut self) -> Result<(), Error> {
        self.id = self.builder.build(Op::Load, &[self.global(0)])?;
        for (pool, distance) in (0..2).flat_map(|pool| (0..13).map(move |distance| (pool, distance))) {
            let (member, distance) = (self.builder.uint(pool)?, self.builder.uint(distance)?);
            let index = self.builder.build(Op::Add, &[self.id, distance])?;
            let pointer = self.builder.build(Op::Access, &[self.global(1), member, index])?;
            self.pools[pool as usize].push(self.builder.build(Op::Load, &[pointer])?);
        }
        Ok(())
    }

    /// An operand whose scalars are those of a pool from `first` on, in steps that leave no matrix singular.
    fn operand(&mut self, ty: TypeId, first: usize) -> Result<Value, Error> {
        let shape = ty.shape().unwrap();
        if !shape.is_scalar() {
            let (part, count) = (self.builder.part_type(ty, 0).unwrap(), self.builder.part_count(ty) as usize);
            let parts = (0..count).map(|at| self.operand(part, first + at * if shape.is_matrix() { 3 } else { 1 }));
            let parts = parts.collect::<Result<Vec<_>, _>>()?;
            return self.builder.build_typed(Op::Construct, ty, &parts);
        }
        let (scalar, zero) = (self.pools[usize::from(!shape.scalar.is_float())][first % 13], self.builder.int(0)?);
        match shape.scalar {
            Scalar::Bool => self.builder.build(Op::Less, &[scalar, zero]),
            Scalar::Int | Scalar::Float => Ok(scalar),
            _ => self.builder.build_typed(Op::Convert, ty, &[scalar]),
        }
    }

    /// Writes `op` of `types`, which gives `result` if it takes a type.
    fn write(&mut self, op: Op, result: TypeId, types: &[TypeId]) -> Result<(), Error> {
        let operands = types.iter().enumerate().map(|(position, &ty)| self.operand(ty, 5 * position));
        let mut operands = operands.collect::<Result<Vec<_>, _>>()?;
        let last = operands.len() - 1;
        // What the IR leaves undefined is avoided.
        let mask = match op {
            Op::ShiftLeft | Op::ShiftRight => Some((last, 31)),
            Op::ExtractDynamic | Op::InsertDynamic => Some((last, 1)),
            _ => None,
        };
        if let Some((position, mask)) = mask {
            let mask = self.builder.filled(types[position], mask)?;
            operands[position] = self.builder.build(Op::Logand, &[operands[position], mask])?;
        }
        if op == Op::Convert && result.shape().unwrap().scalar == Scalar::Uint && is_float(types[0]) {
            operands[0] = self.builder.build(Op::Abs, &operands)?;
        }
        // Lavapipe 22.3 rounds the double 1.5 to 1, so halves are tried on floats alone.
        if op == Op::Round && types[0].shape().unwrap().scalar == Scalar::Double {
            operands[0] = self.builder.build(Op::Multiply, &[operands[0]; 2])?;
        }
        let value = match op.arguments().leading {
            Leading::Type => self.builder.build_typed(op, result, &operands)?,
            _ => self.builder.build(op, &operands)?,
        };
        let names: Vec<_> = types.iter().map(|ty| ty.shape().unwrap().to_string()).collect();
        self.put_out(op, &names.join(" "), value)
    }

    fn put_out(&mut self, op: Op, label: &str, value: Value) -> Result<(), Error> {
        let ty = self.builder.type_of(value);
        for part in 0..self.builder.part_count(ty) {
            let part = self.builder.build(Op::Extract, &[value, Value::literal(part)])?;
            self.put_out(op, label, part)?;
        }
        let (zero, one) = (self.builder.uint(0)?, self.builder.uint(1)?);
        let number = match ty {
            _ if self.builder.part_count(ty) > 0 => return Ok(()),
            TypeId::BOOL => self.builder.build(Op::Select, &[value, one, zero])?,
            _ => value,
        };
        let number = if ty == TypeId::DOUBLE {
            number
        } else {
            self.builder.build_typed(Op::Convert, TypeId::DOUBLE, &[number])?
        };
        let row = self.builder.uint(self.results.len() as u32)?;
        let pointer = self.builder.build(Op::Access, &[self.global(2), zero, row, self.id])?;
        self.results.push((op, label.into(), is_float(ty)));
        self.builder.build(Op::Store, &[pointer, number]).map(drop)
    }

    /// The types that are tried as the result of `op` of `types`.
    fn results_of(&mut self, op: Op, types: &[TypeId]) -> Vec<TypeId> {
        let shape = types[0].shape().unwrap();
        let second = match op {
            Op::Convert | Op::Bitcast => return kinds().map(|kind| TypeId::vector(kind, shape.rows)).collect(),
            Op::Frexp => TypeId::vector(Scalar::Int, shape.rows),
            Op::AddCarry | Op::SubtractBorrow | Op::MultiplyExtended => types[0],
            _ => return vec![TypeId::VOID],
        };
        let name = format!("pair{}", self.builder.types().count());
        let [name, low, high] = [&name, "low", "high"].map(|name| self.builder.intern_name(name).unwrap());
        vec![self.builder.add_struct(name, &[Member::new(low, types[0]), Member::new(high, second)]).unwrap()]
    }
}

fn is_float(ty: TypeId) -> bool {
    ty.shape().is_some_and(|shape| shape.scalar.is_float())
}

fn kinds() -> impl Iterator<Item = Scalar> {
    [Scalar::Float, Scalar::Double, Scalar::Int, Scalar::Uint, Scalar::Bool].into_iter()
}

/// The operand types that fit `op`: of each kind of number that it takes, the last of a list that ends in matrices.
fn signatures(op: Op) -> Vec<Vec<TypeId>> {
    let mut probe = Module::new(crate::scratch(), Stage::Compute);
    let mut fits = |types: &[TypeId]| {
        let operands: Vec<_> = types.iter().map(|&ty| probe.filled(ty, 0).unwrap()).collect();
        Builder::new(&mut probe).build(op, &operands).is_ok()
    };
    let for_kind = |kind: Scalar| {
        let (count, pair) = (op.arguments().operands.min.into(), TypeId::vector(kind, 2));
        if op.arguments().leading == Leading::Type {
            let is_taken = matches!(op, Op::Convert | Op::Bitcast) || kind.is_float() == (op == Op::Frexp);
            return (is_taken && kind != Scalar::Bool).then(|| vec![pair; count]);
        }
        let mut types = [1, 4, 3, 2].map(|rows| TypeId::vector(kind, rows)).to_vec();
        types.extend([(3, 2), (3, 3)].iter().filter(|_| kind.is_float()).map(|&(c, r)| TypeId::matrix(kind, c, r)));
        let pairs = types.iter().flat_map(|&a| types.iter().map(move |&b| (a, b)));
        let tried = pairs.flat_map(|(a, b)| {
            [[a, b, TypeId::INT], [a, TypeId::INT, a], [a, a, b], [a.shape().unwrap().booleans(), b, b], [a, b, b]]
        });
        let is_of_kind = |types: &[TypeId]| types.iter().any(|ty| ty.shape().unwrap().scalar == kind);
        tried.map(|types| types[..count].to_vec()).filter(|types| is_of_kind(types) && fits(types)).last()
    };
    kinds().filter_map(for_kind).collect()
}

/// How far apart the floats of `op` may be, relative to the larger of the result and 1.
fn tolerance(op: Op) -> f64 {
    match op {
        // Vulkan asks no more than this of them.
        Op::Asin | Op::Acos | Op::Atan | Op::Atan2 => 5e-4,
        _ => 2e-5,
    }
}

fn compare(ops: &[Op]) -> Vec<String> {
    let mut module = read(SHELL);
    let name = module.intern_name("main").unwrap();
    let (main, mut options) = (module.add_function(name, &[], TypeId::VOID).unwrap(), *module.options());
    options.workgroup_size = Some([INVOCATIONS as u32, 1, 1]);
    module.set_entry_point(main, options);
    let builder = Builder::new(&mut module);
    let mut writer = Writer { builder, id: Value::literal(0), pools: Default::default(), results: Vec::new() };
    writer.builder.begin_function(main).unwrap();
    writer.fill_pools().unwrap();
    for &op in ops {
        for types in signatures(op) {
            for result in writer.results_of(op, &types) {
                let written = writer.write(op, result, &types);
                assert!(written.is_ok() || matches!(op, Op::Convert | Op::Bitcast), "{op:?}: {written:?}");
            }
        }
        assert!(writer.results.last().is_some_and(|result| result.0 == op), "{op:?} is not covered");
    }
    writer.builder.build(Op::Return, &[]).and_then(|_| writer.builder.end_function()).unwrap();
    let results = std::mem::take(&mut writer.results);
    drop(writer);

    let floats = FLOATS.map(f32::to_bits).into_iter().cycle().take(64);
    let pools = storage(floats.chain(INTEGERS.map(i32::cast_unsigned).into_iter().cycle().take(64)));
    let memories = [pools, storage(vec![0; 2 * INVOCATIONS * results.len()])];
    let ours = interpret(&module, &Limits::default(), [1; 3], &memories).unwrap();
    let Some(theirs) = lavapipe::run(&module, [1; 3], &memories) else { return Vec::new() };
    let double = |words: &[u32]| f64::from_bits(u64::from(words[0]) | u64::from(words[1]) << 32);
    let pairs = ours[1].chunks(2).map(double).zip(theirs[1].chunks(2).map(double)).enumerate();
    let mismatches = pairs.filter_map(|(at, (ours, theirs))| {
        let (op, label, is_float) = &results[at / INVOCATIONS];
        let allowed = if *is_float { tolerance(*op) * ours.abs().max(1.0) } else { 0.0 };
        // Outside its domain, a function may give anything.
        let agree = !ours.is_finite() || (ours - theirs).abs() <= allowed;
        (!agree).then(|| format!("{op:?} of {label}, invocation {}: {ours} here, {theirs} there", at % INVOCATIONS))
    });
    mismatches.collect()
}

#[test]
fn arithmetic_agrees_with_lavapipe() {
    let is_arithmetic = |op: &Op| {
        let takes_numbers = !["texture", "image", "pointer", "buffer"].iter().any(|word| op.takes().contains(word));
        let moves_parts = op.arguments().literals.min > 0 || matches!(op, Op::Construct | Op::Splat);
        let is_pure =
            (op.kind(), op.effect(), op.uniformity()) == (OpKind::Instruction, Effect::None, Uniformity::Operands);
        is_pure && takes_numbers && !moves_parts
    };
    let ops: Vec<_> = Op::all().filter(is_arithmetic).collect();
    assert!(ops.len() > 90);
    let mismatches: Vec<_> = ops.chunks(BATCH).flat_map(compare).collect();
    assert!(mismatches.is_empty(), "{}", mismatches.join("\n"));
}
