//! Pictures of shaders whose TGSI is easy to get wrong, or that the host would get wrong in their plain form.

use chrisgfx::gfx3d::*;

use crate::rig::*;

#[test]
fn integers_lanes_arrays_and_loops() {
    const DECLARATIONS: &str = "uniform vec4 ramp[3] = vec4[](vec4(0.2), vec4(0.9, 0.1, 0.5, 1), vec4(0, 0.7, 1, 0));
        const vec2 TABLE[4] = vec2[](vec2(0.1, 0.9), vec2(0.4, 0.2), vec2(1, 0), vec2(0.6));
        vec4 shade(vec2 at, ivec2 cell) { vec4 c = vec4(0.5); BODY return c; }";
    let bodies = [
        "c.xy = vec2((cell - 4) % 3 + (4 - cell) / ivec2(-2, 3)) / 9.0 + 0.5;",
        "c.yw = vec2(~cell & 5) / 5.0; c.xz = vec2(-cell >> 1) / -4.0;",
        "c.xy = vec2((uvec2(cell) - 4u) / 7u % 5u) / 4.0; c.z = float(uint(cell.x - 4) > 9u);",
        "c.yw = pow(at, at.yx + 1.0); c.xz = inversesqrt(1.0 + 3.0 * at);",
        "c = vec4(exp2(-at), log2(1.0 + at)) * vec4(sqrt(at.x), cos(at), sin(at.y));",
        "c.xy = vec2(floatBitsToInt(-at) >> 22 & 7) / 7.0; c.z = -intBitsToFloat(cell.x << 22 | 0xbc000000);",
        "c.x = float(floatBitsToUint(uintBitsToFloat(0x4120000bu) * floor(at.x + 1.0)) & 1u);",
        "c.xyz = mix(at.xyx, 1.0 - at.yxy, lessThanEqual(cell.xyx, ivec3(2, 4, 6)));",
        "c.xy = 0.9 - at * at.yx; c.z = at.x * 0.7 - at.y * at.y; c.w = at.y * at.x - 0.1;",
        "c = ramp[cell.x / 3] * TABLE[cell.y / 2].xyxy;",
        "float a[8]; for (int i = 0; i < 8; i++) a[i] = 0.1 * float(i); a[cell.y] = 1.0; c.x = a[cell.x];",
        "for (int i = 0; i < cell.x; i++) { if (i == cell.y) continue; c.xy = c.yx * 0.9 + at * 0.1; }",
        "float last = 0.0; for (int i = 0; i < cell.x; i++) for (int j = 0; j < cell.y; j++) {
             c.x = fract(c.x + at.y * at.x); if (j == 2) last += c.x; c.y = fract(last); }",
        "switch (cell.x) { case 1: c.x = 1.0; case 2: c.y = 0.0; break; case 5: return at.xyxy; default: c.z = 0.0; }",
        "c.x = gl_FrontFacing && cell.x > 3 ? 1.0 : 0.0; c.y = float(gl_FrontFacing != (cell.y > 3));",
        "c = vec4(sign(cell - 4) + abs(cell - 4), min(cell, 3) + max(cell.yx, 5)) / 10.0;",
    ];
    agree(|rig| {
        for (index, body) in bodies.into_iter().enumerate() {
            rig.shade_square(&DECLARATIONS.replace("BODY", body), "shade(uv, ivec2(uv * 8.0))");
            rig.cell(index, 4);
            rig.draw_square();
        }
    });
}

#[test]
fn an_invariant_position_and_exact_arithmetic() {
    agree(|rig| {
        let vertex =
            SQUARE_VERTEX.replace("void", "invariant gl_Position; void").replace("(corner,", "(corner * 0.7 + 0.1,");
        rig.shade(&vertex, "in vec2 uv; out vec3 color; void main() { color = uv.xyx; }");
        rig.draw_square();
    });
}

/// Draws each look-up in a cell of its own. `$` stands for the sampler and the coordinates.
fn look_up(kind: TextureKind, sampler: &str, at: &str, lookups: &[&str]) {
    let (height, layers) = match kind {
        TextureKind::D1 => (1, 1),
        TextureKind::D1Array => (1, 2),
        TextureKind::D2 => (4, 1),
        TextureKind::Cube => (4, 6),
        _ => (4, 4),
    };
    let format = if sampler.ends_with("Shadow") { Format::Depth32Float } else { Format::R32Float };
    let descriptor = TextureDescriptor { kind, layers, ..TextureDescriptor::d2(format, 4, height) }.mipmapped();
    agree(|rig| {
        let texture = rig.texture(descriptor, |number| (noise(number) >> 29) as f32 / 8.0);
        let mut nearest = Sampler::new(Filter::Nearest, Some(Filter::Nearest), Wrap::ClampToEdge);
        nearest.compare = sampler.ends_with("Shadow").then_some(Compare::Less);
        rig.bind(0, texture, nearest);
        for (index, lookup) in lookups.iter().enumerate() {
            let lookup = lookup.replace('$', &format!("image, {at}"));
            rig.shade_square(&format!("uniform {sampler} image;"), &format!("vec4({lookup})"));
            rig.cell(index, 4);
            rig.draw_square();
        }
    });
}

/// The look-ups of a texture with levels, for gradients of type `vector` and offsets of type `offset`.
fn with_levels(vector: &str, offset: &str) -> [String; 6] {
    [
        "texture($, 4.0)".into(),
        "textureLod($, 1.0)".into(),
        format!("textureGrad($, {vector}(0.01), {vector}(0.02))"),
        format!("textureOffset($, {offset}(-1))"),
        format!("textureLodOffset($, 1.0, {offset}(1))"),
        format!("textureGradOffset($, {vector}(0.01), {vector}(0.0), {offset}(1))"),
    ]
}

#[test]
fn look_ups_with_levels_and_offsets() {
    for (kind, sampler, at, vector, offset) in [
        (TextureKind::D1, "sampler1D", "uv.x", "float", "int"),
        (TextureKind::D1, "sampler1DShadow", "uv.xxy", "float", "int"),
        (TextureKind::D1Array, "sampler1DArray", "uv", "float", "int"),
        (TextureKind::D1Array, "sampler1DArrayShadow", "vec3(uv, 0.45)", "float", "int"),
        (TextureKind::D2, "sampler2DShadow", "vec3(uv, 0.45)", "vec2", "ivec2"),
        (TextureKind::D2Array, "sampler2DArray", "vec3(uv, 2)", "vec2", "ivec2"),
        (TextureKind::D3, "sampler3D", "vec3(uv, 0.3)", "vec3", "ivec3"),
    ] {
        look_up(kind, sampler, at, &with_levels(vector, offset).each_ref().map(String::as_str));
    }
}

#[test]
fn look_ups_that_fill_all_four_lanes() {
    let gradients = "textureGrad($, vec3(0.01), vec3(0.0))";
    look_up(TextureKind::Cube, "samplerCubeShadow", "vec4(uv - 0.5, 0.5, 0.45)", &["texture($, 1.0)", gradients]);
    look_up(TextureKind::Cube, "samplerCube", "vec3(uv - 0.5, 0.5)", &["textureLod($, 1.0)", gradients]);
    let offset = "textureGradOffset($, vec2(0.01), vec2(0.0), ivec2(1, -1))";
    look_up(TextureKind::D2Array, "sampler2DArrayShadow", "vec4(uv, 2, 0.45)", &[offset]);
}

#[test]
fn rectangles_fetches_and_sizes() {
    let in_texels = ["textureOffset($, ivec2(1, -1))", "textureGrad($, vec2(0.1), vec2(0.2))"];
    look_up(TextureKind::D2, "sampler2DRectShadow", "vec3(uv * 4.0, 0.45)", &in_texels);
    let size = "vec2(textureSize(image)) / 8.0, 0, 1";
    look_up(TextureKind::D2, "sampler2DRect", "ivec2(uv * 3.0)", &["texelFetchOffset($, ivec2(1, 0))", size]);
    for (kind, sampler, at, size) in [
        (TextureKind::D1, "sampler1D", "int(uv.x * 2.0)", "vec3"),
        (TextureKind::D1Array, "sampler1DArray", "ivec2(uv * 2.0)", "0, vec2"),
        (TextureKind::D2Array, "sampler2DArray", "ivec3(uv * 2.0, 3)", "vec3"),
        (TextureKind::D3, "sampler3D", "ivec3(uv * 2.0, 1)", "vec3"),
    ] {
        look_up(kind, sampler, at, &["texelFetch($, 1)", &format!("{size}(textureSize(image, 1)) / 5.0, 1")]);
    }
}
