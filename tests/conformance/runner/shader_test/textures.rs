//! The commands that make textures and set their parameters.

use anyhow::{Context, Result};
use chrisgfx::gfx3d::{Compare, Filter, Format, Sampler, TextureDescriptor, TextureKind};

use super::script::{Script, floats, unknown};
use crate::case::skip;

/// Red, green, blue, white, yellow, magenta, cyan and black.
const COLORS: [[u8; 4]; 8] = [
    [255, 0, 0, 255],
    [0, 255, 0, 255],
    [0, 0, 255, 255],
    [255, 255, 255, 255],
    [255, 255, 0, 255],
    [255, 0, 255, 255],
    [0, 255, 255, 255],
    [0, 0, 0, 255],
];

fn color_texture(kind: TextureKind, width: u32, height: u32, layers: u32) -> TextureDescriptor {
    TextureDescriptor { kind, layers, ..TextureDescriptor::d2(Format::Rgba8, width, height) }
}

impl Script<'_> {
    /// `words` follow `texture`.
    pub fn texture(&mut self, words: &[&str]) -> Result<()> {
        match *words {
            ["rgbw", "1D", unit] => {
                self.bind(unit, color_texture(TextureKind::D1, 4, 1, 1), |_, [x, ..]| COLORS[x as usize])
            }
            ["rgbw", "3D", unit] => self.bind(unit, color_texture(TextureKind::D3, 2, 2, 2), |_, [x, y, z]| {
                COLORS[(x + 2 * y + 4 * z) as usize]
            }),
            ["rgbw", unit, width, height] => {
                let (width, height) = (width.parse()?, height.parse()?);
                let quadrant = |x, y| usize::from(x >= width / 2) + 2 * usize::from(y >= height / 2);
                self.bind(unit, color_texture(TextureKind::D2, width, height, 1), |_, [x, y, _]| COLORS[quadrant(x, y)])
            }
            ["miptree", unit] => {
                self.bind(unit, color_texture(TextureKind::D2, 8, 8, 1).mipmapped(), |level, _| {
                    COLORS[level as usize]
                })?;
                self.texture_parameter("min", "nearest_mipmap_nearest")
            }
            ["checkerboard", unit, "0", width, height, ref colors @ ..] => {
                let (width, height) = (width.parse()?, height.parse()?);
                let channels = floats::<8>(colors)?.map(|channel| (channel * 255.0).round() as u8);
                let is_odd = |x, y| (x >= width / 2) != (y >= height / 2);
                let descriptor = color_texture(TextureKind::D2, width, height, 1);
                self.bind(unit, descriptor, |_, [x, y, _]| channels.as_chunks().0[usize::from(is_odd(x, y))])
            }
            ["shadow1D", unit, width] => self.depth_ramp(unit, TextureKind::D1, width.parse()?, 1),
            ["shadow2D" | "shadowRect", unit, width, height] => {
                self.depth_ramp(unit, TextureKind::D2, width.parse()?, height.parse()?)
            }
            _ => Err(unknown("texture ", words)),
        }
    }

    fn depth_ramp(&mut self, unit: &str, kind: TextureKind, width: u32, height: u32) -> Result<()> {
        let descriptor = TextureDescriptor { kind, ..TextureDescriptor::d2(Format::Depth24Stencil8, width, height) };
        let depth = |x| (f64::from(x) / f64::from(width - 1) * f64::from(0xff_ffff)).round() as u32;
        self.bind(unit, descriptor, |_, [x, ..]| (depth(x) << 8).to_le_bytes())?;
        self.texture_parameter("compare_func", "greater")
    }

    /// Puts a new texture on `unit`, whose `texel` is a function of the level and the place.
    fn bind(
        &mut self,
        unit: &str,
        descriptor: TextureDescriptor,
        texel: impl Fn(u32, [u32; 3]) -> [u8; 4],
    ) -> Result<()> {
        let client = &mut self.frame.client;
        let texture = client.create_texture(&descriptor)?;
        for region in (0..descriptor.levels).map(|level| descriptor.level(level)) {
            let (width, height) = (region.width, region.height);
            let places =
                (0..width * height * region.layers).map(|at| [at % width, at / width % height, at / (width * height)]);
            client.write_texture(
                texture,
                region,
                &places.flat_map(|place| texel(region.level, place)).collect::<Vec<_>>(),
            )?;
        }
        self.frame.textures.push(texture);
        Ok(client.bind_texture(self.frame.context, unit.parse()?, Some(texture))?)
    }

    pub fn texture_parameter(&mut self, name: &str, value: &str) -> Result<()> {
        // The mode spreads a comparison over four channels, so it means nothing to look-ups that give one float.
        let gives_vector = self.sources.iter().any(|source| source.contains("shadow1D") || source.contains("shadow2D"));
        let sampler: &mut Sampler =
            self.frame.client.sampler(*self.frame.textures.last().context("there is no texture")?)?;
        match (name, value.split_once("_mipmap_")) {
            ("min", Some((within, between))) => {
                (sampler.minify, sampler.mipmap) = (filter(within)?, Some(filter(between)?))
            }
            ("min", None) => (sampler.minify, sampler.mipmap) = (filter(value)?, None),
            ("mag", _) => sampler.magnify = filter(value)?,
            ("lod_bias", _) => sampler.lod_bias = value.parse()?,
            ("compare_func", _) => sampler.compare = Some(comparison(value)?),
            ("depth_mode", _) if value == "luminance" || !gives_vector => {}
            ("depth_mode", _) => return Err(skip("a depth texture mode other than luminance")),
            _ => return Err(unknown("texparameter ", &[name])),
        }
        Ok(())
    }
}

fn filter(name: &str) -> Result<Filter> {
    match name {
        "nearest" => Ok(Filter::Nearest),
        "linear" => Ok(Filter::Linear),
        _ => Err(skip(format_args!("the filter {name}"))),
    }
}

fn comparison(name: &str) -> Result<Compare> {
    Ok(match name {
        "never" => Compare::Never,
        "less" => Compare::Less,
        "equal" => Compare::Equal,
        "lequal" => Compare::LessEqual,
        "greater" => Compare::Greater,
        "notequal" => Compare::NotEqual,
        "gequal" => Compare::GreaterEqual,
        "always" => Compare::Always,
        _ => return Err(skip(format_args!("the comparison {name}"))),
    })
}
