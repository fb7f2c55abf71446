//! GLSL through the whole translation, on lanes that diverge, against the same computation in Rust.

use super::*;
use crate::csir::pass::{Hardening, harden};
use crate::csir::{Error, Module, Space, Stage, place};
use crate::mem::Boxed;
use crate::platform::Host;
use crate::soft::budget::Budget;
use crate::{Limits, ScratchBlock, glsl};

fn translate(text: &str, optimize: bool, limits: &Limits, variant: &Variant) -> Result<Boxed<Shader>, Error> {
    let mut block = ScratchBlock::new(Host::shared(), limits.scratch_bytes())?;
    let scratch = block.lend();
    let mut module = Module::new(&scratch, Stage::Fragment);
    let source = glsl::Source { name: "test", text: text.as_bytes() };
    glsl::compile(&mut module, source, &glsl::Options::default(), &mut |message| eprintln!("{message}")).unwrap();
    for space in [Space::Input, Space::Output, Space::Uniform, Space::Handle] {
        place(&mut module, space, limits)?;
    }
    let hardened = harden(module, &Limits::GENERAL, Hardening { optimize, live_outputs: u32::MAX })?;
    Shader::new(Host::shared(), &hardened, limits, variant)
}

/// A shader that has the lane's number in `x` and `n`, and gives `r`. Element i of `u` is (i, 10 i, 100 i, 1000 i).
fn source(body: &str) -> String {
    format!(
        "#version 330\nin float x; uniform vec4 u[8]; out float r; void main() {{ int n = int(x); r = 0.0; {body} }}"
    )
}

fn shader(body: &str) -> Boxed<Shader> {
    translate(&source(body), true, &Limits::GENERAL, &Variant::WHOLE).unwrap()
}

/// The shader for the interpreter at each level, and as machine code at those that have any.
fn at_each_level(body: &str, optimize: bool) -> Vec<(Level, Boxed<Shader>)> {
    let jit = Level::all().into_iter().filter_map(|level| Some((level, Some(Encoding::of(level)?))));
    let translated = |(level, encoding): (_, Option<_>)| {
        let shader = translate(&source(body), optimize, &Limits::GENERAL, &Variant { encoding, ..Variant::WHOLE });
        assert_eq!(shader.as_ref().unwrap().body.jit.is_some(), encoding.is_some());
        (level, shader.unwrap())
    };
    Level::all().map(|level| (level, None)).into_iter().chain(jit).map(translated).collect()
}

fn budget(frame_work: u32) -> Budget {
    Budget::new(Host::shared(), &Limits { frame_work, ..Limits::GENERAL })
}

fn run(shader: &Shader, level: Level, active: u64, budget: &Budget) -> ([f32; LANES], u64) {
    let mut workspace = Workspace::new(Host::shared());
    workspace.reserve(shader).unwrap();
    workspace.rows.iter_mut().for_each(|row| row.lanes_mut().fill(0xdead_beef));
    let uniforms: [Slot; 8] = core::array::from_fn(|at| [1, 10, 100, 1000].map(|unit| ((unit * at) as f32).to_bits()));
    let mut prepared = vec![0; shader.prepared_words()];
    shader.prepare(level, &mut workspace, &uniforms, Blocks::NONE, &mut prepared);
    for io in shader.inputs() {
        *workspace.rows[io.row as usize].lanes_mut() = core::array::from_fn(|lane| (lane as f32).to_bits());
    }
    let discarded = level.dispatch(Batch {
        shader,
        workspace: &mut workspace,
        resources: &Resources { prepared: &prepared, blocks: Blocks::NONE, textures: Textures::NONE },
        active,
        meter: &mut Meter::new(budget),
    });
    let row = shader.outputs().first().map_or(0, |io| io.row as usize);
    (workspace.rows[row].lanes().map(f32::from_bits), discarded)
}

#[track_caller]
fn check(body: &str, expected: impl Fn(i32) -> i32) {
    for optimize in [false, true] {
        for (level, shader) in at_each_level(body, optimize) {
            let expected: [f32; LANES] = core::array::from_fn(|lane| expected(lane as i32) as f32);
            let (results, jit) = (run(&shader, level, u64::MAX, &budget(u32::MAX)).0, shader.body.jit.is_some());
            assert_eq!(results, expected, "{level:?}, optimised: {optimize}, jit: {jit}");
        }
    }
}

#[test]
fn floats_round_as_they_should() {
    check("r = floor(x / 41.0) + 10.0 * mod(x, 7.0) + 100.0 * ceil(x / 7.0);", |n| {
        n / 41 + 10 * (n % 7) + 100 * ((n + 6) / 7)
    });
    check("r = trunc((x - 30.0) / 4.0) * sign(20.0 - x) - abs(x - 9.0);", |n| {
        (n - 30) / 4 * (20 - n).signum() - (n - 9).abs()
    });
    check("r = pow(x - 5.0, 3.0) + clamp(-x * u[2].x, -50.0, -u[1].y);", |n| (n - 5).pow(3) + (-2 * n).clamp(-50, -10));
    check("r = dFdx(x * x) + 1000.0 * dFdy(x);", |n| 2 * (n & !1) + 1 + 2000);
}

#[test]
fn extremes_ignore_a_nan_on_either_side() {
    let nan = "float nan = (x - x) / (x - x), word = u[0].x / u[0].y;";
    check(&format!("{nan} r = max(x, nan) + min(nan, x) + max(word, x) + min(nan, 3.0);"), |n| 3 * n + 3);
}

#[test]
fn integers_wrap_divide_and_shift() {
    check("r = float((n - 30) / 4 + (n - 30) / 7 * 100 + 1000 % (n + 1));", |n| {
        (n - 30) / 4 + (n - 30) / 7 * 100 + 1000 % (n + 1)
    });
    check("r = float((-n << (n & 3)) >> 1) + float(0x80000000u >> uint(n / 4 + 12));", |n| {
        (-n << (n & 3) >> 1) + (1 << (19 - n / 4))
    });
    check("uint big = uint(x * 67108864.0); r = float(max(big, 0x90000000u)) / 67108864.0 + float(big < 5u);", |n| {
        n.max(36) + i32::from(n == 0)
    });
}

#[test]
fn the_halves_of_a_batch_reach_calls_apart_and_together() {
    let body = "r = u[n & 7].x;
        for (int i = 0; i < (n < 32 ? 2 : 5); i++) r += u[(n + i) & 7].y;
        if (n < 32) { for (int i = 0; i < n; i++) r += u[i & 7].z; }
        r += u[n / 8].w;";
    check(body, |n| {
        let first: i32 = (0..if n < 32 { 2 } else { 5 }).map(|i| 10 * ((n + i) & 7)).sum();
        let second: i32 = (0..if n < 32 { n } else { 0 }).map(|i| 100 * (i & 7)).sum();
        (n & 7) + first + second + 1000 * (n / 8)
    });
}

#[test]
fn lanes_take_their_own_branches() {
    let body = "if (n % 3 == 0) { r = x; if (n > 30) r = floor(exp2(x - 60.0)); }
        else if (n < 9) r = -1.0; else r = u[n & 7].y;";
    check(body, |n| match n {
        _ if n % 3 == 0 && n > 30 => 8 >> (63 - n).min(9),
        _ if n % 3 == 0 => n,
        ..9 => -1,
        _ => 10 * (n & 7),
    });
    check("switch (n) { case 1: r = 5.0; case 2: r += 1.0; break; case 40: return; default: r = x; } r *= 2.0;", |n| {
        match n {
            1 => 12,
            2 => 2,
            40 => 0,
            _ => 2 * n,
        }
    });
}

#[test]
fn lanes_leave_loops_in_their_own_time() {
    check("for (n++; n != 1; r++) n = n % 2 == 0 ? n / 2 : 3 * n + 1;", |n| {
        let steps = core::iter::successors(Some(n + 1), |&n| Some(if n % 2 == 0 { n / 2 } else { 3 * n + 1 }));
        steps.take_while(|&n| n != 1).count() as i32
    });
    check("float a = 0.0, b = 1.0; for (int i = 0; i < n % 20; i++) { float t = a; a = b; b += t; } r = a;", |n| {
        (0..n % 20).fold((0, 1), |(a, b), _| (b, a + b)).0
    });
    let nested = "for (int i = 0; i < n % 7; i++) { if (i == 2) continue;
        int j = i; for (; j < 9; j++) { if (i * j > n / 3) break; r += float(j); } r += float(100 * j); }";
    check(nested, |n| {
        let round = |i| {
            let end = (i..9).find(|j| i * j > n / 3).unwrap_or(9);
            (i..end).sum::<i32>() + 100 * end
        };
        (0..n % 7).filter(|&i| i != 2).map(round).sum()
    });
}

#[test]
fn arrays_take_an_index_from_each_lane() {
    let body = "const ivec2 table[3] = ivec2[](ivec2(1, 2), ivec2(3, 4), ivec2(5, 6));
        int a[5] = int[](0, 1, 2, 3, 4); int before = a[2]; if (n > 9) a[n % 5] = table[n % 3].y * 10;
        r = float(before + a[2] + 100 * a[n / 13]) + u[int(u[3].x)].w;";
    check(body, |n| {
        let mut a = [0, 1, 2, 3, 4];
        if n > 9 {
            a[n as usize % 5] = 20 * (n % 3 + 1);
        }
        2 + a[2] + 100 * a[n as usize / 13] + 3000
    });
}

#[test]
fn a_derivative_in_a_branch_shows_nothing_that_an_earlier_shader_left() {
    let shader = shader("if (n % 2 == 0) { float v; do v = sin(x + r++); while (r < 3.0 * v); r = dFdx(v); }");
    assert!(run(&shader, Level::Portable, u64::MAX, &budget(u32::MAX)).0.iter().all(|result| result.abs() <= 2.0));
}

#[test]
fn a_variant_for_discards_computes_nothing_else() {
    let body = source("r = sin(x); if (n % 2 == 1) discard; for (int i = 0; i < n; i++) r = cos(r);");
    let variant = Variant { locations: [0; 32], ..Variant::WHOLE };
    let shader = translate(&body, true, &Limits::GENERAL, &variant).unwrap();
    assert!(shader.outputs().is_empty() && shader.body.calls.is_empty());
    for level in Level::all() {
        assert_eq!(run(&shader, level, !0xf, &budget(u32::MAX)).1, 0xaaaa_aaaa_aaaa_aaa0);
    }
}

#[test]
fn uniform_work_is_hoisted_and_a_chain_stays_in_registers() {
    let shader = shader("r = clamp(x * sin(u[1].x) + length(u[2]), 0.0, 1.0);");
    assert!(shader.body.calls.is_empty());
    let steps = shader.body.bytecode.payloads().map(|action| forms::Form::of(action.opcode.into()).steps.len());
    assert_eq!(steps.sum::<usize>(), 3);
    assert!(shader.body.bytecode.payloads().len() < 3);
}

#[test]
fn loops_cost_what_active_lanes_need_and_stop_at_the_budget() {
    let loops = ["while (r < x * 200.0) r++;", "while (r < x * 200.0) r += 1.0 + u[n & int(r)].x * 1e-9;"];
    for (level, shader) in loops.into_iter().flat_map(|body| at_each_level(body, true)) {
        let work = |active, frame_work| {
            let budget = budget(frame_work);
            run(&shader, level, active, &budget);
            budget.spent()
        };
        assert!(work(0b11, u32::MAX) * 20 < work(u64::MAX, u32::MAX));
        assert!((1_000_000..1_010_000).contains(&work(u64::MAX, 1)));
    }
}

#[test]
fn a_loop_goes_on_after_each_slice_of_the_budget() {
    let body = "for (int i = 0; i < 40000 + n; i++) r += float(i & 1) + float(i & 2);";
    check(body, |n| (0..40000 + n).map(|i| i & 3).sum());
}

#[test]
fn floors_are_right_where_no_integer_reaches() {
    let body =
        "float big = exp2(x) * (n % 2 == 0 ? 1.25 : -1.25); r = float(floor(big) == big) + 2.0 * fract(big * 1e9);";
    check(body, |n| i32::from(n > 1));
}

#[test]
fn machine_code_keeps_more_values_than_it_has_registers_or_tracks_rows() {
    let values: String = (0..90).map(|at| format!("float v{at} = x * {at}.0 + x * x;")).collect();
    let sum: String = (0..90).rev().map(|at| format!("r = max(r, v{at}) + v{};", at * 7 % 90)).collect();
    check(&format!("{values} for (int i = 0; i < n % 3; i++) {{ {sum} if (n > 40) r += float(9 / n); }}"), |n| {
        let round = |r, _| (0..90).rev().fold(r, |r: i32, at| r.max(n * at + n * n) + n * (at * 7 % 90) + n * n);
        (0..n % 3).fold(0, round)
    });
}

#[test]
fn functions_in_machine_code_give_the_bits_of_the_interpreter() {
    for function in ["sin(v)", "cos(v)", "exp2(v)", "log2(v)", "pow(v, 1.7)", "pow(u[3].x, v)", "pow(x, v) + sin(r)"] {
        let shaders = at_each_level(&format!("float v = (x - 20.0) * 0.37 / (60.0 - x); r = {function};"), true);
        let bits = |(level, shader): &(Level, Boxed<Shader>)| {
            run(shader, *level, u64::MAX, &budget(u32::MAX)).0.map(f32::to_bits)
        };
        let (interpreted, jit) = shaders.split_at(Level::all().len());
        assert!(jit.iter().rev().map(bits).eq(interpreted.iter().rev().take(jit.len()).map(bits)), "{function}");
    }
}

#[test]
fn code_for_wider_registers_than_the_kernel_saves_is_not_run() {
    for (level, shader) in at_each_level("r = 2.0 * x;", true) {
        struct Suits<'a>(&'a jit::JitProgram);
        impl crate::soft::simd::Vectorized for Suits<'_> {
            type Output = bool;

            fn run<S: Lanes>(self, simd: S) -> bool {
                self.0.suits(simd)
            }
        }
        let Some(jit) = &shader.body.jit else { continue };
        for other in Level::all() {
            assert_eq!(other.dispatch(Suits(jit)), Encoding::of(other) == Encoding::of(level));
        }
    }
}

#[test]
fn only_the_uniforms_that_an_index_can_reach_are_copied() {
    assert_eq!(shader("r = u[(n & 1) + 5].y;").tables.indexed_slots, 5..7);
    assert_eq!(shader("r = u[n].y;").tables.indexed_slots, 0..8);
    check("r = u[(n & 1) + 5].y + u[min(uint(n), 2u) * 2u + 1u].x;", |n| 10 * (n % 2 + 5) + n.min(2) * 2 + 1);
}

#[test]
fn rows_are_limited() {
    let body = source("float a[100]; a[n] = x; r = a[63 - n];");
    let with = |registers| translate(&body, true, &Limits { registers, ..Limits::GENERAL }, &Variant::WHOLE).err();
    assert_eq!(with(100), Some(Error::Limit { name: "registers", limit: 100 }));
    assert_eq!(with(110), None);
}
