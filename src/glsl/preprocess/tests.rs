use super::*;
use crate::glsl::language::Availability;
use crate::glsl::{Diagnostic, Source};

/// The lexemes with a space between each two, or the first error.
fn expand(text: &str) -> Result<String, String> {
    let scratch = Scratch::leaked();
    let mut tree = Tree { nodes: List::new(scratch), symbols: Symbols::new(scratch), invariant_all: None };
    let mut messages = Vec::new();
    let mut report = |diagnostic: &Diagnostic| messages.push(diagnostic.message.to_string());
    let source = Source { name: "", text: text.as_bytes() };
    let mut log = Log::new(source.into(), crate::glsl::Profile::Glsl, 8, &mut report);
    log.set_version(Availability::GLSL.version_numbered(110).unwrap());
    let lexemes = preprocess(source.text, &mut tree, &Limits::GENERAL, &mut log).map_err(|_| messages.remove(0))?;
    Ok(lexemes.iter().map(|lexeme| lexeme.kind.spelling(&tree.symbols)).collect::<Vec<_>>().join(" ").trim().into())
}

#[track_caller]
fn gives(text: &str, expected: &str) {
    assert_eq!(expand(text).as_deref(), Ok(expected));
}

#[track_caller]
fn fails(text: &str, expected: &str) {
    let message = expand(text).unwrap_err();
    assert!(message.contains(expected), "{message}");
}

#[test]
fn the_longest_lexeme_wins() {
    gives("a+++b<<=1.e-3f.x 0x1e+2", "a ++ + b <<= 1.e-3f . x 0x1e + 2");
    gives("lo\\\r\nng /\\\n* gone *\\\n/ +\\\n=", "long +=");
}

#[test]
fn arguments_expand_before_the_body_and_the_result_is_read_again() {
    gives("#define F(x) (x)\n#define G F\nF(F(1)) G(2) F + F\n(3)", "( ( 1 ) ) ( 2 ) F + ( 3 )");
    gives("#define PAIR 1, 2\n#define ADD(a, b) a + b\n#define APPLY(x) ADD(x)\nAPPLY(PAIR)", "1 + 2");
    gives("#define NONE() 1\n#define ONE(x) [x]\nNONE() ONE() ONE((,))", "1 [ ] [ ( , ) ]");
}

#[test]
fn a_macro_does_not_expand_inside_itself() {
    gives("#define A A B\n#define B A\n#define F(x) x\nF(F(A))", "A A");
    gives("#define F(x) x * G\n#define G(x) F(x)\nF(2)(9)", "2 * 9 * G");
}

#[test]
fn pasting_joins_arguments_as_written() {
    gives("#define J(a, b) a ## b\n#define N 4\n#define K(a, b) J(a, b)\nJ(vec, N) K(vec, N)", "vecN vec4");
    gives("#define J(a, b, c) x a##b##c\nJ(, , ) J(, y, ) J(p q, , r s) J(<, <, =)", "x x y x p qr s x <<=");
    fails("#define J(a, b) a ## b\nJ(+, x)", "pasting '+' and 'x'");
}

#[test]
fn conditions_have_precedence_and_short_circuits() {
    for condition in
        ["1 + 2 * 3 == 7", "8 - 4 - 2 == 2", "-(1 << 2) < ~2", "1 || 1 / 0", "!UNKNOWN", "defined __LINE__"]
    {
        gives(&format!("#if {condition}\nyes\n#else\nno\n#endif"), "yes");
    }
    fails("#if 1 % 0\n#endif", "division by zero");
    fails("#version 100\n#if UNKNOWN\n#endif", "'UNKNOWN' is not a macro");
}

#[test]
fn skipped_text_only_has_to_nest() {
    gives("#if 0\n#if $ é\n#nonsense\n#else x\n#endif\ndon't /*\n#endif */\n#elif 1\nyes\n#elif 1 / 0\n#endif", "yes");
    fails("#ifdef A", "unterminated #if");
}

#[test]
fn line_numbers_follow_the_version() {
    gives("#line 10 2\n__LINE__ __FILE__", "11 2");
    gives("#version 330\n#line 10\n__LINE__ __VERSION__", "10 330");
}

#[test]
fn what_is_unsupported_is_named() {
    fails("#extension GL_ARB_gpu_shader5 : require", "the extension GL_ARB_gpu_shader5 is not supported");
    fails("#version 450", "version 450 is not supported");
    fails("#include <x>", "unsupported preprocessor directive 'include'");
    fails("#define\u{a0}A", "a character outside ASCII");
    fails("#error stop \x1b here", "#error stop ? here");
}

#[test]
fn blow_ups_meet_a_limit() {
    let doubling = |seed: &str| {
        (1..40).fold(format!("#define M0 {seed}\n"), |text, n| text + &format!("#define M{n} M{0} M{0}\n", n - 1))
    };
    fails(&(doubling("x") + "M39"), "the tokens limit");
    fails(&(doubling("") + "M39"), "the macro_work limit");
    let nested = |depth| format!("{}x{}", "F(".repeat(depth), ")".repeat(depth));
    fails(&format!("#define J(a) a##a\n#define F(a) J(a)\n{}", nested(40)), "the macro_work limit");
    gives(&format!("#define F(a) a\n{}", nested(64)), "x");
    fails(&format!("#define F(a) a\n{}", nested(65)), "the nesting limit");
    fails(&"#if 1\n".repeat(65), "the nesting limit");
}
