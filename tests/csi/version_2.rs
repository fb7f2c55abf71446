//! The format for every shader.

use chrisgfx::csir::text;
use crc::{CRC_64_XZ, Crc};
use walkdir::WalkDir;

use super::*;

const RICH: &str = "#version 330
struct Light { vec3 color; float reach[2]; };
layout(std140) uniform Scene { layout(row_major) mat2 turn; } scene;
uniform Light light = Light(vec3(0.5, 0.25, 1.0), float[](1.0, 2.0));
uniform sampler2DShadow unused;
centroid in vec2 at;
out vec4 color;
void dim(inout vec3 c, int times) { while (times-- > 0) { if (times == 2) continue; c *= 0.8; } }
void main() {
    vec3 c = light.color * light.reach[int(at.y + 1.0)];
    dim(c, int(gl_FragCoord.x) ^ 1);
    color = vec4(c, 1.0) + (scene.turn * at).xyxy;
}";

fn rich_file() -> Vec<u8> {
    save(&compile(Profile::Glsl, Stage::Fragment, RICH), "csi").unwrap()
}

#[test]
fn a_loaded_shader_has_its_names_and_draws_like_its_source() {
    let (vertex, source) =
        (compile(Profile::Glsl, Stage::Vertex, VERTEX), compile(Profile::Glsl, Stage::Fragment, RICH));
    let loaded = load(&rich_file()).unwrap();
    assert_eq!(text_of(&loaded), text_of(&source));
    let [from_source, from_file] = [source, loaded].map(|fragment| {
        let program = link(&vertex, &fragment);
        program.set("light.reach", &[0.5, 1.5]).unwrap();
        picture(&program)
    });
    assert_eq!(from_file, from_source);
    assert_ne!(from_file[0], from_file[63]);
}

#[test]
fn every_valid_module_of_the_other_tests_survives() {
    let (mut block, mut survivors) = (scratch_block(), 0);
    let paths = WalkDir::new(support::in_repository("tests")).into_iter().map(|entry| entry.unwrap().into_path());
    for path in paths.filter(|path| path.extension().is_some_and(|extension| extension == "csir")) {
        let scratch = block.lend();
        let module = text::read(&scratch, &std::fs::read(&path).unwrap(), &Limits::GENERAL);
        if let Some(shader) = module.ok().and_then(|module| compiler(Profile::Glsl).adopt(&module).ok()) {
            assert_eq!(text_of(&load(&save(&shader, "csi").unwrap()).unwrap()), text_of(&shader), "{}", path.display());
            survivors += 1;
        }
    }
    assert!(survivors >= 20, "{survivors}");
}

#[test]
fn every_change_of_one_bit_is_refused() {
    let mut file = rich_file();
    for bit in 0..8 * file.len() {
        file[bit / 8] ^= 1 << (bit % 8);
        assert!(load(&file).is_err(), "bit {bit}");
        file[bit / 8] ^= 1 << (bit % 8);
    }
}

/// Whoever writes a file can make its checksum right.
#[test]
fn a_changed_file_with_a_right_checksum_is_refused_or_safe_to_link() {
    let (file, vertex) = (rich_file(), compile(Profile::Glsl, Stage::Vertex, VERTEX));
    let (checksum, mut refused) = (Crc::<u64>::new(&CRC_64_XZ), 0);
    for (at, change) in (8..file.len() - 8).flat_map(|at| [(at, 1), (at, 0x10), (at, 0xff)]) {
        let mut changed = file[..file.len() - 8].to_vec();
        changed[at] = changed[at].wrapping_add(change);
        changed.extend(checksum.checksum(&changed).to_le_bytes());
        match load(&changed) {
            Ok(shader) => drop(compiler(Profile::Glsl).link(&vertex, &shader)),
            Err(error) => refused += usize::from(!error.contains("checksum")),
        }
    }
    assert!(refused > file.len(), "{refused}");
}

#[test]
fn loading_keeps_to_the_limits() {
    let mut options = chrisgfx::glsl::Options::new(Profile::Glsl);
    options.limits.instructions = 20;
    let error = chrisgfx::program::Compiler::new(Host::shared(), options).load(&rich_file()).unwrap_err();
    assert_eq!(error.log().trim_end(), "the shader exceeds the instructions limit of 20");
}
