use super::*;
use crate::backend::{ContextId, Corners, Format, Image, Rect, Samples, TextureDescriptor};
use crate::platform::Host;

const SOURCE: [i32; 2] = [21, 6];
const TARGET: [i32; 2] = [37, 9];

fn random_image(random: &mut fastrand::Rng, format: Format, [width, height]: [i32; 2], samples: Samples) -> Image {
    let descriptor = TextureDescriptor::d2(format, width as u32, height as u32);
    let mut image = Image::with_samples(Host::shared(), descriptor, samples).unwrap();
    for texel in image.bytes_mut().chunks_exact_mut(format.bytes()) {
        texel.fill_with(|| random.u8(..));
        if format.scalar() == Scalar::Float {
            format.encode([(); 4].map(|()| random.f32().to_bits()), texel);
        }
    }
    image
}

fn texel(image: &Image, x: i32, row: i32) -> &[u8] {
    let size = image.descriptor.format.bytes();
    &image.bytes()[(row * image.descriptor.width as i32 + x) as usize * size..][..size]
}

/// The texels that make up the pixel whose centre falls on `place`, with their weights.
fn taps(place: [f64; 2], filter: Filter, samples: Samples) -> Vec<(i32, i32, f64)> {
    if samples == Samples::Four {
        return (0..4).map(|sample| (place[0] as i32, 4 * place[1] as i32 + sample, 0.25)).collect();
    }
    if filter == Filter::Nearest {
        return vec![(place[0] as i32, place[1] as i32, 1.0)];
    }
    let along = |axis: usize| {
        let first = (place[axis] - 0.5).floor();
        let weight = place[axis] - 0.5 - first;
        [(first, 1.0 - weight), (first + 1.0, weight)]
            .map(|(at, weight)| ((at as i32).clamp(0, SOURCE[axis] - 1), weight))
    };
    along(0).into_iter().flat_map(|(x, across)| along(1).map(|(y, up)| (x, y, across * up))).collect()
}

fn random_corners(random: &mut fastrand::Rng, size: [i32; 2]) -> Corners {
    let start = size.map(|size| random.i32(-3..size + 3));
    let mut end = size.map(|size| random.i32(-3..size + 3));
    for axis in 0..2 {
        end[axis] += i32::from(end[axis] == start[axis]);
    }
    Corners { start, end }
}

fn check(
    random: &mut fastrand::Rng,
    level: Level,
    formats: [Format; 2],
    aspects: Aspects,
    filter: Filter,
    samples: Samples,
) {
    let [from, to] = formats;
    let mut images = Images::new(Host::shared());
    let mut attach = |image| Attachment { image: images.add(image).unwrap(), level: 0, layer: 0 };
    let source = attach(random_image(random, from, SOURCE, samples));
    let target = attach(random_image(random, to, TARGET, Samples::One));
    let mut blit = Blit {
        context: ContextId(0),
        source,
        from: random_corners(random, SOURCE),
        target,
        to: random_corners(random, TARGET),
        scissor: Rect { x: 1, y: 0, width: 36, height: 8 },
        filter,
        aspects,
    };
    if samples == Samples::Four || random.u8(..4) == 0 {
        blit.to = blit.from;
    }
    let before = images.get(target.image).unwrap().bytes().to_vec();
    Blitter::new(Host::shared(), level).run(&mut images, &blit).unwrap();
    let [source, target] = [source, target].map(|attachment| images.get(attachment.image).unwrap());

    for (at, old) in before.chunks(to.bytes()).take((TARGET[0] * TARGET[1]) as usize).enumerate() {
        let pixel = [at as i32 % TARGET[0], at as i32 / TARGET[0]];
        let new = texel(target, pixel[0], pixel[1]);
        let length = |corners: Corners, axis: usize| f64::from(corners.end[axis] - corners.start[axis]);
        let reach = [0, 1].map(|axis| f64::from(pixel[axis] - blit.to.start[axis]) + 0.5);
        let place = [0, 1].map(|axis| {
            f64::from(blit.from.start[axis]) + reach[axis] * length(blit.from, axis) / length(blit.to, axis)
        });
        let is_inside = |axis: usize| {
            (0.0..1.0).contains(&(reach[axis] / length(blit.to, axis)))
                && (0.0..f64::from(SOURCE[axis])).contains(&place[axis])
        };
        let context = format!("{formats:?} {level:?} {filter:?} {samples:?} {:?} {:?} {pixel:?}", blit.from, blit.to);
        if !(is_inside(0) && is_inside(1) && pixel[0] >= 1 && pixel[1] < 8) {
            assert_eq!(new, old, "{context}");
            continue;
        }
        let taps = taps(place, filter, samples);
        let first = texel(source, taps[0].0, taps[0].1);
        if to.is_depth() {
            let stencil = |texel: &[u8]| to.layout().stencil.map(|channel| texel[usize::from(channel.offset / 8)]);
            assert_eq!(
                to.decode(new),
                to.decode(if aspects.contains(Aspects::DEPTH) { first } else { old }),
                "{context}"
            );
            assert_eq!(
                stencil(new),
                stencil(if aspects.contains(Aspects::STENCIL) { first } else { old }),
                "{context}"
            );
            continue;
        }
        let stored = |value: [u32; 4]| {
            let mut texel = old.to_vec();
            to.encode(value, &mut texel);
            to.decode(&texel)
        };
        if to.scalar() != Scalar::Float {
            assert_eq!(to.decode(new), stored(from.decode(first)), "{context}");
            continue;
        }
        for channel in 0..4 {
            let value = |x, y| f64::from(f32::from_bits(from.decode(texel(source, x, y))[channel]));
            let mean: f64 = taps.iter().map(|&(x, y, weight)| value(x, y) * weight).sum();
            let bound = |offset: f64| f32::from_bits(stored([((mean + offset) as f32).to_bits(); 4])[channel]);
            let actual = f32::from_bits(to.decode(new)[channel]);
            assert!((bound(-0.01)..=bound(0.01)).contains(&actual), "{context}: {actual}, not {mean}");
        }
    }
}

#[test]
fn colours_are_scaled_mirrored_converted_and_resolved() {
    let mut random = fastrand::Rng::with_seed(1);
    let formats: Vec<_> = Format::all().filter(|format| format.is_renderable() && !format.is_depth()).collect();
    for &from in &formats {
        for level in Level::all() {
            let to =
                *random.choice(formats.iter().filter(|to| to.scalar() == from.scalar()).collect::<Vec<_>>()).unwrap();
            check(&mut random, level, [from, to], Aspects::COLOR, Filter::Nearest, Samples::One);
            check(&mut random, level, [from, from], Aspects::COLOR, Filter::Nearest, Samples::Four);
            if from.scalar() == Scalar::Float {
                check(&mut random, level, [from, to], Aspects::COLOR, Filter::Linear, Samples::One);
                check(&mut random, level, [from, from], Aspects::COLOR, Filter::Linear, Samples::One);
            }
        }
    }
}

#[test]
fn depth_and_stencil_go_apart_or_together() {
    let mut random = fastrand::Rng::with_seed(2);
    for format in Format::all().filter(|format| format.is_depth()) {
        for aspects in [Aspects::DEPTH, Aspects::STENCIL, Aspects::DEPTH | Aspects::STENCIL] {
            for (level, samples) in Level::all().into_iter().zip([Samples::One, Samples::Four, Samples::One]) {
                check(&mut random, level, [format; 2], aspects, Filter::Nearest, samples);
            }
        }
    }
}
