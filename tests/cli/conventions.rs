//! Shaders that were written for Shadertoy and for RetroArch.

use std::io::Cursor;

use crate::Folder;

fn toy(body: &str) -> String {
    format!("void mainImage(out vec4 color, in vec2 at) {{\n{body}\n}}")
}

/// With `top.png`, of 1 by 2 pixels, which is red above and black below.
fn folder_with_picture() -> Folder {
    let folder = Folder::new();
    folder.write("top.frag", "void main() { gl_FragColor = vec4(gl_FragCoord.y > 1.0, 0, 0, 1); }");
    folder.succeed("render top.frag --size 1x2 -o top.png");
    folder
}

#[test]
fn shadertoy_is_known_by_its_text_under_any_name() {
    let folder = Folder::new();
    let source = format!("// void main() {{}}\n{}", toy("color = vec4(at / iResolution.xy * 0.8, iTime, 0);"));
    for name in ["toy.glsl", "toy.frag", "toy.txt", "Image"] {
        folder.write(name, &source).succeed(&format!("check {name}"));
        assert_eq!(folder.render(&format!("{name} --size 2x1 --time 0.2")), [51, 102, 51, 153, 102, 51]);
    }
    assert!(folder.write("toy.glsl", toy("oops;")).run("check toy.glsl").stderr.starts_with("toy.glsl:2:1:"));
}

#[test]
fn shadertoy_has_clocks_and_a_common_tab() {
    let folder = Folder::new();
    folder.write("common.glsl", "uniform vec4 iMouse;\nfloat frames() { return float(iFrame) * iTimeDelta; }");
    folder.write("toy.glsl", toy("color = vec4(frames(), iGlobalTime, iMouse.x + iDate.w, HW_PERFORMANCE);"));
    folder.succeed("render toy.glsl --include common.glsl --size 1x1 --animate 2 --fps 5 -u iMouse=0.2,0,0,0 -o a.png");
    let mut reader = png::Decoder::new(Cursor::new(folder.read("a.png"))).read_info().unwrap();
    let mut pixel = [0; 3];
    assert_eq!([(); 2].map(|()| reader.next_frame(&mut pixel).map(|_| pixel).unwrap()), [[0, 0, 51], [51, 51, 102]]);
}

#[test]
fn a_channel_is_a_cube_where_the_shader_reads_it_as_one() {
    let folder = folder_with_picture();
    folder.succeed("render a.frag --size 2x2 -u tint=0,0.4,0 -o green.png");
    let flat = "texture2D(iChannel0, at / iResolution.xy).r";
    folder.write(
        "toy",
        toy(&format!("color = vec4({flat}, texture(iChannel2, vec3(1)).g, iChannelResolution[0].y / 10., 1);")),
    );
    assert_eq!(folder.render("toy --size 1x2 -t iChannel0=top.png -t iChannel2=green.png"), [255, 102, 51, 0, 102, 51]);
    assert!(folder.run("render toy --size 1x1 -o a.png").stderr.contains("iChannel2 has no picture"));
}

const RETROARCH: &str = r#"#pragma parameter GREEN "Green // more is greener" 0.2 0.0 1.0 0.1
#version 120
#if defined(VERTEX)
attribute vec4 VertexCoord, TexCoord, COLOR;
uniform mat4 MVPMatrix;
varying vec2 uv;
void main() { gl_Position = MVPMatrix * VertexCoord; uv = TexCoord.xy * COLOR.a; }
#elif defined(FRAGMENT)
#ifdef PARAMETER_UNIFORM
uniform float GREEN;
#endif
uniform sampler2D Texture, PrevTexture;
uniform vec2 InputSize, OutputSize;
varying vec2 uv;
void main() {
    float red = texture2D(Texture, uv).r * texture2D(PrevTexture, uv).r;
    gl_FragColor = vec4(red, uv.y < 0.25 ? GREEN : 0.0, InputSize.y * OutputSize.y / 20.0, 1);
}
#endif"#;

#[test]
fn a_retroarch_shader_filters_a_picture_from_its_top() {
    let folder = folder_with_picture();
    folder.write("crt.glsl", RETROARCH).succeed("check crt.glsl");
    let call = "crt.glsl --size 1x4 --texture Texture=top.png";
    assert_eq!(folder.render(call), [255, 51, 102, 255, 0, 102, 0, 0, 102, 0, 0, 102]);
    assert_eq!(folder.render(&format!("{call} --uniform GREEN=1"))[1], 255);
    assert_eq!(folder.write("crt.glsl", RETROARCH.replace(" 0.2 ", "\u{a0}0.4\t")).render(call)[1], 102);
    let unreadable = folder.write("crt.glsl", RETROARCH.replace(" 0.2 ", " 0,2 ")).run("check crt.glsl");
    assert!(unreadable.stderr.contains("starts at 0"));
}

#[test]
fn both_stages_of_a_retroarch_shader_are_checked_and_linked() {
    let folder = Folder::new();
    folder.write("crt.glsl", RETROARCH.replace("uv = TexCoord", "uv = Oops"));
    assert!(folder.run("check crt.glsl").stderr.starts_with("crt.glsl:7:"));
    assert_eq!(folder.run("compile crt.glsl --emit tgsi").status, 2);
    assert!(folder.succeed("compile crt.glsl --emit tgsi --stage frag").starts_with("FRAG"));
    folder.write(
        "crt.glsl",
        RETROARCH.replace("varying vec2 uv;\nvoid main() {\n", "varying vec2 at;\nvoid main() { vec2 uv = at;\n"),
    );
    assert!(folder.run("check crt.glsl a.frag").stderr.contains("crt.glsl: the shaders do not link"));
}

#[test]
fn a_macro_may_wrap_main_image() {
    let folder = Folder::new();
    let header = "(out vec4 c, vec2 p)";
    let wrapper =
        format!("#define mainImage inner{header}; void mainImage{header} {{ inner(c, p); c.g = 1.; }} void inner");
    folder.write("toy", format!("{wrapper}\n{}", toy("color = vec4(0.2);")));
    assert_eq!(folder.render("toy --size 1x1"), [51, 255, 51]);
}
