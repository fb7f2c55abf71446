//! A back end with one context and one target, as the flags ask for.

use anyhow::{Context as _, Result, ensure};
use chrisgfx::Limits;
use chrisgfx::gfx3d::{Client, Context, Gfx3d, Mode, Owner, Screen, ScreenFormat, Target};
use chrisgfx::platform::{Host, Simd};
use chrisgfx::virgl::{HostRenderer, Messages};

use crate::input::one_of;
use crate::picture::{Picture, Size};

/// Tens of thousands of threads would exhaust the process, which the standard library answers with a panic.
const MOST_THREADS: i64 = 1024;
const SIMD_LEVELS: &[&str] = &["portable", "sse2", "avx2", "neon"];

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
    /// What draws
    #[arg(long, value_enum, default_value_t)]
    pub backend: Backend,
    /// Threads for the software back end
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u16).range(1..=MOST_THREADS))]
    pub threads: u16,
    /// The widest vectors to use, if the processor has them
    #[arg(long, value_name = "LEVEL", default_value = "avx2", value_parser = one_of::<Simd>(SIMD_LEVELS))]
    simd: Simd,
    /// Interpret shaders, as a kernel without executable memory does
    #[arg(long)]
    interpret: bool,
}

pub struct Renderer {
    pub gfx: Gfx3d,
    pub context: Context,
    pub target: Target,
    pub size: Size,
    messages: Option<Messages>,
}

fn start(gfx: &mut Gfx3d, size: Size) -> Result<(Context, Target)> {
    gfx.drop_owner(Owner::KERNEL);
    let mut client = gfx.client(Owner::KERNEL);
    let context = client.create_context()?;
    Ok((context, client.create_target(context, size.width, size.height)?))
}

impl Hardware {
    pub fn open(&self, size: Size, limits: &Limits) -> Result<Renderer> {
        let host = Host::new(self.threads.into(), self.simd);
        let platform = Box::leak(Box::new(if self.interpret { host.interpreting() } else { host }));
        let (mut gfx, mut messages) = (Gfx3d::new(platform, limits)?, None);
        if self.backend == Backend::Virgl {
            let gpu = HostRenderer::new().context("--backend virgl needs virglrenderer and EGL")?;
            messages = Some(gpu.messages());
            gfx.attach_gpu(Box::leak(Box::new(gpu)))?;
            gfx.boot(Mode::Virgl)?;
        }
        let (context, target) = start(&mut gfx, size)?;
        Ok(Renderer { gfx, context, target, size, messages })
    }
}

impl Renderer {
    pub fn client(&mut self) -> Client<'_> {
        self.gfx.client(Owner::KERNEL)
    }

    /// Starts afresh, with nothing but a context and a target of `size`.
    pub fn reset(&mut self, size: Size) -> Result<()> {
        (self.context, self.target) = start(&mut self.gfx, size)?;
        self.size = size;
        Ok(())
    }

    pub fn picture(&mut self) -> Result<Picture> {
        let (size, target) = (self.size, self.target);
        let mut rgba = vec![0; 4 * size.width as usize * size.height as usize];
        let screen = Screen { bytes: &mut rgba, pitch: 4 * size.width, format: ScreenFormat::Abgr8888 };
        self.client().present_into(target, screen)?;
        // The renderer goes on after what it cannot translate, and the picture would be silently wrong.
        let complaints = self.messages.as_ref().map(Messages::take).unwrap_or_default();
        ensure!(complaints.is_empty(), "virglrenderer complained: {complaints}");
        Ok(Picture { size, rgba })
    }
}
