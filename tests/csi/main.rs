//! Saved shaders. `tests/c/host/samples.c` runs the files that ChrisOS's own compiler saved.

#[path = "../support/drawing.rs"]
mod drawing;
#[path = "../support/mod.rs"]
mod support;
mod version_1;
mod version_2;

use chrisgfx::csir::Stage;
use chrisgfx::glsl::Profile;
use chrisgfx::platform::Host;
use chrisgfx::program::{Program, Shader};
use chrisgfx::{Limits, ScratchBlock, target};
use drawing::{Canvas, compiler};

const VERTEX: &str = "#version 330
layout(location = 0) in vec3 position;
out vec2 at;
void main() { at = position.xy; gl_Position = vec4(position, 1.0); }";

fn scratch_block() -> ScratchBlock {
    ScratchBlock::new(Host::shared(), Limits::GENERAL.scratch_bytes()).unwrap()
}

fn compile(profile: Profile, stage: Stage, source: &str) -> Shader {
    compiler(profile).compile(stage, "test", source).unwrap()
}

fn save(shader: &Shader, target: &str) -> Result<Vec<u8>, target::Error> {
    let (mut block, mut file) = (scratch_block(), Vec::new());
    let scratch = block.lend();
    let module = shader.module(&scratch).unwrap();
    target::find(target).unwrap().compile(&module, &Limits::GENERAL, &mut |bytes| file.extend(bytes)).map(|()| file)
}

fn load(file: &[u8]) -> Result<Shader, String> {
    compiler(Profile::Glsl).load(file).map_err(|error| error.log().trim_end().to_owned())
}

fn text_of(shader: &Shader) -> String {
    shader.module(&scratch_block().lend()).unwrap().display().to_string()
}

fn link(vertex: &Shader, fragment: &Shader) -> Program {
    compiler(Profile::Glsl).link(vertex, fragment).unwrap()
}

fn picture(program: &Program) -> Vec<u32> {
    let mut canvas = Canvas::new(8, 8);
    canvas.use_program(program).unwrap();
    canvas.fill().unwrap();
    canvas.pixels()
}

fn assert_alike(left: &[u32], right: &[u32], what: &str) {
    let channels = |pixels: &[u32]| pixels.iter().flat_map(|pixel| pixel.to_le_bytes()).collect::<Vec<_>>();
    let alike = channels(left).into_iter().zip(channels(right)).all(|(a, b)| a.abs_diff(b) <= 1);
    assert!(alike, "{what}\n{left:08x?}\n{right:08x?}");
}

/// These two files must load for ever, whatever is saved from now on.
#[test]
fn the_kept_files_draw_like_their_source() {
    let vertex = compile(Profile::ChrisOs, Stage::Vertex, VERTEX);
    let source = compile(Profile::ChrisOs, Stage::Fragment, include_str!("rings.frag"));
    let expected = picture(&link(&vertex, &source));
    assert!(expected.iter().any(|&pixel| pixel != expected[0]));
    for file in [&include_bytes!("rings.frag.csi1")[..], include_bytes!("rings.frag.csi")] {
        assert_alike(&picture(&link(&vertex, &load(file).unwrap())), &expected, "a kept file");
    }
}

#[test]
fn other_files_are_refused() {
    assert_eq!(load(b"").unwrap_err(), "this is not a CSI file");
    assert_eq!(load(b"CSIR\x03\0\0\0").unwrap_err(), "CSI version 3 is unknown: versions 1 and 2 can be loaded");
    for file in [&include_bytes!("rings.frag.csi1")[..], include_bytes!("rings.frag.csi")] {
        assert!((0..file.len()).all(|len| load(&file[..len]).is_err()));
        assert!(load(&[file, &[0]].concat()).is_err());
    }
}
