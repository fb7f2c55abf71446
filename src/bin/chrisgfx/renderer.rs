//! A back end with one context and one target, as the flags ask for.

use std::num::NonZeroU16;

use anyhow::{Context as _, Result, ensure};
use chrisgfx::Limits;
use chrisgfx::gfx3d::{Client, Context, Gfx3d, Mode, Owner, Screen, ScreenFormat, Target};
use chrisgfx::platform::{Host, Simd};
use chrisgfx::virgl::{HostRenderer, Messages};

use crate::input::one_of;
use crate::picture::{Picture, Size};

#[derive(Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Backend {
    /// The CPU
    #[default]
    Software,
    /// This machine's virglrenderer, as QEMU would use it
    Virgl,
}

/// Where to draw.
#[derive(Clone, Copy, clap::Args)]
pub struct Hardware {
    #[arg(long, value_enum, default_value_t)]
    pub backend: Backend,
    /// Threads for the software back end [default: 1]
    #[arg(long, value_name = "N")]
    pub threads: Option<NonZeroU16>,
    /// The widest vectors to use [default: the best that the processor has]
    #[arg(long, value_name = "LEVEL", value_parser = one_of::<Simd>(&["portable", "sse2", "avx2"]))]
    pub simd: Option<Simd>,
}

pub struct Renderer {
    pub gfx: Gfx3d,
    pub context: Context,
    pub target: Target,
    pub size: Size,
    messages: Option<Messages>,
}

impl Hardware {
    pub fn threads(&self) -> usize {
        self.threads.map_or(1, |threads| threads.get().into())
    }

    pub fn open(&self, size: Size) -> Result<Renderer> {
        let platform = Box::leak(Box::new(Host::new(self.threads(), self.simd.unwrap_or(Simd::Avx2))));
        let (mut gfx, mut messages) = (Gfx3d::new(platform, &Limits::GENERAL)?, None);
        if self.backend == Backend::Virgl {
            let gpu = HostRenderer::new().context("--backend virgl needs virglrenderer and EGL")?;
            messages = Some(gpu.messages());
            gfx.attach_gpu(Box::leak(Box::new(gpu)))?;
            gfx.boot(Mode::Virgl)?;
        }
        let mut client = gfx.client(Owner::KERNEL);
        let context = client.create_context()?;
        let target = client.create_target(context, size.width, size.height)?;
        Ok(Renderer { gfx, context, target, size, messages })
    }
}

impl Renderer {
    pub fn client(&mut self) -> Client<'_> {
        self.gfx.client(Owner::KERNEL)
    }

    /// Starts afresh, with nothing but a context and a target of `size`.
    pub fn reset(&mut self, size: Size) -> Result<()> {
        self.gfx.drop_owner(Owner::KERNEL);
        let mut client = self.gfx.client(Owner::KERNEL);
        self.context = client.create_context()?;
        (self.target, self.size) = (client.create_target(self.context, size.width, size.height)?, size);
        Ok(())
    }

    pub fn picture(&mut self) -> Result<Picture> {
        let (size, target) = (self.size, self.target);
        let mut rgba = vec![0; 4 * size.width as usize * size.height as usize];
        self.client()
            .present_into(target, Screen { bytes: &mut rgba, pitch: 4 * size.width, format: ScreenFormat::Abgr8888 })?;
        // The renderer goes on after what it cannot translate, and the picture would be silently wrong.
        let complaints = self.messages.as_ref().map(Messages::take).unwrap_or_default();
        ensure!(complaints.is_empty(), "virglrenderer complained: {complaints}");
        Ok(Picture { size, rgba })
    }
}
