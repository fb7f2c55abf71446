//! A value for each kind of argument in `calls.txt`.

use std::ffi::{CStr, c_char};

use glow::*;

use super::super::input::Input;

/// More than any call can reach with the counts, sizes, strides and pixel storage modes below.
const CLIENT_BYTES: usize = 32 << 20;
/// Counts and sizes beside a pointer are below this, or negative.
const MOST: u32 = 40;

/// A vertex shader and then its fragment shader.
pub const SOURCES: [&CStr; 6] = [
    c"#version 300 es
    in vec4 at; in ivec2 whole; layout(std140) uniform Block { vec4 table[8]; mat3 turn; }; out vec4 paint;
    flat out int id;
    void main() { id = gl_InstanceID + whole.x; paint = table[gl_VertexID] + turn[1].xyzz; gl_Position = at;
    gl_PointSize = at.x * 9.0; }",
    c"#version 300 es
    precision highp float; uniform highp sampler2DArray layers; in vec4 paint; flat in int id;
    layout(location = 0) out vec4 colors[2];
    void main() { colors[0] = texture(layers, paint.xyz); colors[1] = paint; gl_FragDepth = float(id) * 0.1; }",
    c"#version 300 es
    in vec4 at; uniform mat3 turn; out vec4 paint; void main() { paint = at;
    gl_Position = vec4(turn * at.xyz + at.zxy, 1); }",
    c"#version 300 es
    precision highp float; uniform highp usampler3D volume; in vec4 paint; out uvec4 color;
    void main() { color = texelFetch(volume, ivec3(paint * 99.0), int(paint.x * 3.0))
    + textureLod(volume, paint.xyz, paint.y); }",
    c"attribute vec4 at; uniform vec4 tints[3]; varying vec4 paint;
    void main() { paint = at + tints[int(at.x)]; gl_Position = at + tints[0]; }",
    c"precision mediump float; uniform sampler2D image; varying vec4 paint;
    void main() { if (paint.z > 0.9) discard; gl_FragColor = paint + texture2D(image, paint.xy); }",
];

const IDENTIFIERS: [&CStr; 8] = [c"paint", c"gl_Position", c"id", c"at", c"tints[2]", c"table[99999999999]", c"[", c""];

/// Internal format, format and type.
const FORMATS: [[u32; 3]; 16] = [
    [RGBA8, RGBA, UNSIGNED_BYTE],
    [RGBA, RGBA, UNSIGNED_BYTE],
    [RGB, RGB, UNSIGNED_SHORT_5_6_5],
    [LUMINANCE_ALPHA, LUMINANCE_ALPHA, UNSIGNED_BYTE],
    [BGRA, BGRA, UNSIGNED_BYTE],
    [R8, RED, UNSIGNED_BYTE],
    [SRGB8, RGB, UNSIGNED_BYTE],
    [RG8_SNORM, RG, BYTE],
    [RGBA16F, RGBA, FLOAT],
    [R11F_G11F_B10F, RGB, HALF_FLOAT],
    [RGBA8UI, RGBA_INTEGER, UNSIGNED_BYTE],
    [RGBA32I, RGBA_INTEGER, INT],
    [DEPTH_COMPONENT16, DEPTH_COMPONENT, UNSIGNED_SHORT],
    [DEPTH24_STENCIL8, DEPTH_STENCIL, UNSIGNED_INT_24_8],
    [DEPTH32F_STENCIL8, DEPTH_STENCIL, FLOAT_32_UNSIGNED_INT_24_8_REV],
    [STENCIL_INDEX8, RGBA, UNSIGNED_INT_2_10_10_10_REV],
];

#[rustfmt::skip]
fn choices(kind: &str) -> &'static [u32] {
    match kind {
        "null" => &[0],
        "one" => &[1],
        "mode" => &[TRIANGLES, POINTS, LINES, LINE_LOOP, LINE_STRIP, TRIANGLE_STRIP, TRIANGLE_FAN],
        "clear_mask" => &[COLOR_BUFFER_BIT, DEPTH_BUFFER_BIT, STENCIL_BUFFER_BIT, 0x4500],
        "clear_buffer" => &[COLOR, DEPTH, STENCIL, DEPTH_STENCIL],
        "capability" => &[
            BLEND, CULL_FACE, DEPTH_TEST, STENCIL_TEST, SCISSOR_TEST, POLYGON_OFFSET_FILL, RASTERIZER_DISCARD,
            PRIMITIVE_RESTART_FIXED_INDEX, SAMPLE_ALPHA_TO_COVERAGE, SAMPLE_COVERAGE, DEBUG_OUTPUT,
        ],
        "comparison" => &[LESS, NEVER, EQUAL, LEQUAL, GREATER, NOTEQUAL, GEQUAL, ALWAYS],
        "face" => &[FRONT, BACK, FRONT_AND_BACK],
        "winding" => &[CW, CCW],
        "equation" => &[FUNC_ADD, FUNC_SUBTRACT, FUNC_REVERSE_SUBTRACT, MIN, MAX],
        "factor" => &[ONE, ZERO, SRC_ALPHA, ONE_MINUS_SRC_ALPHA, DST_COLOR, CONSTANT_ALPHA, SRC_ALPHA_SATURATE],
        "operation" => &[KEEP, ZERO, REPLACE, INCR, DECR_WRAP, INVERT],
        "buffer_target" => &[
            ARRAY_BUFFER, ELEMENT_ARRAY_BUFFER, UNIFORM_BUFFER, TRANSFORM_FEEDBACK_BUFFER, PIXEL_PACK_BUFFER,
            PIXEL_UNPACK_BUFFER, COPY_READ_BUFFER,
        ],
        "indexed_target" => &[UNIFORM_BUFFER, TRANSFORM_FEEDBACK_BUFFER],
        "usage" => &[STATIC_DRAW, STREAM_DRAW, DYNAMIC_COPY],
        "access" => &[0x2, 0x3, 0x6, 0xa, 0x12, 0x22, 0x36],
        "component" => &[FLOAT, BYTE, UNSIGNED_SHORT, INT, HALF_FLOAT, FIXED, INT_2_10_10_10_REV],
        "stride" => &[0, 1, 3, 4, 12, 255],
        "unit" => &[TEXTURE0, TEXTURE1, TEXTURE31, TEXTURE31 + 1],
        "texture_target" => &[TEXTURE_2D, TEXTURE_3D, TEXTURE_2D_ARRAY, TEXTURE_CUBE_MAP],
        "image_target" => &[TEXTURE_2D, TEXTURE_2D, TEXTURE_CUBE_MAP_POSITIVE_X, TEXTURE_CUBE_MAP_NEGATIVE_Z],
        "level" => &[0, 0, 0, 0, 1, 1, 2, 4, 6, 13, 31, 32, !0],
        "place" => &[0, 0, 0, 0, 1, 4, 7, 0x7fff_ffff, !0],
        "size" => &[8, 8, 4, 4, 2, 1, 0, 3, 33, !0],
        "block_bytes" => &[32, 8, 16, 64, 256, 0],
        "compressed" => &[COMPRESSED_RGB8_ETC2, COMPRESSED_SRGB8_ALPHA8_ETC2_EAC, COMPRESSED_SIGNED_RG11_EAC],
        "pixel_store" => &[
            UNPACK_ALIGNMENT, UNPACK_ROW_LENGTH, UNPACK_IMAGE_HEIGHT, UNPACK_SKIP_ROWS, UNPACK_SKIP_PIXELS,
            UNPACK_SKIP_IMAGES, PACK_ALIGNMENT, PACK_ROW_LENGTH, PACK_SKIP_ROWS, PACK_SKIP_PIXELS,
        ],
        "sampling" => &[
            TEXTURE_MIN_FILTER, TEXTURE_MAG_FILTER, TEXTURE_WRAP_S, TEXTURE_BASE_LEVEL, TEXTURE_MAX_LEVEL,
            TEXTURE_MIN_LOD, TEXTURE_MAX_LOD, TEXTURE_COMPARE_MODE, TEXTURE_SWIZZLE_R,
        ],
        "setting" => &[
            NEAREST, LINEAR, LINEAR_MIPMAP_LINEAR, NEAREST_MIPMAP_NEAREST, MIRRORED_REPEAT, CLAMP_TO_EDGE,
            COMPARE_REF_TO_TEXTURE, ALPHA, 0, 1, 2, 0x7fff_ffff,
        ],
        "renderbuffer" => &[RENDERBUFFER],
        "framebuffer_target" => &[FRAMEBUFFER, READ_FRAMEBUFFER, DRAW_FRAMEBUFFER],
        "attachment" => &[
            COLOR_ATTACHMENT0, COLOR_ATTACHMENT1, DEPTH_ATTACHMENT, STENCIL_ATTACHMENT, DEPTH_STENCIL_ATTACHMENT, BACK,
            NONE, COLOR_ATTACHMENT15,
        ],
        "stage" => &[VERTEX_SHADER, FRAGMENT_SHADER],
        "capture_mode" => &[INTERLEAVED_ATTRIBS, SEPARATE_ATTRIBS],
        "feedback" => &[TRANSFORM_FEEDBACK],
        "query_target" => &[ANY_SAMPLES_PASSED, ANY_SAMPLES_PASSED_CONSERVATIVE, TRANSFORM_FEEDBACK_PRIMITIVES_WRITTEN],
        "fence" => &[SYNC_GPU_COMMANDS_COMPLETE],
        "labelled" => &[BUFFER, TEXTURE, PROGRAM, SHADER, FRAMEBUFFER, VERTEX_ARRAY, QUERY],
        "application" => &[DEBUG_SOURCE_APPLICATION],
        "parameter" => &[
            QUERY_RESULT, LINK_STATUS, ACTIVE_UNIFORM_MAX_LENGTH, UNIFORM_OFFSET, UNIFORM_BLOCK_ACTIVE_UNIFORM_INDICES,
            UNIFORM_BUFFER_SIZE, CURRENT_VERTEX_ATTRIB, RENDERBUFFER_RED_SIZE, FRAMEBUFFER_ATTACHMENT_RED_SIZE,
            FRAMEBUFFER_ATTACHMENT_OBJECT_NAME, IMPLEMENTATION_COLOR_READ_FORMAT, SAMPLES, DEPTH_BITS, CURRENT_PROGRAM,
        ],
        _ => panic!("{kind} is no kind of argument"),
    }
}

pub struct Arguments<'a> {
    pub input: Input,
    gl: &'a Context,
    /// Attributes may then lie in the client's memory, so draws keep to small numbers.
    has_client_arrays: bool,
    /// That of the last internal format, so that a format and a type go with it.
    format: [u32; 3],
    data: Vec<u8>,
    out: Vec<u64>,
    numbers: [u32; MOST as usize],
    texts: [*const c_char; MOST as usize],
}

impl<'a> Arguments<'a> {
    pub fn new(mut input: Input, gl: &'a Context) -> Self {
        let mut data = vec![0; CLIENT_BYTES];
        let seed = input.byte();
        data.iter_mut()
            .zip(0..4096_u32)
            .for_each(|(byte, at)| *byte = (at * at / 3 * u32::from(seed % 8)) as u8 & seed);
        Self {
            has_client_arrays: input.pick(&[false, true]),
            input,
            gl,
            format: FORMATS[0],
            data,
            out: vec![0; CLIENT_BYTES / 8],
            numbers: [0; _],
            texts: [std::ptr::null(); _],
        }
    }

    pub fn floats(&mut self) -> [f32; 4] {
        const FLOATS: [f32; 9] = [0.0, 1.0, 0.5, -0.75, 7.5, 1e30, -1e30, f32::INFINITY, f32::NAN];
        let byte = usize::from(self.input.byte());
        [1, 3, 9, 27].map(|step| FLOATS[byte / step % FLOATS.len()])
    }

    pub fn word(&mut self, kind: &str) -> i64 {
        let signed = |word: u32| i64::from(word.cast_signed());
        match kind {
            "word" => signed(self.input.word(MOST)),
            "small" => self.bounded(5),
            "count" => self.bounded(MOST),
            "program" => self.bounded(12),
            "vertex" if self.has_client_arrays => self.bounded(MOST),
            "vertex" => self.word("word"),
            "offset" => self.word("word").wrapping_mul(self.input.pick(&[4, 1, 256, 1 << 32])),
            "index_type" => {
                let widest = if self.has_client_arrays { UNSIGNED_SHORT } else { UNSIGNED_INT };
                self.input.pick(&[UNSIGNED_BYTE, UNSIGNED_SHORT, widest]).into()
            }
            "internal" => {
                self.format = self.input.pick(&FORMATS);
                self.format[0].into()
            }
            "format" => self.format[1].into(),
            "type" => self.format[2].into(),
            "data" => address(self.data.as_ptr()),
            "out" => address(self.out.as_mut_ptr()),
            "indices" => self.offset_or(ELEMENT_ARRAY_BUFFER_BINDING, "data"),
            "unpacked" => self.offset_or(PIXEL_UNPACK_BUFFER_BINDING, "data"),
            "packed" => self.offset_or(PIXEL_PACK_BUFFER_BINDING, "out"),
            "attribute" => self.offset_or(ARRAY_BUFFER_BINDING, if self.has_client_arrays { "data" } else { "null" }),
            "names" => self.list("small"),
            "attachments" => self.list("attachment"),
            "identifier" => address(self.input.pick(&IDENTIFIERS).as_ptr()),
            "identifiers" => self.text_list(&IDENTIFIERS),
            "source" => self.text_list(&SOURCES),
            _ => signed(self.input.pick(choices(kind))),
        }
    }

    /// Below `limit`, or negative.
    fn bounded(&mut self, limit: u32) -> i64 {
        i64::from(self.input.word(limit).cast_signed() % limit.cast_signed())
    }

    fn offset_or(&mut self, binding: u32, kind: &str) -> i64 {
        // SAFETY: a context is current.
        self.word(if unsafe { self.gl.get_parameter_i32(binding) } == 0 { kind } else { "offset" })
    }

    fn list(&mut self, kind: &str) -> i64 {
        let pair = [self.word(kind), self.word(kind)];
        self.numbers = std::array::from_fn(|at| pair[at % 2] as u32);
        address(self.numbers.as_ptr())
    }

    fn text_list(&mut self, texts: &[&'static CStr]) -> i64 {
        let first = usize::from(self.input.byte());
        self.texts = std::array::from_fn(|at| texts[(first + at) % texts.len()].as_ptr());
        address(self.texts.as_ptr())
    }
}

fn address<T>(pointer: *const T) -> i64 {
    pointer.expose_provenance() as i64
}
