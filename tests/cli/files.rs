//! Files as people have them: in several parts, in any encoding, and with pictures.

use std::fs;

use crate::{FRAGMENT, Folder, SCENE, VERTEX};

const SHOW: &str = "uniform sampler2D image; varying vec2 uv; void main() { gl_FragColor = texture2D(image, uv); }";

#[test]
fn macros_come_after_the_version_and_leave_the_lines_alone() {
    let folder = Folder::new();
    let source =
        "/*\n#version 100\n*/\n#version 330\nout vec4 c;\nvoid main() { c = vec4(ON, HALF(0.4), __LINE__ == 6, 1); }";
    folder.write("b.frag", source);
    assert_eq!(folder.render("b.frag --size 1x1 -DON -D HALF(x)=x/2.0"), [255, 51, 255]);
    assert!(folder.run("check b.frag -DHALF(x)=x").stderr.starts_with("b.frag:6:24:"));
    assert_eq!(folder.run("check b.frag -D 1st").status, 2);
}

#[test]
fn includes_follow_guards_conditions_and_directories() {
    let folder = Folder::new();
    fs::create_dir_all(folder.0.path().join("lib/inner")).unwrap();
    folder
        .write(
            "lib/red.glsl",
            "#ifndef RED\n#define RED\n#include \"inner/green.glsl\"\nfloat red() { return 1.0; }\n#endif",
        )
        .write("lib/inner/green.glsl", "#pragma once\n#include \"../red.glsl\"\nfloat green() { return 0.2; } // end")
        .write("version.glsl", "#version 330\n#extension GL_GOOGLE_include_directive : require\n");
    let main =
        "#include \"version.glsl\"\n#if 0\n#include \"absent\"\n#endif\n// #include \"absent\"\n#include <red.glsl>
#include <inner/green.glsl> // again\nout vec4 c; void main() { c = vec4(red(), green(), 0, 1); }";
    assert_eq!(folder.write("b.frag", main).render("b.frag --size 1x1 -I lib"), [255, 51, 0]);
    let missing = folder.run("check b.frag").stderr;
    assert!(missing.starts_with("b.frag:6:1:\nerror: cannot find \"red.glsl\""), "{missing}");
    folder.write("lib/inner/green.glsl", "#pragma once\n\nfloat green() { return oops; }");
    assert!(folder.run("check b.frag -I lib").stderr.starts_with("lib/inner/green.glsl:3:24:"));
}

#[test]
fn includes_without_end_meet_a_limit() {
    let folder = Folder::new();
    assert!(folder.write("b.frag", "#include \"b.frag\"").run("check b.frag").stderr.contains("include itself"));
    for level in 0..40 {
        folder.write(&format!("{level}.frag"), format!("#include \"{}.frag\"\n", level + 1).repeat(2));
    }
    assert!(folder.write("40.frag", "").run("check 0.frag --limit macro_work=9999").stderr.contains("macro_work"));
}

#[test]
fn a_limit_holds_for_compiling_and_for_drawing() {
    let folder = Folder::new();
    let refused = folder.run("check a.frag --limit tokens=5");
    assert_eq!((refused.status, refused.stderr.contains("--limit tokens=VALUE")), (1, true), "{}", refused.stderr);
    assert_eq!(folder.run("render a.frag -o a.png --size 5000x1").status, 1);
    assert_eq!(folder.render("a.frag --size 5000x1 --limit target_width=5000").len(), 15000);
    assert_eq!(folder.run("check a.frag --limit tokns=5").status, 2);
}

#[test]
fn check_says_when_there_is_no_main() {
    let run = Folder::new().write("b.frag", "void Main() {}").run("check b.frag");
    assert_eq!((run.status, run.stderr.contains("main")), (1, true), "{}", run.stderr);
}

#[test]
fn a_scene_warns_of_names_that_the_program_lacks() {
    let folder = Folder::new();
    folder.write("scene.txt", format!("{SCENE}uniform unknown int 2\ntexture wood m.indices 1 1 1 linear clamp"));
    let warnings = "warning: ./scene.txt:15: the program has no sampler \"wood\"
warning: ./scene.txt:12: the program has no uniform \"unknown\"\n";
    assert_eq!(folder.run("render . -o out.ppm").stderr, warnings);
}

#[test]
fn no_input_is_overwritten() {
    let folder = Folder::new();
    folder.write("b.frag", "#include \"a.frag\"").write("show.frag", SHOW).succeed("render . -o a.png");
    fs::hard_link(folder.0.path().join("a.frag"), folder.0.path().join("link")).unwrap();
    let picture = folder.read("a.png");
    for call in [
        "compile a.frag --emit csir -o a.frag",
        "compile a.frag --emit csir -o link",
        "compile b.frag --emit csir -o ./a.frag",
        "render show.frag --texture image=a.png -o a.png",
    ] {
        assert_eq!(folder.run(call).status, 2, "{call}");
    }
    assert_eq!((folder.read("a.frag"), folder.read("a.png")), (FRAGMENT.into(), picture));
}

#[test]
fn utf_16_and_every_line_end_give_the_same_picture() {
    let folder = Folder::new();
    let csir = folder.succeed("compile a.vert --emit csir");
    let scene = SCENE.replace("a.vert", "a.csir").replace("a.frag", "b.frag");
    for (line_end, bytes) in [("\r", u16::to_le_bytes as fn(_) -> _), ("\r\n", u16::to_be_bytes)] {
        let save = |name, text: &str| {
            let text = format!("\u{feff}{}", text.replace('\n', line_end));
            folder.write(name, text.encode_utf16().flat_map(bytes).collect::<Vec<_>>());
        };
        save("b.frag", "// caf\u{e9}\n#include \"a.frag\"\n");
        save("a.frag", FRAGMENT);
        save("a.csir", &csir);
        save("scene.txt", &scene);
        assert_eq!(folder.render("."), [255, 0, 0, 0, 0, 255]);
    }
}

#[test]
fn a_jpeg_is_shown_upright_whatever_its_kind() {
    let folder = Folder::new();
    folder.write("show.frag", SHOW);
    let colors = [255, 0, 0, 0, 255, 0, 0, 0, 255, 255, 255, 255];
    let files: [(&[u8], [u8; 12]); 4] = [
        (include_bytes!("pictures/progressive.jpg"), colors),
        (include_bytes!("pictures/sideways.jpg"), colors),
        (include_bytes!("pictures/cmyk.jpg"), colors),
        (include_bytes!("pictures/gray.jpg"), [76, 76, 76, 150, 150, 150, 29, 29, 29, 255, 255, 255]),
    ];
    for (file, expected) in files {
        let shown = folder.write("photo", file).render("show.frag --size 2x2 --filter nearest --texture image=photo");
        assert!(shown.iter().zip(expected).all(|(shown, expected)| shown.abs_diff(expected) <= 3), "{shown:?}");
        let cut = folder.write("photo", &file[..file.len() / 2]).run("render show.frag -o a.png --texture image=photo");
        assert!(cut.stderr.contains("cannot decode photo"), "{}", cut.stderr);
    }
}

#[test]
fn a_vertex_shader_gets_a_quad_by_the_names_of_its_inputs() {
    let folder = Folder::new();
    folder.write("b.frag", "#version 330\nin vec2 uv; out vec4 c; void main() { c = vec4(uv, 0, 1); }");
    assert_eq!(folder.render("b.frag a.vert --size 2x1"), [0, 0, 0, 128, 0, 0]);
    let inputs = "in vec3 vertexPosition; in vec2 vertexTexCoord; in vec4 vertexColor; in ivec4 bones; out vec2 uv;";
    let main =
        "void main() { uv = turn * vertexTexCoord * vertexColor.r; gl_Position = mvp * vec4(vertexPosition, 1); }";
    folder.write("b.vert", format!("#version 330\nuniform mat4 mvp; uniform mat2 turn = mat2(0.8); {inputs} {main}"));
    assert_eq!(folder.render("b.vert b.frag --size 2x1"), [51, 102, 0, 153, 102, 0]);
    assert_eq!(folder.write("c.vert", VERTEX).run("render a.vert c.vert -o a.png").status, 1);
}
