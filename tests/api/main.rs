//! The shape of the crate: what is public, what depends on what, and where `unsafe` is.
//!
//! What is public must keep working, so a change to it shows in `rust.txt` or `c.txt`. `UPDATE=1` rewrites those.

#[path = "../support/mod.rs"]
mod support;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use regex_lite::Regex;
use support::in_repository;

/// Each uses only those before it.
const LAYERS: [&str; 17] = [
    "limits", "platform", "mem", "csir", "glsl", "target", "compute", "program", "backend", "soft", "virgl", "device",
    "gfx3d", "gl", "egl", "chrisos", "ffi",
];

/// The library's source files, by their paths below `src`.
fn sources() -> impl Iterator<Item = (PathBuf, String)> {
    let files = walkdir::WalkDir::new(in_repository("src"))
        .sort_by_file_name()
        .into_iter()
        .map(|file| file.unwrap().into_path());
    files.filter(|path| path.extension().is_some_and(|extension| extension == "rs")).filter_map(|path| {
        let name = path.strip_prefix(in_repository("src")).unwrap().to_owned();
        (!name.starts_with("bin")).then(|| (name, fs::read_to_string(&path).unwrap()))
    })
}

fn assert_snapshot(name: &str, lines: impl Iterator<Item = String>) {
    let (path, actual) = (in_repository("tests/api").join(name), lines.map(|line| line + "\n").collect::<String>());
    if std::env::var_os("UPDATE").is_some() {
        fs::write(&path, &actual).unwrap();
    }
    let expected = fs::read_to_string(path).unwrap();
    let missing_from = |text: &str, other: &str| {
        text.lines().filter(|line| !other.contains(&format!("{line}\n"))).collect::<Vec<_>>().join("\n")
    };
    assert!(
        actual == expected,
        "gone:\n{}\nnew:\n{}",
        missing_from(&expected, &actual),
        missing_from(&actual, &expected)
    );
}

/// The later layer that `text`, the file `name` below `src`, uses outside its comments and tests, if there is one.
fn later_layer(name: &Path, text: &str) -> Option<&'static str> {
    let module = name.iter().next().and_then(|first| Path::new(first).file_stem()).unwrap();
    let layer = LAYERS.iter().position(|layer| module == *layer).unwrap_or_else(|| panic!("{module:?} is in no layer"));
    let before_tests = text.split("#[cfg(test)]\nmod tests {").next().unwrap();
    let code: String = before_tests.lines().filter(|line| !line.trim_start().starts_with("//")).collect();

    let depth = name.iter().count() - usize::from(name.ends_with("mod.rs"));
    let from_root = Regex::new(&format!(r"(?:crate::|(?:super::){{{depth}}})(\w+|\{{[^;]*\}})")).unwrap();
    let paths: Vec<_> = from_root.captures_iter(&code).map(|found| found.get(1).unwrap().as_str()).collect();
    let is_used =
        |layer: &&str| paths.iter().any(|path| path.split(|c: char| !c.is_alphanumeric()).any(|word| word == *layer));
    LAYERS[layer + 1..].iter().copied().find(is_used)
}

#[test]
fn modules_depend_one_way() {
    let is_test = |name: &Path| name.iter().any(|part| part == "tests" || part == "tests.rs");
    for (name, text) in sources().filter(|(name, _)| name != Path::new("lib.rs") && !is_test(name)) {
        assert_eq!(later_layer(&name, &text), None, "{} uses a later module", name.display());
    }
}

#[test]
fn every_way_to_name_a_later_module_is_found() {
    for code in ["use crate::soft::Soft;", "use crate::{mem::List,\n soft};", "super::super::soft::draw()"] {
        assert_eq!(later_layer(Path::new("csir/module.rs"), code), Some("soft"), "{code}");
    }
}

#[test]
fn the_files_that_the_manual_names_exist() {
    let link = Regex::new(r#"(?:\]\(|src=")([\w./-]+)[#)"]"#).unwrap();
    let pages = fs::read_dir(in_repository("docs")).unwrap().map(|entry| entry.unwrap().path());
    for page in pages.chain([in_repository("README.md")]).filter(|path| path.extension().is_some_and(|it| it == "md")) {
        for found in link.captures_iter(&fs::read_to_string(&page).unwrap()) {
            assert!(page.with_file_name(&found[1]).exists(), "{} links to {}", page.display(), &found[1]);
        }
    }
    let source = Regex::new(r"`((?:src|tests)/[\w./-]+)`").unwrap();
    for found in source.captures_iter(include_str!("../../docs/architecture.md")) {
        assert!(in_repository(&found[1]).exists(), "docs/architecture.md names {}", &found[1]);
    }
}

#[test]
fn the_manual_lists_every_place_that_allows_unsafe() {
    let manual = fs::read_to_string(in_repository("docs/safety.md")).unwrap();
    for (name, _) in sources().filter(|(_, text)| text.contains("unsafe_code")) {
        let place = name.display().to_string().replace("mod.rs", "");
        assert!(manual.contains(&format!("`src/{place}`")), "docs/safety.md does not list src/{place}");
    }
}

#[test]
fn the_exported_c_symbols_are_those_of_the_snapshot() {
    let export = Regex::new(r#"no_mangle\)\]\s*pub (?:unsafe )?extern "C" fn (\w+)"#).unwrap();
    let mut names: Vec<_> = sources()
        .flat_map(|(_, text)| export.captures_iter(&text).map(|found| found[1].to_owned()).collect::<Vec<_>>())
        .collect();
    names.sort();
    let header = [include_str!("../../src/ffi/chrisgfx.h"), include_str!("../../src/ffi/chrisgfx_egl.h")].concat();
    assert_eq!(names.iter().find(|name| !header.contains(&format!("{name}("))), None, "missing from the header");
    assert_snapshot("c.txt", names.into_iter());
}

#[test]
#[ignore = "builds the documentation"]
fn the_public_rust_api_is_that_of_the_snapshot() {
    // A directory of its own, because `RUSTC_BOOTSTRAP` makes the build scripts of dependencies run again.
    let target = Path::new(env!("CARGO_TARGET_TMPDIR")).join("api");
    let mut rustdoc = Command::new(env!("CARGO"));
    rustdoc.args(["rustdoc", "--quiet", "--lib", "--no-default-features", "--features", "virglrenderer"]);
    rustdoc.arg("--target-dir").arg(&target);
    rustdoc.args(["--", "-Zunstable-options", "--output-format", "json"]).env("RUSTC_BOOTSTRAP", "chrisgfx");
    assert!(rustdoc.current_dir(in_repository("")).status().unwrap().success());
    let api = public_api::Builder::from_rustdoc_json(target.join("doc/chrisgfx.json"));
    let api = api.omit_blanket_impls(true).omit_auto_trait_impls(true).omit_auto_derived_impls(true).build().unwrap();
    assert_snapshot("rust.txt", api.items().map(ToString::to_string));
}
