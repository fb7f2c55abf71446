//! Random histories of one texture, against a model in which each layer of a level has one colour.
//!
//! Levels move between images as chains form and break, and none may lose its texels on the way.

use fastrand::Rng;

use crate::harness::*;

const LEVELS: usize = 4;

#[derive(Clone, Copy, PartialEq)]
struct Layer {
    side: i32,
    color: Color,
}

struct Model {
    target: u32,
    texture: Texture,
    /// By level, and by layer or face.
    levels: [Vec<Option<Layer>>; LEVELS],
    base: usize,
    max: usize,
    mipmaps: bool,
}

fn any_color(random: &mut Rng) -> Color {
    random.u32(..).to_le_bytes()
}

impl Model {
    fn layers(&self) -> usize {
        self.levels[0].len()
    }

    fn image_target(&self, layer: usize) -> u32 {
        if self.target == TEXTURE_CUBE_MAP { TEXTURE_CUBE_MAP_POSITIVE_X + layer as u32 } else { self.target }
    }

    fn side(&self, level: usize) -> Option<i32> {
        let layers = self.levels.get(level)?;
        let side = layers[0]?.side;
        layers.iter().all(|layer| layer.is_some_and(|layer| layer.side == side)).then_some(side)
    }

    /// The last level that the base calls for.
    fn last(&self) -> Option<usize> {
        Some(self.max.min(self.base + self.side(self.base)?.ilog2() as usize))
    }

    fn expected(&self, lod: usize, layer: usize) -> Option<Color> {
        let side = self.side(self.base)?;
        let last = if self.mipmaps { self.last()? } else { self.base };
        let is_chain = (self.base..=last).all(|level| self.side(level) == Some(side >> (level - self.base)));
        (is_chain && last >= self.base).then(|| self.levels[last.min(self.base + lod)][layer].unwrap().color)
    }

    fn define(&mut self, gl: &Gl, level: usize, random: &mut Rng) {
        let side = (8 >> level >> usize::from(random.u8(..8) == 0)).max(1);
        let mut all = Vec::new();
        for layer in 0..self.layers() {
            let color = any_color(random);
            let texels = vec![color; (side * side) as usize];
            if self.target == TEXTURE_2D_ARRAY {
                all.extend(texels);
            } else if random.u8(..16) > 0 {
                gl.square(self.image_target(layer), level as i32, &texels);
            } else {
                continue;
            }
            self.levels[level][layer] = Some(Layer { side, color });
        }
        if self.target == TEXTURE_2D_ARRAY {
            let data = PixelUnpackData::Slice(Some(all.as_bytes()));
            unsafe {
                gl.tex_image_3d(self.target, level as i32, RGBA as i32, side, side, 2, 0, RGBA, UNSIGNED_BYTE, data)
            };
        }
    }

    fn draw_into(&mut self, gl: &Gl, level: usize, layer: usize, color: Color) {
        let image = self.image_target(layer);
        let Some(drawn) = &mut self.levels[level][layer] else { return };
        drawn.color = color;
        unsafe {
            let framebuffer = gl.framebuffer();
            let texture = Some(self.texture);
            if image == TEXTURE_2D_ARRAY {
                gl.framebuffer_texture_layer(FRAMEBUFFER, COLOR_ATTACHMENT0, texture, level as i32, layer as i32);
            } else {
                gl.framebuffer_texture_2d(FRAMEBUFFER, COLOR_ATTACHMENT0, image, texture, level as i32);
            }
            gl.fill(color);
            gl.delete_framebuffer(framebuffer);
        }
    }

    fn generate(&mut self, gl: &Gl) {
        unsafe { gl.generate_mipmap(self.target) };
        let Some(last) = self.last() else { return gl.expect(INVALID_OPERATION) };
        for level in self.base + 1..=last {
            let halved = |layer: &Option<Layer>| layer.map(|layer| Layer { side: layer.side / 2, ..layer });
            self.levels[level] = self.levels[level - 1].iter().map(halved).collect();
        }
    }

    fn change(&mut self, gl: &Gl, random: &mut Rng) {
        let level = random.usize(..LEVELS);
        match random.u8(..10) {
            0..3 => self.define(gl, level, random),
            3..5 => self.draw_into(gl, level, random.usize(..self.layers()), any_color(random)),
            5 => self.generate(gl),
            6 => self.base = level,
            7 => self.max = level.max(random.usize(..LEVELS)),
            _ => self.mipmaps = random.u8(..4) > 0,
        }
        let filter = if self.mipmaps { NEAREST_MIPMAP_NEAREST } else { NEAREST };
        unsafe {
            gl.tex_parameter_i32(self.target, TEXTURE_BASE_LEVEL, self.base as i32);
            gl.tex_parameter_i32(self.target, TEXTURE_MAX_LEVEL, self.max as i32);
            gl.tex_parameter_i32(self.target, TEXTURE_MIN_FILTER, filter as i32);
        }
    }
}

fn follow_histories(target: u32, layers: usize, sampler: &str, coordinate: &str) {
    on_both(|gl| unsafe {
        let program = gl.covering_program(&format!(
            "uniform highp {sampler} image; uniform int lod, layer; out vec4 color;
            void main() {{ color = textureLod(image, {coordinate}, float(lod)); }}"
        ));
        let set = |name, value: usize| gl.uniform_1_i32(gl.get_uniform_location(program, name).as_ref(), value as i32);
        let mut complete = 0;
        for seed in 0..12 {
            let mut random = Rng::with_seed(seed);
            let levels = std::array::from_fn(|_| vec![None; layers]);
            let mut model = Model { target, texture: gl.texture(target), levels, base: 0, max: 3, mipmaps: true };
            for round in 0..4 {
                // Nothing is read until each pixel has its draw, so that the changes meet draws that still wait.
                let expected: [_; 16] = std::array::from_fn(|pixel| {
                    model.change(gl, &mut random);
                    let lod = random.usize(..LEVELS);
                    let layer = random.usize(..layers);
                    set("lod", lod);
                    set("layer", layer);
                    gl.viewport(pixel as i32 % SIDE, pixel as i32 / SIDE, 1, 1);
                    gl.cover();
                    model.expected(lod, layer)
                });
                let found: [_; 16] = std::array::from_fn(|pixel| gl.pixel(pixel as i32 % SIDE, pixel as i32 / SIDE));
                assert_eq!(found, expected.map(|color| color.unwrap_or(BLACK)), "seed {seed}, round {round}");
                complete += expected.iter().flatten().count();
            }
            gl.delete_texture(model.texture);
        }
        assert!(complete > 150, "only {complete} draws had a complete texture");
    });
}

#[test]
fn of_a_rectangle() {
    follow_histories(TEXTURE_2D, 1, "sampler2D", "uv");
}

#[test]
fn of_an_array() {
    follow_histories(TEXTURE_2D_ARRAY, 2, "sampler2DArray", "vec3(uv, layer)");
}

#[test]
fn of_a_cube_map() {
    follow_histories(TEXTURE_CUBE_MAP, 6, "samplerCube", "mat3(1 - layer % 2 * 2)[layer / 2]");
}
