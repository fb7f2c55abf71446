//! The IR's defining examples, with their values.

use chrisgfx::csir::uniformity::{self, Kind, Need, Severity, Step};
use chrisgfx::csir::*;

use crate::files::valid;
use crate::{read, scratch};

type Outcome = Result<(), Box<dyn std::error::Error>>;

fn global(module: &mut Module, name: &str, space: Space, ty: TypeId, options: fn(&mut Global)) -> Result<Value, Error> {
    let mut global = Global::new(module.intern_name(name)?, space, ty);
    options(&mut global);
    module.add_global(global).map(Value::from)
}

fn members(module: &mut Module, members: &[(&str, TypeId)]) -> Vec<Member> {
    members.iter().map(|&(name, ty)| Member::new(module.intern_name(name).unwrap(), ty)).collect()
}

fn function(
    module: &mut Module,
    name: &str,
    parameters: &[(&str, TypeId)],
    result: TypeId,
) -> Result<FunctionId, Error> {
    let (name, parameters) = (module.intern_name(name)?, members(module, parameters));
    module.add_function(name, &parameters, result)
}

/// The text form on one line and in capitals, as Lisp prints it.
fn form(module: &Module) -> String {
    module.display().to_string().split_whitespace().collect::<Vec<_>>().join(" ").to_uppercase().replace("()", "NIL")
}

#[test]
fn the_doubling_shader_has_its_stage_and_size() {
    let module = read(&valid("doubling.csir"));
    assert_eq!((module.stage(), module.options().workgroup_size), (Stage::Compute, Some([64, 1, 1])));
}

#[test]
fn types_are_interned_and_laid_out() -> Outcome {
    let mut module = read("(:module :compute (:global texture :handle :usampler2d-ms-array))");
    let parts = members(&mut module, &[("position", TypeId::VEC3), ("color", TypeId::VEC3), ("radius", TypeId::FLOAT)]);
    let (light, floats) = (module.add_struct(Name::NONE, &parts)?, module.array_of(TypeId::FLOAT, 4)?);
    assert_eq!(module.array_of(TypeId::FLOAT, 4)?, floats);

    let (std140, std430) = (Layouts::new(&module, Packing::Std140)?, Layouts::new(&module, Packing::Std430)?);
    assert_eq!((std140.size(floats), std430.size(floats)), (64, 16));
    assert_eq!(std140.member_offsets(light), [0, 16, 28]);

    let pointer = module.pointer_to(Space::Storage, TypeId::FLOAT)?;
    assert_eq!(module.ty(pointer), Type::Pointer { space: Space::Storage, pointee: TypeId::FLOAT });
    let texture = TextureType { arrayed: true, multisampled: true, texel: Scalar::Uint, ..TextureType::SAMPLER_2D };
    assert_eq!(module.ty(module.global(module.globals().next().unwrap()).ty), Type::Texture(texture));
    Ok(())
}

#[test]
fn each_packing_places_matrices_arrays_and_doubles() -> Outcome {
    let module = read(
        "(:module :compute (:struct inner (a :float))
           (:struct outer (a :float) (b :mat2) (c (:array :mat2x3 2) :row-major t) (d inner) (e :bool) (f :dvec3)))",
    );
    let outer = module.types().last().unwrap();
    let turned = module.members(outer)[2];
    let expected = [
        (Packing::Std140, [0, 16, 48, 144, 160, 192], (224, 32), (48, 16)),
        (Packing::Std430, [0, 8, 24, 72, 76, 96], (128, 32), (24, 8)),
        (Packing::Slots, [0, 16, 48, 112, 128, 144], (176, 16), (32, 16)),
    ];
    for (packing, offsets, extent, strides) in expected {
        let layouts = Layouts::new(&module, packing)?;
        assert_eq!(layouts.member_offsets(outer), offsets);
        assert_eq!((layouts.size(outer), layouts.alignment(outer)), extent);
        assert_eq!((layouts.array_stride(turned), layouts.matrix_stride(turned)), strides);
    }
    Ok(())
}

#[test]
fn the_table_describes_operations() {
    assert_eq!(Op::all().count(), 169);
    assert_eq!(
        [Op::Add, Op::ExitIf, Op::Loop].map(Op::kind),
        [OpKind::Instruction, OpKind::Terminator, OpKind::Construct]
    );
    let Arguments { leading, operands, literals, .. } = Op::Construct.arguments();
    assert_eq!((leading, operands.min, operands.max, literals.min, literals.max), (Leading::Type, 1, None, 0, Some(0)));
    assert_eq!(Op::Store.effect(), Effect::Write);
    assert!(Op::Discard.stages().iter().eq([Stage::Fragment]));
    assert_eq!(Op::Dfdx.uniformity(), Uniformity::Collective);
    assert!(Op::all().all(|op| Op::from_name(op.name()) == Some(op)));
}

#[test]
fn a_fragment_shader_is_built() -> Outcome {
    let mut module = Module::new(scratch(), Stage::Fragment);
    let color = global(&mut module, "color", Space::Input, TypeId::VEC3, |global| global.location = Some(0))?;
    let target = global(&mut module, "target", Space::Output, TypeId::VEC4, |global| global.location = Some(0))?;
    let main = function(&mut module, "main", &[], TypeId::VOID)?;
    let mut builder = Builder::new(&mut module);
    builder.begin_function(main)?;
    let parts = [builder.build(Op::Load, &[color])?, builder.float(1.0)?];
    let rgba = builder.build_typed(Op::Construct, TypeId::VEC4, &parts)?;
    builder.build(Op::Store, &[target, rgba])?;
    builder.build(Op::Return, &[])?;
    builder.end_function()?;
    builder.set_entry_point(main, StageOptions::default());
    verify(&builder)?;
    assert_eq!(
        form(&builder),
        "(:MODULE :FRAGMENT (:GLOBAL COLOR :INPUT :VEC3 :LOCATION 0) (:GLOBAL TARGET :OUTPUT :VEC4 :LOCATION 0) \
         (:FUNCTION MAIN NIL :VOID (%1 (:LOAD COLOR)) (%2 (:CONSTRUCT :VEC4 %1 (:FLOAT 1.0))) (:STORE TARGET %2) \
         (:RETURN)) (:ENTRY-POINT MAIN))"
    );
    Ok(())
}

#[test]
fn a_function_with_a_construct_is_built_and_called() -> Outcome {
    let mut module = read(
        "(:module :compute (:struct numbers (values (:array :float)))
           (:global data :storage numbers :group 0 :binding 0)
           (:global id :input :uvec3 :built-in :global-invocation-id))",
    );
    let [data, id] = [0, 1].map(|index| module.globals().nth(index).unwrap().into());
    let sign = function(&mut module, "sign-of", &[("x", TypeId::FLOAT)], TypeId::FLOAT)?;
    let main = function(&mut module, "main", &[], TypeId::VOID)?;
    let (zero, minus, plus, first) = (module.float(0.0)?, module.float(-1.0)?, module.float(1.0)?, module.int(0)?);
    let mut builder = Builder::new(&mut module);

    builder.begin_function(sign)?;
    let is_negative = builder.build(Op::Less, &[builder.parameter(0), zero])?;
    let choice = builder.begin_if(is_negative, TypeId::FLOAT)?;
    builder.build(Op::ExitIf, &[minus])?;
    builder.begin_else()?;
    builder.build(Op::ExitIf, &[plus])?;
    builder.end()?;
    builder.build(Op::Return, &[choice])?;
    builder.end_function()?;

    builder.begin_function(main)?;
    let invocation = builder.build(Op::Load, &[id])?;
    let index = builder.build(Op::Extract, &[invocation, Value::literal(0)])?;
    let element = builder.build(Op::Access, &[data, first, index])?;
    let old = builder.build(Op::Load, &[element])?;
    let new = builder.build(Op::Call, &[sign.into(), old])?;
    builder.build(Op::Store, &[element, new])?;
    builder.build(Op::Return, &[])?;
    builder.end_function()?;
    let mut options = StageOptions::default();
    options.workgroup_size = Some([64, 1, 1]);
    builder.set_entry_point(main, options);

    verify(&builder)?;
    assert_eq!(builder.pointer_root(element), data);
    let expected = "(:MODULE :COMPUTE (:STRUCT NUMBERS (VALUES (:ARRAY :FLOAT))) \
        (:GLOBAL DATA :STORAGE NUMBERS :GROUP 0 :BINDING 0) (:GLOBAL ID :INPUT :UVEC3 :BUILT-IN :GLOBAL-INVOCATION-ID) \
        (:FUNCTION SIGN-OF ((X :FLOAT)) :FLOAT (%1 (:LESS X (:FLOAT 0.0))) \
        (%2 (:IF %1 :FLOAT (:THEN (:EXIT-IF (:FLOAT -1.0))) (:ELSE (:EXIT-IF (:FLOAT 1.0))))) (:RETURN %2)) \
        (:FUNCTION MAIN NIL :VOID (%1 (:LOAD ID)) (%2 (:EXTRACT %1 0)) (%3 (:ACCESS DATA (:INT 0) %2)) (%4 (:LOAD %3)) \
        (%5 (:CALL SIGN-OF %4)) (:STORE %3 %5) (:RETURN)) (:ENTRY-POINT MAIN :WORKGROUP-SIZE (64 1 1)))";
    assert_eq!([form(&builder), form(&read(expected))], [expected; 2]);
    Ok(())
}

#[test]
fn a_derivative_under_a_branch_on_an_input_fails() -> Outcome {
    let module = read(
        "(:module :fragment
           (:global uv :input :vec2 :location 0)
           (:global target :output :vec4 :location 0)
           (:function main () :void
             (%1 (:load uv))
             (%2 (:extract %1 0))
             (%3 (:greater %2 (:float 0.5)))
             (%4 (:if %3 :vec2 (:then (%5 (:fwidth %1)) (:exit-if %5)) (:else (:exit-if (:vec2 0.0 0.0)))))
             (%6 (:construct :vec4 %4 (:float 0.0) (:float 1.0)))
             (:store target %6)
             (:return))
           (:entry-point main))",
    );
    verify(&module)?;
    let failures = uniformity::failures(&module, &|_| Severity::default())?;
    let failure = failures.iter().next().unwrap();
    assert_eq!(
        (failure.severity(), failure.need(), failure.kind()),
        (Severity::Error, Need::ControlFlow, Kind::ControlFlow)
    );
    assert!(failure.origin()?.map(|id| module.inst(id).op).eq([Op::Fwidth]));
    let at = |op| module.body(module.entry_point().unwrap()).find(|&id| module.inst(id).op == op).unwrap();
    let values = [Op::Greater, Op::Extract, Op::Load].map(|op| Step::Value(at(op)));
    assert!(failure.path().eq([Step::Branch(at(Op::If))].into_iter().chain(values)));
    Ok(())
}
