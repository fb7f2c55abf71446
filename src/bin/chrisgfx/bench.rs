//! `chrisgfx bench`.

use std::num::NonZeroU32;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::Result;
use chrisgfx::Limits;
use chrisgfx::gfx3d::{Format, Stencil, StencilFace, StencilOp, TextureDescriptor};
use rustix::time::{ClockId, clock_gettime};
use serde_json::json;

use crate::files;
use crate::input::Language;
use crate::picture::Output;
use crate::renderer::{Backend, Hardware, Renderer};
use crate::report::Report;
use crate::scene::{Description, Scene};

const WARM_UP_FRAMES: usize = 2;
const RECOMPILES: usize = 9;

#[derive(clap::Args)]
#[command(after_help = "Example:\n  chrisgfx bench scenes/voxel --threads 2 --simd sse2 -o voxel.ppm")]
pub struct Args {
    /// A directory with a scene.txt
    scene: PathBuf,
    /// How many frames to time
    #[arg(long, default_value = "30")]
    frames: NonZeroU32,
    /// Also write the last frame: .png or .ppm
    #[arg(short, long)]
    output: Option<Output>,
    #[command(flatten)]
    hardware: Hardware,
    #[command(flatten)]
    language: Language,
}

#[derive(Clone, Copy)]
struct Time {
    wall: Duration,
    /// Of all threads.
    cpu: Duration,
}

fn timed(work: impl FnOnce() -> Result<()>) -> Result<Time> {
    let cpu_time = || Duration::try_from(clock_gettime(ClockId::ProcessCPUTime));
    let (wall, cpu) = (Instant::now(), cpu_time()?);
    work()?;
    Ok(Time { wall: wall.elapsed(), cpu: cpu_time()? - cpu })
}

fn milliseconds(time: Duration) -> f64 {
    time.as_micros() as f64 / 1000.0
}

fn best_and_median(times: impl Iterator<Item = Duration>) -> [f64; 2] {
    let mut times: Vec<_> = times.collect();
    times.sort();
    [times[0], times[times.len() / 2]].map(milliseconds)
}

/// Linux alone tells.
fn peak_rss_kib() -> Option<u64> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    status.lines().find_map(|line| line.strip_prefix("VmHWM:"))?.split_whitespace().next()?.parse().ok()
}

/// Draws one more frame, in which the stencil counts up to 255 fragments for each pixel.
fn count_fragments(renderer: &mut Renderer, scene: &Scene) -> Result<u64> {
    let (context, size) = (renderer.context, renderer.size);
    let mut client = renderer.client();
    let descriptor = TextureDescriptor::d2(Format::Depth24Stencil8, size.width, size.height);
    let texture = client.create_texture(&descriptor)?;
    let target = client.create_texture_target(context, &[], Some(texture.into()))?;
    let counting = StencilFace { pass: StencilOp::Increment, ..StencilFace::default() };
    client.state(context)?.stencil = Some(Stencil { front: counting, back: counting });
    scene.draw(&mut client, target)?;
    let mut texels = vec![0; 4 * size.width as usize * size.height as usize];
    client.read_texture(texture, descriptor.level(0), &mut texels)?;
    Ok(texels.iter().step_by(4).map(|&count| u64::from(count)).sum())
}

pub fn run(args: &Args) -> Result<()> {
    let (description, language) = (Description::read(&args.scene)?, &args.language);
    let shaders = description.open_shaders(language)?;
    let mut renderer = args.hardware.open(description.size()?, &language.limits(Limits::GENERAL))?;
    let (context, target) = (renderer.context, renderer.target);
    let mut scene = Scene::upload(&description, &mut renderer.client(), context)?;

    let first = timed(|| {
        scene.use_program(&mut renderer.client(), &shaders.link(language, &mut Report::Text)?, &[])?;
        scene.draw(&mut renderer.client(), target)
    })?;
    (0..WARM_UP_FRAMES).try_for_each(|_| scene.draw(&mut renderer.client(), target))?;
    renderer.gfx.reset_stats();
    let frames = (0..args.frames.get()).map(|_| timed(|| scene.draw(&mut renderer.client(), target)));
    let frames: Vec<_> = frames.collect::<Result<_>>()?;
    let (stats, peak_rss_kib) = (renderer.gfx.stats(), peak_rss_kib());
    if let Some(output) = &args.output {
        output.write(&renderer.picture()?)?;
    }
    let build_quietly = || shaders.link(language, &mut Report::Json(Vec::new())).map(drop);
    let builds: Vec<_> = (0..RECOMPILES).map(|_| timed(build_quietly)).collect::<Result<_>>()?;

    let [best, median] = best_and_median(frames.iter().map(|time| time.wall));
    let [best_cpu, median_cpu] = best_and_median(frames.iter().map(|time| time.cpu));
    let per_frame = |total: u64| total / u64::from(args.frames.get());
    let renderer_name = match args.hardware.backend {
        Backend::Software => format!("chrisgfx software (threads: {})", args.hardware.threads),
        Backend::Virgl => "chrisgfx virgl".to_owned(),
    };
    let figures = json!({
        "scene": args.scene.to_string_lossy(),
        "renderer": renderer_name,
        "version": env!("CARGO_PKG_VERSION"),
        "frames": args.frames,
        "first_frame_ms": milliseconds(first.wall),
        "first_frame_cpu_ms": milliseconds(first.cpu),
        "best_ms": best,
        "median_ms": median,
        "best_cpu_ms": best_cpu,
        "median_cpu_ms": median_cpu,
        "compile_link_cpu_ms": best_and_median(builds.iter().map(|time| time.cpu))[0],
        "fragments_passed": count_fragments(&mut renderer, &scene)?,
        "peak_rss_kib": peak_rss_kib,
        "submits_per_frame": per_frame(stats.submits),
        "dwords_per_frame": per_frame(stats.dwords),
        "uploads_per_frame": per_frame(stats.uploads),
    });
    files::print(format!("{figures}\n"))
}
