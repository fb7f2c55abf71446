//! Reading what a dropped draw should have written fails, until it is drawn again.

use chrisgfx::Limits;
use chrisgfx::gfx3d::{Blend, Clear, Draw, Error, Format, Mode, Target, Texture, TextureDescriptor};
use chrisgfx::platform::Host;

use crate::drawing::*;

const SIDE: u32 = 16;

fn limits() -> Limits {
    let mut limits = Limits::GENERAL;
    limits.frame_work = 1;
    limits
}

fn read(canvas: &mut Canvas, target: Target) -> Result<u32, Error> {
    let mut pixels = [0; (SIDE * SIDE) as usize];
    canvas.client().read_target(target, &mut pixels).map(|()| pixels[0])
}

/// A canvas whose open frame has overrun its budget while drawing into this texture and its target.
fn overrun() -> (Canvas, Texture, Target) {
    let mut canvas = Canvas::on(Host::shared(), &limits(), SIDE, SIDE).unwrap();
    canvas.use_tint([1.0, 0.0, 0.0, 1.0]);
    let (context, cover, mut client) = (canvas.context, canvas.cover, canvas.client());
    let texture = client.create_texture(&TextureDescriptor::d2(Format::Bgra8, SIDE, SIDE).mipmapped()).unwrap();
    let target = client.create_texture_target(context, &[texture.into()], None).unwrap();
    client.begin(context, target).unwrap();
    client.state(context).unwrap().blend = Some(Blend::ALPHA);
    client.draw_with(context, cover, &Draw { instances: 5000, ..Draw::default() }).unwrap();
    (canvas, texture, target)
}

#[test]
fn whatever_happens_before_the_read() {
    let happenings: [fn(&mut Canvas); 5] = [
        |_| (),
        |canvas| {
            let (context, target) = (canvas.context, canvas.target);
            canvas.client().begin(context, target).and(canvas.fill()).unwrap();
        },
        |canvas| canvas.gfx.set_limits(&Limits::GENERAL).unwrap(),
        |canvas| canvas.gfx.boot(Mode::Mock).and(canvas.gfx.boot(Mode::Software)).unwrap(),
        |canvas| {
            let context = canvas.context;
            assert_eq!(canvas.client().end(context), Err(Error::OverBudget));
        },
    ];
    for happening in happenings {
        let (mut canvas, texture, target) = overrun();
        happening(&mut canvas);
        assert_eq!([(); 2].map(|()| read(&mut canvas, target)), [Err(Error::OverBudget); 2]);
        assert_eq!(canvas.client().generate_mipmaps(texture), Err(Error::OverBudget));
    }
}

#[test]
fn a_later_frame_that_samples_it_fails_too() {
    let (mut canvas, texture, _) = overrun();
    let (context, target) = (canvas.context, canvas.target);
    assert_eq!(canvas.client().end(context), Err(Error::OverBudget));
    let fragment = "uniform sampler2D image; void main() { gl_FragColor = texture2D(image, vec2(0.5)); }";
    canvas.use_program(&link(PLAIN_VERTEX, fragment)).unwrap();
    canvas.client().begin(context, target).and(canvas.client().bind_texture(context, 0, Some(texture))).unwrap();
    canvas.fill().unwrap();
    assert_eq!(read(&mut canvas, target), Err(Error::OverBudget));
    assert_eq!(canvas.client().end(context), Err(Error::OverBudget));
}

#[test]
fn the_next_frame_makes_it_whole_with_a_clear_or_without() {
    for clear in [Some(Clear::all([0.0; 4])), None] {
        let (mut canvas, _, target) = overrun();
        let (context, mut client) = (canvas.context, canvas.client());
        assert_eq!(client.end(context), Err(Error::OverBudget));
        client.begin(context, target).unwrap();
        clear.iter().for_each(|clear| client.clear(context, clear).unwrap());
        canvas.fill().and(canvas.client().end(context)).unwrap();
        assert_eq!(read(&mut canvas, target), Ok(RED));
    }
}
