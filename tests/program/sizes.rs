//! What counts against a limit, and that `check` counts as a link does.

use chrisgfx::csir::Stage;
use chrisgfx::glsl::Profile;

use crate::color_of;
use crate::drawing::*;

/// Why the fragment shader of this `code` does not link. `check` must say the same.
fn refusal(code: &str) -> Option<String> {
    let (compiler, source) = (compiler(Profile::Glsl), format!("#version 330\nuniform float u; out vec4 c; {code}"));
    let linked = link_with(&compiler, PLAIN_VERTEX, &source).err().map(|error| error.to_string());
    let checked = compiler.check(&compiler.compile(Stage::Fragment, "f", &source).unwrap());
    assert_eq!(checked.err().map(|error| error.to_string()), linked);
    linked
}

#[test]
fn arms_that_constants_rule_out_do_not_count() {
    let work = "x = sin(x) * 3.0 + cos(x * x);".repeat(8);
    let chain: String = (0..64).map(|n| format!("if (n == {n}) {{ {work} }}")).collect();
    let returns: String = (0..64).map(|n| format!("if (n + 1 == {n}) {{ {work} return x; }}")).collect();
    let cases: String = (0..64).map(|n| format!("case {n}: {work} break;")).collect();
    for body in [chain, returns, format!("switch (n) {{ {cases} }}")] {
        let shader = |argument: &str| {
            let calls: String = (0..40).map(|n| format!("c.x += f(u, {argument}{n});")).collect();
            format!("float f(float x, int n) {{ {body} return x; }} void main() {{ {calls} }}")
        };
        assert_eq!(refusal(&shader("")), None);
        assert!(refusal(&shader("int(u) + ")).unwrap().contains("the instructions limit"));
    }
}

#[test]
fn a_loop_that_is_sure_to_be_too_long_is_refused() {
    let is_refused = |body: &str| {
        let refusal = refusal(&format!("void main() {{ {body} }}"));
        refusal.inspect(|refusal| assert!(refusal.contains("the loop_rounds limit"), "{refusal}")).is_some()
    };
    assert!(!is_refused("for (int i = 0; i < 65536; i++) c.x += u;"));
    assert!(is_refused("for (int i = 0; i < 65537; i++) c.x += u;"));
    assert!(is_refused("for (int y = 0; y < 300; y++) for (int x = 0; x < 300; x++) c.x += u;"));
    // These may end in time.
    assert!(!is_refused("for (int i = 0; i < 100000; i++) { c.x += u; if (c.x > 1.0) break; }"));
    assert!(!is_refused("for (int i = 0; i < 100000; i++) { c.x += u; if (c.x > 1.0) discard; }"));
    assert!(!is_refused("if (u > 0.0) for (int i = 0; i < 100000; i++) c.x += u;"));
}

#[test]
fn check_refuses_an_incomplete_stage() {
    assert!(refusal("").unwrap().contains("missing main"));
    assert!(refusal("void f(); void main() { f(); }").unwrap().contains("no body"));
    assert!(refusal("uniform vec4 a[4000], b[4000]; void main() {}").unwrap().contains("uniform_slots"));
}

#[test]
fn varyings_share_slots_when_they_must() {
    let declarations = |direction: &str, floats| {
        ["float f[FLOATS]", "vec3 v[10]", "mat2 m[4]", "ivec2 i[5]", "float g[2]"]
            .iter()
            .zip(["", "", "", "flat", "flat"])
            .map(|(variable, interpolation)| format!("{interpolation} {direction} {variable};"))
            .fold(format!("#version 330\n#define FLOATS {floats}\n"), |text, line| text + &line)
    };
    let each = |operator: &str| {
        format!(
            "for (int n = 0; n < FLOATS; n++) ok = ok && near(float(f[n] {operator} float(n)));
            for (int n = 0; n < 10; n++) ok = ok && near(length(v[n] {operator} vec3(n, 2 * n, -n)));
            for (int n = 0; n < 4; n++) ok = ok && near(length(vec4(m[n] {operator} mat2(n, 1, 2, 3 * n))));
            for (int n = 0; n < 5; n++) ok = ok && near(length(vec2(i[n] {operator} ivec2(-n, 100 + n))));
            for (int n = 0; n < 2; n++) ok = ok && near(g[n] {operator} (0.5 + float(n)));"
        )
    };
    let linked = |floats| {
        let vertex = PLAIN_VERTEX.replacen("#version 330", &declarations("out", floats), 1).replacen(
            "void main",
            "void place",
            1,
        );
        let vertex = format!(
            "{vertex} bool near(float x) {{ return true; }} void main() {{ place(); bool ok = true; {} }}",
            each("=")
        );
        let fragment = format!(
            "{} out vec4 c; bool near(float x) {{ return abs(x) < 0.001; }}
            void main() {{ bool ok = true; {} c = vec4(!ok, ok, 0, 1); }}",
            declarations("in", floats),
            each("-")
        );
        link_with(&compiler(Profile::Glsl), &vertex, &fragment)
    };
    // Exactly the 128 scalars of 32 slots.
    assert_eq!(color_of(&linked(70).unwrap()), GREEN);
    assert!(linked(71).unwrap_err().log().contains("the varyings limit of 32"));
}
