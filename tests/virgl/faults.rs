//! A device that fails in each way at each request.

use chrisgfx::Limits;
use chrisgfx::gfx3d::*;
use chrisgfx::virgl::Gpu;
use zerocopy::IntoBytes;

use crate::counting::Counting;
use crate::probe::{FAULTS, Fault, Probe, Schedule};
use crate::rig::*;

/// A GPU with a plan of failure, and a way to look behind it.
pub trait Subject: Sized {
    /// Whether it makes real pictures.
    const DRAWS: bool;

    fn new() -> Option<Self>;
    /// Lends the GPU to `work`, and then shuts it down.
    fn with_gpu(&self, work: impl FnOnce(&'static mut dyn Gpu));
    fn schedule<T>(&self, look: impl FnOnce(&mut Schedule) -> T) -> T;
    /// Checks what is left after `fault`, once all has been dropped.
    fn assert_clean(&self, fault: Fault);
}

impl Subject for Probe {
    const DRAWS: bool = true;

    fn new() -> Option<Self> {
        Self::new()
    }

    fn with_gpu(&self, work: impl FnOnce(&'static mut dyn Gpu)) {
        work(Box::leak(Box::new(self.clone())));
    }

    fn schedule<T>(&self, look: impl FnOnce(&mut Schedule) -> T) -> T {
        look(&mut self.record().schedule)
    }

    fn assert_clean(&self, fault: Fault) {
        if fault == Fault::Silence {
            // The probe itself refuses to free a block that the device may write.
            assert!(self.record().schedule.unanswered <= 2, "a silent device was waited for again and again");
        } else {
            self.assert_empty();
        }
    }
}

/// A frame with a request of every kind.
struct Scene {
    mesh: Mesh,
    texture: Texture,
}

impl Scene {
    const TEXTURE: TextureDescriptor = TextureDescriptor::d2(Format::Rgba8, 2, 2);

    fn new(rig: &mut Rig) -> Self {
        let (mesh, texture) = (rig.client().create_mesh(Usage::Static).unwrap(), rig.texture(Self::TEXTURE, noise));
        rig.shade_square("uniform sampler2D image;", "texture(image, uv)");
        rig.bind(0, texture, Sampler::default());
        Self { mesh, texture }
    }

    fn draw(&self, rig: &mut Rig) -> Result<Vec<u32>, Error> {
        let (target, mut pixels) = (rig.target, vec![0; (SIZE * SIZE) as usize]);
        let (mut client, context) = rig.parts();
        client.begin(context, target)?;
        client.clear(context, &Clear::all(BACKGROUND))?;
        // The second does not fit where the first was.
        for squares in [1, 400] {
            client.upload_mesh(self.mesh, &CORNERS, vec![SQUARE; squares].as_bytes(), Indices::U16(&[0, 1, 2]))?;
        }
        client.write_texture(self.texture, Self::TEXTURE.level(0), [1, 2, 3, 4].map(noise).as_bytes())?;
        client.draw(context, self.mesh)?;
        client.end(context)?;
        // Software goes on without a screen, if the device has none to offer any more.
        match client.present(target) {
            Err(error) if rig.gfx.backend() != BackendKind::Software => return Err(error),
            _ => rig.client().read_target(target, &mut pixels)?,
        }
        Ok(pixels)
    }
}

/// Runs a frame whose request number `request` fails. Returns whether the frame had so many.
fn fail_in_frame<S: Subject>(subject: &S, mode: Mode, fault: Fault, request: usize, expected: &[u32]) -> bool {
    let (platform, mut reached) = (Counting::new(1), false);
    subject.with_gpu(|gpu| {
        let mut rig = Rig::new(platform, &Limits::GENERAL, mode, Some(gpu));
        let scene = Scene::new(&mut rig);
        assert_eq!(differences(&scene.draw(&mut rig).unwrap(), expected) == 0, S::DRAWS);
        let at = subject.schedule(|schedule| schedule.plan.insert((schedule.requests + request, fault)).0);
        let stricken = scene.draw(&mut rig);
        reached = subject.schedule(|schedule| schedule.requests > at || schedule.plan.take().is_none());
        if !reached {
            return;
        }
        // A context that dies at the last request is found out in the next frame.
        let next = scene.draw(&mut rig);
        if rig.gfx.backend() == BackendKind::Virgl {
            // A resource, or the scanout, was refused. That costs one call.
            assert!(fault == Fault::Error && matches!(stricken, Err(Error::Unsupported(_))), "{stricken:?}");
            assert_eq!(differences(&next.unwrap(), expected) == 0, S::DRAWS);
        } else if mode == Mode::Auto {
            // The frame that lost its work says so, or else is whole.
            for frame in [stricken, next] {
                assert!(
                    matches!(frame, Err(Error::Lost(_))) || !S::DRAWS || differences(&frame.unwrap(), expected) == 0
                );
            }
            assert_eq!((rig.gfx.backend(), rig.gfx.stats().degraded), (BackendKind::Software, true));
            // A frame that failed halfway is still open.
            _ = scene.draw(&mut rig);
            assert!(scene.draw(&mut rig).unwrap() == expected);
        } else {
            let reported = stricken.and(next).err();
            assert!(matches!(reported, Some(Error::Lost(_) | Error::Unavailable)), "{reported:?}");
            assert_eq!(rig.gfx.backend(), BackendKind::VirglLost);
            assert_eq!(scene.draw(&mut rig), Err(Error::Unavailable));
        }
    });
    subject.assert_clean(if reached { fault } else { Fault::Error });
    assert_eq!(platform.live_bytes(), 0);
    reached
}

pub fn fail_each_request_of_a_frame<S: Subject>(mode: Mode) {
    let mut software = Rig::software();
    let expected = Scene::new(&mut software).draw(&mut software).unwrap();
    for fault in FAULTS {
        for request in 0.. {
            let Some(subject) = S::new() else { return };
            println!("{fault:?} at request {request}");
            if !fail_in_frame(&subject, mode, fault, request, &expected) {
                assert!(request > 12, "the frame is too simple");
                break;
            }
        }
    }
}

pub fn fail_each_request_of_the_boot<S: Subject>() {
    for fault in FAULTS {
        for request in 0.. {
            let Some(subject) = S::new() else { return };
            println!("{fault:?} at request {request}");
            let mut reached = false;
            subject.schedule(|schedule| schedule.plan = Some((request, fault)));
            subject.with_gpu(|gpu| {
                let mut gfx = Gfx3d::new(Counting::new(1), &Limits::GENERAL).unwrap();
                gfx.attach_gpu(gpu).unwrap();
                gfx.boot(Mode::Auto).unwrap();
                reached = subject.schedule(|schedule| schedule.requests > request || schedule.plan.take().is_none());
                // Before there is a context, none can die.
                assert!(fault == Fault::DeadContext || (gfx.backend() == BackendKind::Software) == reached);
            });
            subject.assert_clean(if reached { fault } else { Fault::Error });
            if !reached {
                break;
            }
        }
    }
}

#[test]
fn auto_goes_on_in_software() {
    fail_each_request_of_a_frame::<Probe>(Mode::Auto);
}

#[test]
fn forced_virgl_reports_the_loss() {
    fail_each_request_of_a_frame::<Probe>(Mode::Virgl);
}

#[test]
fn a_failed_boot_leaves_nothing_behind() {
    fail_each_request_of_the_boot::<Probe>();
}

#[test]
fn a_dead_context_shows_no_stale_pixels_and_can_be_booted_again() {
    let Some(probe) = Probe::new() else { return };
    let mut rig = Rig::virgl(&probe);
    rig.gfx.boot(Mode::Auto).unwrap();
    let scene = Scene::new(&mut rig);
    let (first, target) = (scene.draw(&mut rig).unwrap(), rig.target);
    rig.begin(target);
    rig.clear(Clear::all([1.0; 4]));
    probe.record().kill_contexts();
    let mut pixels = first.clone();
    assert!(matches!(rig.client().read_target(target, &mut pixels), Err(Error::Lost(_))));
    let (mut client, context) = rig.parts();
    assert!(matches!(client.end(context), Err(Error::Lost(_))));

    rig.gfx.boot(Mode::Virgl).unwrap();
    assert!(scene.draw(&mut rig).unwrap() == first);
}

#[test]
fn any_allocation_may_fail() {
    for allocation in 0.. {
        let Some(probe) = Probe::new() else { return };
        let platform = Counting::new(1);
        let mut rig = Rig::new(platform, &Limits::GENERAL, Mode::Software, Some(Box::leak(Box::new(probe.clone()))));
        let scene = Scene::new(&mut rig);
        platform.fail_after(allocation);
        let stricken = rig.gfx.boot(Mode::Virgl).and_then(|()| scene.draw(&mut rig));
        let reached = platform.has_failed();
        platform.fail_after(usize::MAX / 2);
        assert!(reached || stricken.is_ok());
        rig.gfx.boot(Mode::Virgl).unwrap();
        scene.draw(&mut rig).unwrap();
        drop(rig);
        probe.assert_quiet_and_empty();
        assert_eq!(platform.live_bytes(), 0);
        if !reached {
            break;
        }
    }
}
