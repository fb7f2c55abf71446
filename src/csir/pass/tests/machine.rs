//! The plainest interpreter of the hardened form. It panics on whatever the form promises cannot happen.

use std::collections::HashMap;

use crate::csir::pass::outline::Outline;
use crate::csir::{GlobalId, InstId, Module, Op, Scalar, Space, TypeId, Value, eval};

/// A variable or a global, and an element of it.
type Address = (Value, u32);

/// Feeds `inputs` to the scalars of the locations in order, four to each, and gives the scalars of the outputs.
pub fn run(module: &mut Module, inputs: &[f64]) -> Vec<f64> {
    let outline = Outline::of(module).unwrap();
    let mut values: HashMap<Value, Value> = HashMap::new();
    let mut memory: HashMap<Address, Value> = HashMap::new();
    let (mut at, mut loops) = (0, Vec::new());
    while module.code.op(at) != Op::Return {
        let (id, inst) = (InstId(at as u32), module.code.insts[at]);
        let get = |value: &Value| values.get(value).copied().unwrap_or(*value);
        let operands: Vec<Value> = module.operands(id).iter().map(get).collect();
        let address = |module: &Module| match module.code.definition(operands[0]) {
            Some((Op::Access, [array, index])) => {
                let index = u32::try_from(module.integer_of(get(index)).unwrap()).unwrap();
                assert!(index < module.part_count(module.pointee(module.type_of(*array)).unwrap()));
                (*array, index)
            }
            _ => (operands[0], 0),
        };
        match inst.op {
            Op::If if module.words_of(operands[0]).unwrap() == [0] => at = outline.closer(at),
            Op::Else => at = outline.closer(at),
            Op::Loop => loops.push(at),
            Op::Continue => at = *loops.last().unwrap(),
            Op::ExitLoop => at = outline.end(loops.pop().unwrap()),
            Op::If | Op::ExitIf | Op::End | Op::Var | Op::Access => {}
            Op::Store => drop(memory.insert(address(module), operands[1])),
            Op::Load => {
                let address = address(module);
                let global = address.0.as_global().map(|global| read(module, global, address.1, inst.ty, inputs));
                values.insert(id.into(), global.unwrap_or_else(|| memory[&address]));
            }
            op => {
                assert_defined(module, op, inst.ty, &operands);
                values.insert(id.into(), eval::evaluate(module, op, inst.ty, &operands).unwrap().unwrap());
            }
        }
        at += 1;
    }
    let mut outputs: Vec<_> = module.globals().filter(|&id| module.global(id).space == Space::Output).collect();
    outputs.sort_by_key(|&id| module.global(id).location);
    outputs.into_iter().flat_map(|output| numbers(module, memory[&(output.into(), 0)])).collect()
}

fn read(module: &mut Module, id: GlobalId, element: u32, ty: TypeId, inputs: &[f64]) -> Value {
    let global = *module.global(id);
    match (global.space, global.initializer) {
        (_, Some(table)) => {
            eval::evaluate(module, Op::Extract, ty, &[table.into(), Value::literal(element)]).unwrap().unwrap()
        }
        (Space::Uniform, _) => {
            module.constant(ty, &[0, 1, 2, 3].map(|word| ((4 * element + word) as f32).to_bits())).unwrap()
        }
        _ => constant(module, ty, &inputs[4 * global.location.unwrap() as usize..]),
    }
}

fn assert_defined(module: &Module, op: Op, ty: TypeId, operands: &[Value]) {
    let pairs = || numbers(module, operands[0]).into_iter().zip(numbers(module, operands[1]));
    match op {
        Op::ShiftLeft | Op::ShiftRight => assert!(pairs().all(|(_, count)| (0.0..32.0).contains(&count))),
        Op::Divide | Op::Rem if ty.shape().unwrap().scalar.is_integer() => {
            assert!(pairs().all(|pair| pair.1 != 0.0 && pair != (i32::MIN.into(), -1.0)));
        }
        _ => {}
    }
}

/// The constant of type `ty` that has the first of `numbers`.
pub fn constant(module: &mut Module, ty: TypeId, numbers: &[f64]) -> Value {
    let shape = ty.shape().unwrap();
    let word = |&number: &f64| match shape.scalar {
        Scalar::Float => (number as f32).to_bits(),
        Scalar::Bool => (number > 0.0).into(),
        _ => number as i64 as u32,
    };
    module.constant(ty, &numbers[..shape.components() as usize].iter().map(word).collect::<Vec<_>>()).unwrap()
}

pub fn numbers(module: &Module, constant: Value) -> Vec<f64> {
    let number = |&word: &u32| match module.type_of(constant).shape().unwrap().scalar {
        Scalar::Float => f32::from_bits(word).into(),
        Scalar::Int => word.cast_signed().into(),
        _ => f64::from(word),
    };
    module.words_of(constant).unwrap().iter().map(number).collect()
}
