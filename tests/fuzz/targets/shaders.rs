//! The three ways in for a shader: GLSL, CSIR text and CSI files.

use std::path::Path;
use std::sync::LazyLock;

use chrisgfx::csir::{Stage, text};
use chrisgfx::glsl::{self, Profile, Source};
use chrisgfx::program::Program;
use chrisgfx::target;
use crc::{CRC_64_XZ, Crc};

use super::files;
use super::pipeline::{Pipeline, with_scratch};

/// A pair in what both profiles accept.
pub const TEXTURED_SOURCES: [&str; 2] = [
    "#version 330
    layout(location = 0) in vec4 position; uniform mat4 model; out vec2 uv;
    void main() { uv = position.xy; gl_Position = model * position + position; }",
    "#version 330
    in vec2 uv; uniform vec4 tint; uniform sampler2D image; out vec4 color;
    void main() { color = texture(image, uv); if (uv.x > 0.5) { color = max(color * tint, tint - color); } }",
];

pub static TEXTURED: LazyLock<Program> = LazyLock::new(|| {
    let (compiler, [vertex, fragment]) = (Pipeline::new(Profile::Glsl, &[]).compiler(), TEXTURED_SOURCES);
    let vertex = compiler.compile(Stage::Vertex, "textured", vertex).unwrap();
    compiler.link(&vertex, &compiler.compile(Stage::Fragment, "textured", fragment).unwrap()).unwrap()
});

/// The text of a section such as `[vertex shader]`, or all of an input that has none.
fn section<'i>(input: &'i [u8], heading: &[u8]) -> &'i [u8] {
    let find = |text: &[u8], part: &[u8]| text.windows(part.len()).position(|window| window == part);
    let Some(start) = find(input, heading) else { return input };
    let rest = &input[start + heading.len()..];
    &rest[..find(rest, b"\n[").unwrap_or(rest.len())]
}

pub fn glsl(input: &[u8]) -> bool {
    let sources = [(Stage::Vertex, "[vertex shader]"), (Stage::Fragment, "[fragment shader]")]
        .map(|(stage, heading)| (stage, section(input, heading.as_bytes())));
    let mut drew = false;
    for profile in [Profile::Glsl, Profile::ChrisOs] {
        let pipeline = Pipeline::new(profile, input);
        let compiler = pipeline.compiler();
        let shaders = sources.map(|(stage, text)| compiler.compile(stage, "input", text).ok());
        match &shaders {
            [Some(vertex), Some(fragment)] if pipeline.link_and_draw(vertex, fragment) => {
                drew = true;
                shaders.iter().flatten().for_each(|shader| pipeline.translate(shader));
            }
            _ => shaders.iter().flatten().for_each(|shader| drew |= pipeline.run(shader)),
        }
        if shaders[1].is_some() {
            let (source, tree) = (Source { name: "input", text: sources[1].1 }, &mut String::new());
            _ = with_scratch(|scratch| {
                glsl::write_ast(scratch, Stage::Fragment, source, &pipeline.options, &mut |_| (), tree)
            });
        }
    }
    drew
}

pub fn csir(input: &[u8]) -> bool {
    let pipeline = Pipeline::new(Profile::Glsl, input);
    pipeline.read(input).is_some_and(|shader| pipeline.run(&shader))
}

pub fn csi(input: &[u8]) -> bool {
    let (pipeline, mut file) = (Pipeline::new(Profile::Glsl, input), input.to_vec());
    mend(&mut file);
    pipeline.compiler().load(&file).is_ok_and(|shader| pipeline.run(&shader))
}

/// Gives a file of either version the checksum of its contents, so that the loader looks inside.
fn mend(file: &mut [u8]) -> Option<()> {
    static CHECKSUM: Crc<u64> = Crc::<u64>::new(&CRC_64_XZ);
    const V1_RECORD_BYTES: usize = 16;
    if *file.get(4)? == 1 {
        let (header, records) = file.split_first_chunk_mut::<32>()?;
        let [_, _, _, count, _, _, checksum, _] = header.as_chunks_mut().0 else { return None };
        let records = records.get(..u32::from_le_bytes(*count) as usize * V1_RECORD_BYTES)?;
        *checksum = records.iter().copied().map(u32::from).sum::<u32>().to_le_bytes();
    } else {
        let (contents, checksum) = file.split_last_chunk_mut()?;
        *checksum = CHECKSUM.checksum(contents).to_le_bytes();
    }
    Some(())
}

pub fn glsl_seeds(tests: &Path) -> Vec<Vec<u8>> {
    let [vertex, fragment] = TEXTURED_SOURCES;
    let pair = format!("[vertex shader]\n{vertex}\n[fragment shader]\n{fragment}");
    [files(&tests.join("glsl"), |extension| matches!(extension, "vert" | "frag")), vec![pair.into()]].concat()
}

/// The modules of the file tests, and what the GLSL seeds compile to.
pub fn csir_seeds(tests: &Path) -> Vec<Vec<u8>> {
    let mut seeds = Vec::new();
    for directory in ["csir", "passes", "compute"] {
        for file in files(&tests.join(directory), |extension| extension == "csir") {
            let file = String::from_utf8(file).unwrap();
            seeds.extend(file.split("\n\n").filter(|part| part.contains("(:module")).map(Vec::from));
        }
    }
    let sources = [glsl_seeds(tests), TEXTURED_SOURCES.map(Vec::from).into()].concat();
    for (profile, source) in sources.iter().flat_map(|source| [(Profile::Glsl, source), (Profile::ChrisOs, source)]) {
        let compiler = Pipeline::new(profile, &[]).compiler();
        let shaders = [Stage::Vertex, Stage::Fragment].map(|stage| compiler.compile(stage, "seed", source));
        for shader in shaders.iter().flatten() {
            seeds.push(with_scratch(|scratch| shader.module(scratch).unwrap().display().to_string().into()));
        }
    }
    seeds
}

/// The CSIR seeds, saved in each version that can hold them.
pub fn csi_seeds(tests: &Path) -> Vec<Vec<u8>> {
    let save = |name, source: &[u8]| {
        with_scratch(|scratch| {
            let (limits, mut file) = (Default::default(), Vec::new());
            let module = text::read(scratch, source, &limits).ok()?;
            target::find(name)?.compile(&module, &limits, &mut |bytes| file.extend(bytes)).ok().map(|()| file)
        })
    };
    csir_seeds(tests).iter().flat_map(|source| [save("csi", source), save("csi1", source)]).flatten().collect()
}
