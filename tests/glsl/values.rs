//! What the lowered code computes. Each shader in `values/` draws the number of its first check that fails, or 0.
//!
//! They get `zero` and `one` as uniforms, so that the compiler cannot fold what is meant to run.

use std::fs;

use chrisgfx::Limits;
use chrisgfx::csir::Stage;
use chrisgfx::gfx3d::{Component, Element, Format, Gfx3d, Indices, Layout, Owner, TextureDescriptor, Usage, View};
use chrisgfx::glsl::{Options, Profile};
use chrisgfx::platform::Host;
use chrisgfx::program::{Compiler, Program};
use zerocopy::IntoBytes;

use crate::support;

const COVER: &str =
    "#version 330\nlayout(location = 0) in vec2 corner; void main() { gl_Position = vec4(corner, 0, 1); }";

/// The one pixel that `program` draws. The texture on unit `n` is grey, at `n` of 255.
fn draw(program: &Program) -> [u8; 4] {
    let mut gfx = Gfx3d::new(Host::shared(), &Limits::GENERAL).unwrap();
    let mut client = gfx.client(Owner::KERNEL);
    let (context, pixel) = (client.create_context().unwrap(), TextureDescriptor::d2(Format::Rgba8, 1, 1));
    for unit in 0..8 {
        let texture = client.create_texture(&pixel).unwrap();
        client.write_texture(texture, pixel.level(0), &[unit; 4]).unwrap();
        client.bind_texture(context, unit.into(), Some(texture)).unwrap();
    }
    let texture = client.create_texture(&pixel).unwrap();
    let target = client.create_texture_target(context, &[View { texture, level: 0, layer: 0 }], None).unwrap();
    let (instance, mesh) =
        (client.create_instance(context, program).unwrap(), client.create_mesh(Usage::Static).unwrap());
    let layout =
        Layout { stride: 8, elements: &[Element { location: 0, count: 2, component: Component::F32, offset: 0 }] };
    client.upload_mesh(mesh, &layout, [-1.0_f32, -1.0, 3.0, -1.0, -1.0, 3.0].as_bytes(), Indices::None).unwrap();
    client.use_program(context, instance).unwrap();
    client.begin(context, target).unwrap();
    client.draw(context, mesh).unwrap();
    client.end(context).unwrap();
    let mut color = [0; 4];
    client.read_texture(texture, pixel.level(0), &mut color).unwrap();
    color
}

fn run(name: &str, profile: Profile) {
    let text = fs::read_to_string(support::in_repository("tests/glsl/values").join(name)).unwrap();
    let compiler = Compiler::new(Host::shared(), Options::new(profile));
    let compile = |stage, text| compiler.compile(stage, name, text).unwrap_or_else(|error| panic!("{error}"));
    let (vertex, fragment) = (compile(Stage::Vertex, COVER), compile(Stage::Fragment, &text));
    for compiler in [compiler, compiler.unoptimized()] {
        let program = compiler.link(&vertex, &fragment).unwrap_or_else(|error| panic!("{error}"));
        program.set("one", &[1]).unwrap();
        for (unit, sampler) in (0..).zip(program.reflection().unwrap().samplers()) {
            program.set_sampler(sampler.name, unit).unwrap();
        }
        let [failed, .., drawn] = draw(&program);
        assert_eq!((failed, drawn), (0, 255), "a check of {name} failed, or nothing was drawn");
    }
}

#[test]
fn expressions() {
    run("expressions.frag", Profile::Glsl);
}

#[test]
fn statements() {
    run("statements.frag", Profile::Glsl);
}

#[test]
fn arms_that_constants_decide() {
    run("constant_arms.frag", Profile::Glsl);
}

#[test]
fn the_420pack_extension() {
    run("420pack.frag", Profile::Glsl);
}

#[test]
fn samplers() {
    run("samplers.frag", Profile::Glsl);
}

#[test]
fn chrisos() {
    run("chrisos.frag", Profile::ChrisOs);
}
