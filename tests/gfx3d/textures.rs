//! Units, regions, and drawing into textures.

use chrisgfx::gfx3d::{Clear, Error, Format, Region, TextureDescriptor, TextureKind, View};
use chrisgfx::glsl::Profile;

use crate::drawing::*;

const TWO_SAMPLERS: &str = "#version 330
uniform sampler2D first;
uniform sampler2D second;
out vec4 color;
void main() { color = vec4(texture(first, vec2(0.5)).r, texture(second, vec2(0.5)).gb, 1.0); }";

fn picture(profile: Profile, bindings: &[(u32, u32)]) -> u32 {
    let mut canvas = Canvas::new(1, 1);
    let context = canvas.context;
    canvas.use_program(&link_with(&compiler(profile), PLAIN_VERTEX, TWO_SAMPLERS).unwrap()).unwrap();
    for &(unit, argb) in bindings {
        let texture = canvas.client().create_solid_texture(argb).unwrap();
        canvas.client().bind_texture(context, unit, Some(texture)).unwrap();
    }
    canvas.fill().unwrap();
    canvas.pixels()[0]
}

#[test]
fn each_unit_feeds_the_sampler_of_its_number() {
    for profile in [Profile::Glsl, Profile::ChrisOs] {
        assert_eq!(picture(profile, &[(1, 0xff01_0203), (0, 0xff10_2030)]), 0xff10_0203);
    }
}

#[test]
fn an_empty_unit_reads_the_last_texture_only_for_chrisos() {
    assert_eq!(picture(Profile::ChrisOs, &[(0, 0xff10_2030)]), 0xff10_2030);
    assert_eq!(picture(Profile::Glsl, &[(0, 0xff10_2030)]), 0xff10_0000);
}

#[test]
fn a_region_is_written_and_read_in_place() {
    let mut canvas = Canvas::new(1, 1);
    let mut client = canvas.client();
    let descriptor = TextureDescriptor {
        kind: TextureKind::D2Array,
        layers: 2,
        ..TextureDescriptor::d2(Format::R8, 4, 2).mipmapped()
    };
    let texture = client.create_texture(&descriptor).unwrap();
    let region = Region { level: 0, x: 1, y: 1, layer: 1, width: 2, height: 1, layers: 1 };
    client.write_texture(texture, region, &[40, 80]).unwrap();
    assert!(client.write_texture(texture, Region { x: 3, ..region }, &[1, 1]).is_err());
    assert_eq!(client.write_texture(texture, region, &[1]), Err(Error::BufferSize { needed: 2, given: 1 }));
    client.generate_mipmaps(texture).unwrap();
    let mut texels = [9; 4];
    client.read_texture(texture, descriptor.level(1), &mut texels).unwrap();
    assert_eq!(texels, [0, 0, 10, 20]);
}

#[test]
fn what_is_drawn_into_a_texture_can_be_sampled_afterwards() {
    let mut canvas = Canvas::new(1, 1);
    let (context, screen, cover) = (canvas.context, canvas.target, canvas.cover);
    canvas.use_program(&link(PLAIN_VERTEX, TWO_SAMPLERS)).unwrap();
    let mut client = canvas.client();
    let texture = client.create_texture(&TextureDescriptor::d2(Format::Rgba8, 2, 2)).unwrap();
    let target = client.create_texture_target(context, &[texture.into()], None).unwrap();
    client.begin(context, target).unwrap();
    client.clear(context, &Clear::all([1.0; 4])).unwrap();
    client.bind_texture(context, 0, Some(texture)).unwrap();
    assert_eq!(client.draw(context, cover).unwrap_err().to_string(), "the texture on unit 0 is being drawn into");
    client.begin(context, screen).unwrap();
    client.draw(context, cover).unwrap();
    client.destroy_texture(texture).unwrap();
    assert!(client.read_target(target, &mut [0; 4]).is_err());
    assert_eq!(canvas.pixels(), [RED]);
}

#[test]
fn unfit_textures_are_refused() {
    let mut canvas = Canvas::new(1, 1);
    let (context, cover) = (canvas.context, canvas.cover);
    canvas.use_program(&link(PLAIN_VERTEX, TWO_SAMPLERS)).unwrap();
    let mut client = canvas.client();
    let [small, large, integers] = [(Format::Rgba8, 1), (Format::Rgba8, 2), (Format::R32Int, 1)]
        .map(|(format, side)| client.create_texture(&TextureDescriptor::d2(format, side, side)).unwrap());
    client.bind_texture(context, 1, Some(integers)).unwrap();
    assert_eq!(
        client.draw(context, cover).unwrap_err().to_string(),
        "the texture on unit 1 has a format that its sampler cannot read"
    );
    let mut refusal =
        |colors: &[View], depth| client.create_texture_target(context, colors, depth).unwrap_err().to_string();
    assert_eq!(refusal(&[small.into(), large.into()], None), "the textures of a target must have one size");
    assert_eq!(refusal(&[small.into(), small.into()], None), "a target cannot have the same texels twice");
    assert!(refusal(&[], Some(small.into())).contains("depth format"));
    assert_eq!(refusal(&[View { texture: small, level: 1, layer: 0 }], None), "the level must be from 0 to 0, not 1");
}

#[test]
fn texels_of_another_length_than_the_region_are_refused() {
    let mut canvas = Canvas::new(1, 1);
    let descriptor = TextureDescriptor::d2(Format::Bgra8, 2, 2);
    let texture = canvas.client().create_texture(&descriptor).unwrap();
    for given in [15, 17, 32] {
        let written = canvas.client().write_texture(texture, descriptor.level(0), &vec![0; given]);
        assert_eq!(written, Err(Error::BufferSize { needed: 16, given: given as u64 }));
    }
}
