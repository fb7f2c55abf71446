//! Generates `src/ffi/chrisgfx.h`, and checks that the committed one is the same. `UPDATE=1` rewrites it.

#[path = "../support/mod.rs"]
mod support;

use std::fmt::Debug;
use std::fs;

use chrisgfx::csir::Scalar;
use chrisgfx::gfx3d::{
    BlendEquation, BlendFactor, Compare, Component, Cull, Filter, Format, Primitive, ScreenFormat, StencilOp,
    TextureKind, Winding, Wrap,
};
use support::in_repository;

/// The structs and functions of some of the files of `src/ffi`.
fn declarations(files: &[&str]) -> String {
    let mut config = cbindgen::Config::default();
    (config.language, config.style, config.no_includes) = (cbindgen::Language::C, cbindgen::Style::Both, true);
    (config.usize_is_size_t, config.line_length) = (true, 120);
    config.function.args = cbindgen::Layout::Auto;
    config.documentation_style = cbindgen::DocumentationStyle::Doxy;
    config.export.item_types = vec![cbindgen::ItemType::Structs, cbindgen::ItemType::Functions];
    let builder = files
        .iter()
        .fold(cbindgen::Builder::new(), |builder, file| builder.with_src(in_repository(&format!("src/ffi/{file}.rs"))));
    let mut text = Vec::new();
    builder.with_config(config).generate().unwrap().write(&mut text);
    String::from_utf8(text).unwrap().trim().to_owned()
}

/// A `#define` for each variant of an enum, in a group of its own.
fn constants<T: Debug>(group: &str, from_repr: fn(u8) -> Option<T>) -> String {
    let define = |(number, variant): (usize, T)| {
        let words: String = format!("{variant:?}")
            .chars()
            .flat_map(|c| c.is_uppercase().then_some('_').into_iter().chain([c]))
            .collect();
        format!("#define CHRISGFX_{group}{} {number}\n", words.to_uppercase())
    };
    (0..).map_while(from_repr).enumerate().map(define).collect()
}

fn header() -> String {
    let constants = [
        constants("SCALAR", Scalar::from_repr),
        constants("COMPONENT", Component::from_repr),
        constants("PRIMITIVE", Primitive::from_repr),
        constants("TEXTURE", TextureKind::from_repr),
        constants("FORMAT", Format::from_repr),
        constants("FILTER", Filter::from_repr),
        constants("WRAP", Wrap::from_repr),
        constants("COMPARE", Compare::from_repr),
        constants("CULL", Cull::from_repr),
        constants("WINDING", Winding::from_repr),
        constants("STENCIL", StencilOp::from_repr),
        constants("BLEND", BlendEquation::from_repr),
        constants("FACTOR", BlendFactor::from_repr),
        constants("SCREEN", ScreenFormat::from_repr),
    ];
    let chrisos =
        ["shader", "reflection", "soft", "guest", "backend", "objects", "frame"].map(|file| format!("chrisos/{file}"));
    let chrisgfx = [
        "chrisgfx/setup",
        "chrisgfx/shader",
        "chrisgfx/texture",
        "chrisgfx/draw",
        "chrisgfx/compute",
        "gpu/driver",
        "gpu/pci",
    ];
    include_str!("template.h")
        .replace("@CHRISOS@", &declarations(&chrisos.each_ref().map(String::as_str)))
        .replace("@CONSTANTS@", constants.join("\n").trim())
        .replace("@CHRISGFX@", &declarations(&chrisgfx))
}

#[test]
fn the_committed_header_is_the_generated_one() {
    let (path, header) = (in_repository("src/ffi/chrisgfx.h"), header());
    if std::env::var_os("UPDATE").is_some() {
        fs::write(&path, &header).unwrap();
    }
    assert!(
        fs::read_to_string(path).unwrap() == header,
        "the header is stale: run `UPDATE=1 cargo test --test header`"
    );
}
