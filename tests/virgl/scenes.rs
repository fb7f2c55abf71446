//! The benchmark scenes through the command line, against llvmpipe.

use std::process::Command;

use crate::probe::Probe;
use crate::support::{in_repository, tool};

#[track_caller]
fn run(command: &mut Command) {
    let output = command.output().unwrap();
    let printed = [output.stdout, output.stderr].concat();
    assert!(output.status.success(), "{command:?}: {}", String::from_utf8_lossy(&printed));
}

#[test]
fn the_seven_scenes_match_llvmpipe() {
    let (Some(_), Some(mut cc), Some(_)) = (Probe::new(), tool("cc"), tool("python3")) else {
        return;
    };
    let (folder, bench) = (tempfile::tempdir().unwrap(), in_repository("tests/bench"));
    let [reference, theirs, ours] = ["gl_reference", "theirs.ppm", "ours.ppm"].map(|name| folder.path().join(name));
    run(Command::new("python3").arg(bench.join("make_scenes.py")).arg(folder.path()));
    run(cc.arg(bench.join("gl_reference.c")).arg("-o").arg(&reference).args(["-lEGL", "-lGL"]));
    for scene in
        ["fill", "cubes", "voxel", "phong", "raymarch", "sprites", "draws"].map(|name| folder.path().join(name))
    {
        run(Command::new(&reference).args([&scene, &theirs]).arg("1").env("LIBGL_ALWAYS_SOFTWARE", "1"));
        run(Command::new(env!("CARGO_BIN_EXE_chrisgfx"))
            .arg("render")
            .arg(&scene)
            .args(["--backend", "virgl", "-o"])
            .arg(&ours));
        run(Command::new("python3").arg(bench.join("compare_images.py")).args([&theirs, &ours]));
    }
}
