//! The uniforms that shaders expect to be set, under the names that their hosts have given them.

use anyhow::{Context, Result};
use chrisgfx::csir::Space;
use chrisgfx::program::{Program, Reflection, Shader};

use super::settings::Bound;
use crate::input::{Convention, Language};
use crate::picture::Size;

pub const TIME_NAMES: [&str; 5] = ["time", "u_time", "uTime", "iTime", "iGlobalTime"];
pub const FRAME_NAMES: [&str; 2] = ["iFrame", "FrameCount"];
const SIZE_NAMES: [&str; 5] = ["resolution", "u_resolution", "uResolution", "iResolution", "OutputSize"];
const SAMPLE_RATE: f64 = 44100.0;
/// By columns, from RetroArch's unit square to clip space.
const UNIT_SQUARE: [f64; 16] = [2., 0., 0., 0., 0., 2., 0., 0., 0., 0., -1., 0., -1., -1., 0., 1.];

/// When a frame is shown.
#[derive(Clone, Copy)]
pub struct Moment {
    pub seconds: f64,
    pub frames_per_second: f64,
}

pub struct Uniforms<'p> {
    pub program: &'p Program,
    pub reflection: &'p Reflection,
    /// Those that the user sets.
    pub reserved: Vec<&'p str>,
}

impl Uniforms<'_> {
    /// Sets a uniform or an element from as many `values` as it takes, if the shader has it and they are enough.
    fn offer(&self, name: &str, values: &[f64]) -> Result<()> {
        let array = name.split('[').next().unwrap_or(name);
        if let Some(location) = self.reflection.uniform_location(name)
            && let Some(uniform) = self.reflection.uniforms().find(|uniform| uniform.name == array)
            && let Some(values) = values.get(..uniform.shape.components() as usize)
            && !self.reserved.contains(&name)
            && !self.reserved.contains(&array)
        {
            self.program.set_at(location, values).with_context(|| format!("cannot set {name:?}"))?;
        }
        Ok(())
    }

    /// Makes the matrices that a vertex shader gives no value the identity, so that they leave the quad where it is.
    pub fn set_matrices(&self, language: &Language, vertex: &Shader) -> Result<()> {
        let initialized = language.with_scratch(|scratch| {
            let module = vertex.module(scratch)?;
            let globals = module.globals().map(|id| module.global(id));
            let initialized = globals.filter(|global| global.space == Space::Uniform && global.initializer.is_some());
            Ok(initialized.map(|global| module.name(global.name).to_owned()).collect::<Vec<_>>())
        })?;
        for uniform in self.reflection.uniforms().filter(|it| it.shape.is_matrix() && it.vertex_offset.is_some()) {
            if !initialized.iter().any(|name| name == uniform.name) {
                let column = |column| (0..uniform.shape.rows).map(move |row| f64::from(row == column));
                let identity: Vec<_> = (0..uniform.shape.columns).flat_map(column).collect();
                self.program.set_at(uniform.location, &identity.repeat(uniform.elements as usize))?;
            }
        }
        Ok(())
    }

    /// Sets what is the same in every frame.
    pub fn set_constants(&self, convention: &Convention, size: Size, pictures: &[Bound]) -> Result<()> {
        let sides = |size: Size| [size.width.into(), size.height.into(), 1.0];
        SIZE_NAMES.iter().try_for_each(|name| self.offer(name, &sides(size)))?;
        self.offer("iSampleRate", &[SAMPLE_RATE])?;
        for picture in pictures {
            if let Some(channel) = picture.sampler.strip_prefix("iChannel") {
                self.offer(&format!("iChannelResolution[{channel}]"), &sides(picture.size))?;
            }
        }
        let Convention::RetroArch(parameters) = convention else { return Ok(()) };
        // Of two lines for one parameter, RetroArch takes the first.
        parameters.iter().rev().try_for_each(|parameter| self.offer(&parameter.name, &[parameter.initial]))?;
        self.offer("MVPMatrix", &UNIT_SQUARE)?;
        self.offer("FrameDirection", &[1.0])?;
        for uniform in self.reflection.uniforms() {
            if let Some(pass) = uniform.name.strip_suffix("InputSize").or(uniform.name.strip_suffix("TextureSize")) {
                let of = |sampler: &str| pictures.iter().find(|picture| picture.sampler == sampler);
                let picture = of(&format!("{pass}Texture")).or(of("Texture"));
                self.offer(uniform.name, &sides(picture.map_or(size, |picture| picture.size)))?;
            }
        }
        Ok(())
    }

    /// Sets the clocks other than the time uniform itself.
    pub fn set_clocks(&self, moment: Moment) -> Result<()> {
        let Moment { seconds, frames_per_second } = moment;
        FRAME_NAMES.iter().try_for_each(|name| self.offer(name, &[(seconds * frames_per_second).round()]))?;
        self.offer("iTimeDelta", &[frames_per_second.recip()])?;
        self.offer("iFrameRate", &[frames_per_second])?;
        // A fixed day, so that a shader always gives the same picture. Months count from 0.
        self.offer("iDate", &[2000.0, 0.0, 1.0, seconds])?;
        (0..4).try_for_each(|channel| self.offer(&format!("iChannelTime[{channel}]"), &[seconds]))
    }
}
