//! Pipeline state, with OpenGL's meanings.

/// Declares an enum whose variants are OpenGL's, in the order in which the C API numbers them.
macro_rules! choices {
    ($(#[$doc:meta])* $name:ident { $($body:tt)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, strum::FromRepr)]
        #[allow(missing_docs, reason = "named as in OpenGL")]
        #[repr(u8)]
        #[non_exhaustive]
        pub enum $name { $($body)* }
    };
}

choices!(
    /// What the vertices of a draw make. The last vertex of each gives its `flat` values.
    Primitive { Points, Lines, LineLoop, LineStrip, Triangles, TriangleStrip, TriangleFan }
);
choices!(
    /// When a new value passes against the stored one.
    Compare { Never, Less, Equal, LessEqual, Greater, NotEqual, GreaterEqual, Always }
);
choices!(
    /// The triangles that are not drawn.
    Cull { None, Front, Back }
);
choices!(
    /// The order of a triangle's corners, with clip-space y up.
    Winding { CounterClockwise, Clockwise }
);
choices!(
    /// What becomes of a stencil value.
    StencilOp { Keep, Zero, Replace, Increment, Decrement, IncrementWrap, DecrementWrap, Invert }
);
choices!(
    /// How the weighted source and destination combine. `Min` and `Max` ignore the weights.
    BlendEquation { Add, Subtract, ReverseSubtract, Min, Max }
);
choices!(
    /// The weight of the source or the destination.
    BlendFactor {
        Zero, One,
        SourceColor, OneMinusSourceColor, SourceAlpha, OneMinusSourceAlpha,
        DestinationColor, OneMinusDestinationColor, DestinationAlpha, OneMinusDestinationAlpha,
        ConstantColor, OneMinusConstantColor, ConstantAlpha, OneMinusConstantAlpha,
        SourceAlphaSaturate,
    }
);
choices!(
    /// How neighbouring texels, or levels, combine.
    Filter { Nearest, Linear }
);
choices!(
    /// What lies beyond a texture's edge.
    Wrap { Repeat, ClampToEdge, MirroredRepeat, ClampToBorder }
);

impl Primitive {
    /// How many of `count` vertices make whole primitives.
    pub(crate) const fn whole(self, count: u32) -> u32 {
        match self {
            Self::Points => count,
            Self::Lines => count - count % 2,
            Self::Triangles => count - count % 3,
            Self::LineLoop | Self::LineStrip if count >= 2 => count,
            Self::TriangleStrip | Self::TriangleFan if count >= 3 => count,
            Self::LineLoop | Self::LineStrip | Self::TriangleStrip | Self::TriangleFan => 0,
        }
    }
}

bitflags::bitflags! {
    /// The channels that draws and clears write.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct ColorMask: u8 {
        /// Red.
        const RED = 1;
        /// Green.
        const GREEN = 2;
        /// Blue.
        const BLUE = 4;
        /// Alpha.
        const ALPHA = 8;
    }
}

/// A rectangle of pixels.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Rect {
    /// Its first column.
    pub x: i32,
    /// Its first row.
    pub y: i32,
    /// How many columns.
    pub width: u32,
    /// How many rows.
    pub height: u32,
}

/// The stencil test of front or of back faces.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct StencilFace {
    /// Compares the reference with the stored value.
    pub compare: Compare,
    /// The reference.
    pub reference: u8,
    /// The bits that are compared.
    pub read_mask: u8,
    /// The bits that change.
    pub write_mask: u8,
    /// When the stencil test fails.
    pub fail: StencilOp,
    /// When it passes, and the depth test fails.
    pub depth_fail: StencilOp,
    /// When both pass.
    pub pass: StencilOp,
}

impl Default for StencilFace {
    fn default() -> Self {
        let (compare, keep) = (Compare::Always, StencilOp::Keep);
        Self { compare, reference: 0, read_mask: 255, write_mask: 255, fail: keep, depth_fail: keep, pass: keep }
    }
}

/// The stencil test. Points and lines face the front.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Stencil {
    /// For front faces.
    pub front: StencilFace,
    /// For back faces.
    pub back: StencilFace,
}

/// The blending of colour, or of alpha.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BlendChannel {
    /// The weight of the shader's output.
    pub source: BlendFactor,
    /// The weight of what is in the target.
    pub destination: BlendFactor,
    /// How they combine.
    pub equation: BlendEquation,
}

impl BlendChannel {
    /// What it comes to where the target has no alpha.
    pub(crate) fn over_opaque(self) -> Self {
        let [source, destination] = [self.source, self.destination].map(|factor| match factor {
            BlendFactor::DestinationAlpha => BlendFactor::One,
            BlendFactor::OneMinusDestinationAlpha | BlendFactor::SourceAlphaSaturate => BlendFactor::Zero,
            other => other,
        });
        Self { source, destination, ..self }
    }
}

/// Blending, for every colour attachment that does not hold integers.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Blend {
    /// For red, green and blue.
    pub color: BlendChannel,
    /// For alpha.
    pub alpha: BlendChannel,
    /// The colour of the constant factors.
    pub constant: [f32; 4],
}

impl Blend {
    /// Ordinary transparency.
    pub const ALPHA: Self = Self::sum(BlendFactor::SourceAlpha, BlendFactor::OneMinusSourceAlpha);

    /// The weighted sum, alike on all four channels.
    pub const fn sum(source: BlendFactor, destination: BlendFactor) -> Self {
        let channel = BlendChannel { source, destination, equation: BlendEquation::Add };
        Self { color: channel, alpha: channel, constant: [0.0; 4] }
    }
}

/// What is added to the depth of triangles.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct PolygonOffset {
    /// Times the steepest slope of depth.
    pub factor: f32,
    /// Times the smallest step of depth.
    pub units: f32,
}

/// Everything between the shaders and the target.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct State {
    /// The depth test. Without it, or without a depth attachment, depth is neither tested nor written.
    pub depth_test: Option<Compare>,
    /// Whether a fragment that passes the depth test writes its depth.
    pub depth_write: bool,
    /// The triangles that are not drawn.
    pub cull: Cull,
    /// The winding of front faces.
    pub front_face: Winding,
    /// The stencil test. It needs an attachment with stencil.
    pub stencil: Option<Stencil>,
    /// The only pixels that draws and clears touch.
    pub scissor: Option<Rect>,
    /// The channels that draws and clears write.
    pub color_mask: ColorMask,
    /// Blending. Without it the output replaces the pixel.
    pub blend: Option<Blend>,
    /// The offset of triangles' depth.
    pub polygon_offset: PolygonOffset,
}

impl Default for State {
    /// The depth test is on, and everything else is off.
    fn default() -> Self {
        Self {
            depth_test: Some(Compare::Less),
            depth_write: true,
            cull: Cull::None,
            front_face: Winding::CounterClockwise,
            stencil: None,
            scissor: None,
            color_mask: ColorMask::all(),
            blend: None,
            polygon_offset: PolygonOffset::default(),
        }
    }
}

/// How a texture is read.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Sampler {
    /// Where texels are smaller than pixels.
    pub minify: Filter,
    /// Where texels are larger than pixels.
    pub magnify: Filter,
    /// Between levels. Without it only level 0 is sampled.
    pub mipmap: Option<Filter>,
    /// Along each axis.
    pub wrap: [Wrap; 3],
    /// The colour beyond the edge, for [`Wrap::ClampToBorder`].
    pub border: [f32; 4],
    /// Added to the level of detail.
    pub lod_bias: f32,
    /// The least level of detail, after the bias.
    pub min_lod: f32,
    /// The greatest.
    pub max_lod: f32,
    /// How a shadow sampler compares its reference with a texel. `None` is `LessEqual`.
    pub compare: Option<Compare>,
}

impl Sampler {
    /// One filter within and between levels, and one wrap mode on all axes.
    pub const fn new(filter: Filter, mipmap: Option<Filter>, wrap: Wrap) -> Self {
        Self {
            minify: filter,
            magnify: filter,
            mipmap,
            wrap: [wrap; 3],
            border: [0.0; 4],
            lod_bias: 0.0,
            min_lod: -1000.0,
            max_lod: 1000.0,
            compare: None,
        }
    }
}

impl Default for Sampler {
    /// The nearest texel of level 0, clamped to the edge.
    fn default() -> Self {
        Self::new(Filter::Nearest, None, Wrap::ClampToEdge)
    }
}
