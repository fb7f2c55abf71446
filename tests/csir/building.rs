//! What the builder folds, adds and leaves out.

use chrisgfx::csir::{Builder, Error, Module, Op, TypeId, verify};

use crate::files::valid;
use crate::read;

/// The constant that an instruction folds to.
fn folded(instruction: &str) -> Option<String> {
    let source = format!(
        "(:module :vertex (:struct pair (a :int) (b :int)) (:struct mixed (a :double) (b (:array :ivec2 2)))
           (:function f () :void (x {instruction}) (:return x)))"
    );
    let text = read(&source).display().to_string();
    let returned = text.split_once("(:return ")?.1.strip_suffix(")))\n")?;
    (returned != "x").then(|| returned.to_owned())
}

#[test]
fn what_is_exactly_defined_is_folded() {
    let cases = [
        ("(:add (:int 2) (:int 3))", "(:int 5)"),
        ("(:multiply (:uvec2 65536 3) (:uvec2 65537 4294967295))", "(:uvec2 65536 4294967293)"),
        ("(:negate (:int -2147483648))", "(:int -2147483648)"),
        ("(:divide (:ivec2 -7 7) (:ivec2 2 -2))", "(:ivec2 -3 -3)"),
        ("(:mod (:ivec3 -7 7 6) (:ivec3 3 -3 -3))", "(:ivec3 2 -2 0)"),
        ("(:rem (:ivec2 -7 7) (:ivec2 3 -3))", "(:ivec2 -1 1)"),
        ("(:shift-right (:int -8) (:int 1))", "(:int -4)"),
        ("(:shift-right (:uint #x80000000) (:uint 31))", "(:uint 1)"),
        ("(:find-msb (:ivec4 0 -1 -2 256))", "(:ivec4 -1 -1 0 8)"),
        ("(:find-lsb (:uvec2 0 12))", "(:uvec2 4294967295 2)"),
        ("(:less (:uvec2 4294967295 0) (:uvec2 1 1))", "(:bvec2 nil t)"),
        ("(:any (:bvec2 nil t))", "(:bool t)"),
        ("(:multiply-extended pair (:int -2) (:int 3))", "(pair -6 -1)"),
        ("(:add-carry pair (:int -1) (:int 2))", "(pair 1 1)"),
        ("(:convert :int (:float -2.75))", "(:int -2)"),
        ("(:convert :uint (:int -1))", "(:uint 4294967295)"),
        ("(:convert :float (:int 16777216))", "(:float 16777216.0)"),
        ("(:convert :float (:double 0.5d0))", "(:float 0.5)"),
        ("(:bitcast :uvec2 (:double 1.0))", "(:uvec2 0 1072693248)"),
        ("(:construct :vec3 (:vec2 1 2) (:float 3))", "(:vec3 1.0 2.0 3.0)"),
        ("(:splat :dvec2 (:double 2))", "(:dvec2 2.0 2.0)"),
        ("(:swizzle (:dvec2 1 2) 1 1 0)", "(:dvec3 2.0 2.0 1.0)"),
        ("(:extract (mixed 1 ((2 3) (4 5))) 1 1)", "(:ivec2 4 5)"),
        ("(:insert (mixed 1 ((2 3) (4 5))) (:int 9) 1 0 1)", "(mixed 1.0 ((2 9) (4 5)))"),
        ("(:insert-dynamic (:vec2 1 2) (:float 7) (:uint 1))", "(:vec2 1.0 7.0)"),
        ("(:select (:bvec2 t nil) (:vec2 1 2) (:vec2 3 4))", "(:vec2 1.0 4.0)"),
    ];
    for (instruction, constant) in cases {
        assert_eq!(folded(instruction).as_deref(), Some(constant), "{instruction}");
    }
}

#[test]
fn what_differs_between_gpus_is_not() {
    let cases = [
        "(:add (:float 2.0) (:float 3.0))",
        "(:less (:float 2.0) (:float 3.0))",
        "(:unpack-unorm-4x8 (:uint 1))",
        "(:divide (:ivec2 1 1) (:ivec2 1 0))",
        "(:divide (:int -2147483648) (:int -1))",
        "(:shift-left (:uint 1) (:uint 32))",
        "(:clamp (:int 0) (:int 2) (:int 1))",
        "(:convert :float (:int 16777217))",
        "(:convert :float (:double 0.1))",
        "(:convert :uint (:float -1.0))",
        "(:convert :int (:float 2147483648.0))",
        "(:extract-dynamic (:vec2 1 2) (:int 2))",
    ];
    for instruction in cases {
        assert_eq!(folded(instruction), None, "{instruction}");
    }
}

/// The statements that `build` gives a `main`, which must verify.
fn body(build: fn(&mut Builder) -> Result<(), Error>) -> String {
    let mut module = read("(:module :vertex (:function main () :void) (:entry-point main))");
    let main = module.entry_point().unwrap();
    let mut builder = Builder::new(&mut module);
    builder.begin_function(main).and_then(|()| build(&mut builder)).unwrap();
    builder.build(Op::Return, &[]).and_then(|_| builder.end_function()).unwrap();
    verify(&builder).unwrap();
    let text = builder.display().to_string();
    let lines: Vec<_> = text.lines().map(str::trim).collect();
    lines[2..lines.len() - 1].join(" ")
}

#[test]
fn code_after_a_terminator_is_typed_but_in_no_block() {
    let text = body(|builder| {
        builder.begin_loop(TypeId::VOID)?;
        builder.end()?;
        assert!(builder.is_terminated());
        let variable = builder.build_typed(Op::Var, TypeId::BOOL, &[])?;
        let condition = builder.build(Op::Load, &[variable])?;
        assert!(matches!(builder.build(Op::Negate, &[condition]), Err(Error::IllTyped(_))));
        builder.begin_if(condition, TypeId::VOID)?;
        builder.end()
    });
    assert_eq!(text, "(:loop (:body (:continue)) (:continuing (:next-iteration))) (:unreachable))");
}

#[test]
fn only_arithmetic_on_floats_is_exact() {
    let text = body(|builder| {
        let one = builder.float(1.0)?;
        builder.set_exact(true);
        let sum = builder.build(Op::Add, &[one, one])?;
        builder.build_typed(Op::Convert, TypeId::INT, &[sum])?;
        builder.build(Op::Sin, &[sum]).map(drop)
    });
    assert_eq!(
        text,
        "(%1 (:add (:float 1.0) (:float 1.0)) :exact t) (%2 (:convert :int %1)) (%3 (:sin %1)) (:return))"
    );
}

#[test]
fn a_call_out_of_turn_is_refused_and_changes_nothing() {
    let text = body(|builder| {
        let (main, yes) = (builder.entry_point().unwrap(), builder.bool(true)?);
        assert!(builder.end().is_err() && builder.begin_else().is_err() && builder.begin_function(main).is_err());
        builder.begin_if(yes, TypeId::VOID)?;
        assert!(builder.begin_continuing().is_err() && builder.end_function().is_err());
        assert!(builder.build(Op::End, &[]).is_err());
        builder.end()
    });
    assert_eq!(text, "(:if (:bool t) (:then (:exit-if)) (:else (:exit-if))) (:return))");
}

#[test]
fn exits_know_their_constructs() {
    let module: Module = read(&valid("control-flow.csir"));
    let function = module.functions().nth(2).unwrap();
    let all = |op| module.body(function).filter(|&id| module.inst(id).op == op).collect::<Vec<_>>();
    let (loops, ifs) = (all(Op::Loop), all(Op::If));
    assert!(loops.iter().chain(&ifs).map(|&id| module.completes(id)).eq([true, false, false, true]));
    let targets = |op| all(op).into_iter().map(|id| module.terminator_target(id));
    assert!(targets(Op::Continue).eq([Some(loops[0]), Some(loops[1])]));
    assert!(targets(Op::BreakIf).chain(targets(Op::ExitIf)).eq([Some(loops[0]), Some(ifs[1])]));
    assert_eq!(module.function_of(ifs[1]), Some(function));
}
