//! One generated program, wrapped so that it draws its results.

use std::fmt::Display;

use chrisgfx::csir::Stage;
use chrisgfx::program::{Compiler, Program, Shader};

use crate::generate;

pub const PIXELS: u32 = 16;
/// For a sum of a few dozen floats between -1 and 1.
const TOLERANCE: f32 = 1e-3;

/// The integers of each pixel, then the bits of its floats.
pub type Results = [[u32; 4 * PIXELS as usize]; 2];

/// What the outputs hold before a draw. As a float it is NaN, which agrees with nothing.
pub const UNDRAWN: u32 = u32::MAX;

/// Byte `n` of `picture`, and 255 times float `n` of `layers`. `mesa.c` has the same.
pub fn texel_byte(n: usize) -> u8 {
    (n * n * 37 / 3 + n * 11) as u8
}

pub fn agree([integers, floats]: &Results, [other_integers, other_floats]: &Results) -> bool {
    let near = |(&a, &b)| (f32::from_bits(a) - f32::from_bits(b)).abs() <= TOLERANCE;
    integers == other_integers && floats.iter().zip(other_floats).all(near)
}

/// A program and its uniforms.
pub struct Case {
    seed: u64,
    pub sources: [String; 2],
    /// One triangle, or a point for each pixel.
    pub vertices: u32,
    pub ints: [i32; 16],
    pub floats: [f32; 16],
}

impl Case {
    /// One program in four runs in the vertex stage.
    pub fn new(seed: u64) -> Self {
        let (program, mut random) = (generate::program(seed), fastrand::Rng::with_seed(!seed));
        let outputs = "layout(location = 0) out uvec4 integers;\nlayout(location = 1) out uvec4 bits;\n";
        let show = "integers = exact; bits = floatBitsToUint(near);";
        let (sources, vertices) = if seed % 4 == 3 {
            let place = "gl_Position = vec4(vec2(gl_VertexID % 4, gl_VertexID / 4) / 2.0 - 0.75, 0, 1);";
            let vertex = format!(
                "{program}flat out uvec4 exact; flat out vec4 near;\nvoid main() {{ varied = sin(vec4(1, 2, 3, 4) * float(gl_VertexID)); run(gl_VertexID, exact, near); {place} }}"
            );
            ([vertex, format!("{outputs}flat in uvec4 exact; flat in vec4 near;\nvoid main() {{ {show} }}")], PIXELS)
        } else {
            let vertex = "out vec4 smoothed;\nvoid main() {
                float id = float(gl_VertexID);
                smoothed = sin(vec4(1, 2, 3, 4) * id + 1.0);
                gl_Position = vec4(vec2(gl_VertexID % 2, gl_VertexID / 2) * 4.0 - 1.0, 0, 1) * (1.0 + id);
            }";
            let run = "varied = 0.9 * smoothed + 0.02 * texture(picture, 0.1 * smoothed.xy);
                uvec4 exact; vec4 near; run(int(gl_FragCoord.x) + 4 * int(gl_FragCoord.y), exact, near);";
            ([vertex.to_owned(), format!("{program}{outputs}in vec4 smoothed;\nvoid main() {{ {run} {show} }}")], 3)
        };
        let ints = std::array::from_fn(|_| random.i32(..) >> random.u32(..32));
        let floats = std::array::from_fn(|_| 2.0 * random.f32() - 1.0);
        Self { seed, sources: sources.map(|source| format!("#version 330\n{source}")), vertices, ints, floats }
    }

    pub fn compile(&self, compiler: &Compiler) -> [Shader; 2] {
        let [vertex, fragment] = &self.sources;
        [(Stage::Vertex, vertex), (Stage::Fragment, fragment)]
            .map(|(stage, source)| self.expect(compiler.compile(stage, "generated", source)))
    }

    pub fn link(&self, compiler: &Compiler, [vertex, fragment]: &[Shader; 2]) -> Program {
        self.expect(compiler.link(vertex, fragment))
    }

    /// The value of a step that no valid program may fail.
    pub fn expect<T>(&self, result: Result<T, impl Display>) -> T {
        result.unwrap_or_else(|error| panic!("{}: {error}", self.save()))
    }

    /// Writes the sources to a file, and returns its path.
    pub fn save(&self) -> String {
        let path = format!("{}/seed-{}.glsl", env!("CARGO_TARGET_TMPDIR"), self.seed);
        std::fs::write(&path, self.sources.join("\n")).unwrap();
        path
    }
}
