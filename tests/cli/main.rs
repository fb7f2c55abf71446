//! The `chrisgfx` command, as scripts call it.

#![cfg(feature = "cli")]

mod conventions;
mod files;

use std::fs;
use std::io::{BufRead, BufReader, Cursor};
use std::process::{Command, Stdio};

use tempfile::TempDir;

const VERTEX: &str = "#version 330
layout(location = 0) in vec2 p;
out vec2 uv;
void main() { uv = p; gl_Position = vec4(p, 0, 1); }";
const FRAGMENT: &str = "#version 330\nuniform vec3 tint;\nout vec4 c;\nvoid main() { c = vec4(tint, 1); }\n";
const SCENE: &str =
    "size 2 1\nclear 0 0 1 1\ndepth less\ncull off\nblend off\nvertex_shader a.vert\nfragment_shader a.frag
attribute 0 2 f32 0\nstride 8\nmesh m.vertices m.indices\nuniform tint vec3 1 0 0\nuniform unknown int 1\ndraw 0 0 3\n";

struct Folder(TempDir);

struct Run {
    status: i32,
    stdout: String,
    stderr: String,
}

impl Folder {
    /// With a scene that draws its left pixel red, on blue.
    fn new() -> Self {
        let folder = Self(TempDir::new().unwrap());
        folder
            .write("a.vert", VERTEX)
            .write("a.frag", FRAGMENT)
            .write("scene.txt", SCENE)
            .write("m.indices", [0, 0, 1, 0, 2, 0]);
        folder.write("m.vertices", [0_f32, -3.0, 0.0, 3.0, -3.0, 0.0].map(f32::to_le_bytes).as_flattened());
        folder
    }

    fn write(&self, name: &str, bytes: impl AsRef<[u8]>) -> &Self {
        fs::write(self.0.path().join(name), bytes).unwrap();
        self
    }

    fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.0.path().join(name)).unwrap()
    }

    fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_chrisgfx"));
        command.args(arguments.split(' ')).current_dir(self.0.path());
        command
    }

    fn run(&self, arguments: &str) -> Run {
        let output = self.command(arguments).output().unwrap();
        let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
        Run { status: output.status.code().unwrap(), stdout, stderr }
    }

    fn succeed(&self, arguments: &str) -> String {
        let run = self.run(arguments);
        assert_eq!(run.status, 0, "{}", run.stderr);
        run.stdout
    }

    /// The pixels that `render` gives.
    fn render(&self, arguments: &str) -> Vec<u8> {
        self.succeed(&format!("render {arguments} -o out.ppm"));
        self.read("out.ppm").splitn(4, |&byte| byte == b'\n').last().unwrap().to_vec()
    }
}

#[test]
fn the_status_tells_bad_input_from_a_wrong_call() {
    let folder = Folder::new();
    folder.write("bad.frag", "void main() { nothing; }").write("a.txt", FRAGMENT);
    let calls = [
        "check a.vert a.frag",
        "check a.txt --stage frag",
        "check bad.frag",
        "check absent.frag",
        "check a.txt",
        "check",
        "render a.frag -o a.gif",
        "render a.frag -o a.png --fps 5",
        "render a.frag -o a.png --threads 60000",
    ];
    assert_eq!(calls.map(|call| folder.run(call).status), [0, 0, 1, 1, 2, 2, 2, 2, 2]);
}

#[test]
fn check_reports_as_text_and_as_json() {
    let folder = Folder::new();
    folder.write("b.frag", FRAGMENT.replace("vec4(tint", "vec4(tnit"));
    let text = folder.run("check b.frag").stderr;
    assert!(
        text.starts_with("b.frag:4:24:\nerror: unknown identifier") && text.contains("did you mean 'tint'"),
        "{text}"
    );
    let json: serde_json::Value = serde_json::from_str(&folder.run("check b.frag --format json").stdout).unwrap();
    let first = &json["diagnostics"][0];
    assert_eq!(
        (&json["ok"], &first["file"], &first["line"], &first["column"]),
        (&false.into(), &"b.frag".into(), &4.into(), &24.into())
    );
}

#[test]
fn check_links_a_pair() {
    let folder = Folder::new();
    folder.write("b.frag", "#version 330\nin vec3 uv; out vec3 c; void main() { c = uv; }");
    let run = folder.run("check b.frag a.vert");
    assert_eq!((run.status, run.stderr.contains("type mismatch for varying")), (1, true));
}

#[test]
fn a_link_error_names_the_function_without_a_body() {
    let folder = Folder::new();
    folder.write("b.vert", "#version 330\nvec4 place(); void main() { gl_Position = place(); }");
    let run = folder.run("check b.vert a.frag");
    assert_eq!((run.status, run.stderr.contains("place")), (1, true), "{}", run.stderr);
}

#[test]
fn diagnostics_are_coloured_only_where_that_is_wanted() {
    let folder = Folder::new();
    folder.write("b.frag", "void main() { nothing; }");
    let mut check = folder.command("check b.frag");
    let is_coloured = |check: &mut Command| check.output().unwrap().stderr.contains(&0x1b);
    assert!(!is_coloured(check.env_clear()));
    assert!(is_coloured(check.env("CLICOLOR_FORCE", "1")));
}

#[test]
fn a_reader_that_stops_early_is_no_failure() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    assert!(Folder::new().command("catalogue").stdout(writer).status().unwrap().success());
}

#[test]
fn what_compile_emits_draws_like_its_source() {
    let folder = Folder::new();
    assert!(folder.succeed("compile a.frag --emit ast").starts_with("ast "));
    assert!(folder.succeed("compile a.vert --emit tgsi").starts_with("VERT\n"));
    folder.succeed("compile a.frag --emit spirv -o a.spv");
    assert_eq!(folder.read("a.spv")[..4], 0x0723_0203_u32.to_le_bytes());
    for form in ["csir", "csi"] {
        folder.succeed(&format!("compile a.frag --emit {form} -o a.{form}"));
        assert_eq!(folder.render(&format!("a.{form} --size 1x1 --uniform tint=1,0.2,0")), [255, 51, 0]);
    }
}

#[test]
fn a_scene_is_drawn_however_its_file_was_saved() {
    let folder = Folder::new();
    assert_eq!(folder.render("."), [255, 0, 0, 0, 0, 255]);
    folder.write(
        "scene.txt",
        format!("\u{feff}# caf\u{e9}\r\n\r\n{}", SCENE.trim_end().replace('\n', "\r\n").replace(' ', "\t")),
    );
    assert_eq!(folder.render(". --uniform tint=0,1,0 --threads 2 --simd portable"), [0, 255, 0, 0, 0, 255]);
}

#[test]
fn a_broken_scene_is_refused_with_its_line() {
    let folder = Folder::new();
    for (good, bad, message) in [
        ("size 2 1", "size 2 x", "scene.txt:1: \"x\" will not do as a height"),
        ("size 2 1", "size 2 99999", "the height of a target must be from 1 to 4096"),
        ("cull off", "cull all", "scene.txt:4: expected off or back"),
        ("stride 8", "stride 4", "scene.txt:10: the attribute at location 0 reaches past the stride"),
        ("stride 8", "stride 12", "scene.txt:10: the mesh has 2 vertices"),
        ("stride 8", "", "has no stride line"),
        ("m.indices", "absent", "cannot read"),
        ("vec3 1 0 0", "vec2 1 0", "scene.txt:11: the uniform takes 3 numbers"),
        ("draw 0 0 3", "draw 1 0 3", "scene.txt:13: there is no mesh 1"),
        ("draw 0 0 3", "draw 0 1 3", "scene.txt:13: the length of the draw"),
        ("blend off", "texture s m.indices 2 2 1 linear clamp", "m.indices is too short"),
    ] {
        let run = folder.write("scene.txt", SCENE.replace(good, bad)).run("render . -o out.ppm");
        assert_eq!((run.status, run.stderr.contains(message)), (1, true), "{}", run.stderr);
        assert!(!folder.0.path().join("out.ppm").exists());
    }
}

#[test]
fn a_lone_shader_gets_coordinates_its_size_and_pictures() {
    let folder = Folder::new();
    let main = "void main() { gl_FragColor = vec4(uv.y > 0.5, resolution / 5.0, 1); }";
    folder.write("b.frag", format!("uniform vec2 resolution; varying vec2 uv; {main}"));
    assert_eq!(folder.render("b.frag --size 1x2"), [255, 51, 102, 0, 51, 102]);
    folder.succeed("render b.frag --size 1x2 -o b.png");
    folder.write(
        "c.frag",
        "uniform sampler2D image; void main() { gl_FragColor = gl_Color * texture2D(image, gl_TexCoord[0].st); }",
    );
    assert_eq!(folder.render("c.frag --size 1x2 --texture image=b.png"), [255, 51, 102, 0, 51, 102]);
    assert!(folder.run("render c.frag -o c.png --texture photo=b.png").stderr.contains("the shader has [\"image\"]"));
    assert!(folder.run("render c.frag -o c.png --size 1x1").stderr.contains("--texture image=FILE.png"));
}

#[test]
fn an_animation_runs_the_time_uniform() {
    let folder = Folder::new();
    folder.write("b.frag", "uniform float time; void main() { gl_FragColor = vec4(time); }");
    folder.succeed("render b.frag --size 1x1 --animate 3 --fps 5 -o b.png");
    let mut reader = png::Decoder::new(Cursor::new(folder.read("b.png"))).read_info().unwrap();
    let mut pixel = [0; 3];
    assert_eq!([(); 3].map(|()| reader.next_frame(&mut pixel).map(|_| pixel[0]).unwrap()), [0, 51, 102]);
}

#[test]
fn watching_keeps_the_last_good_picture() {
    let folder = Folder::new();
    let gray = |value| format!("void main() {{ gl_FragColor = vec4({value}); }}");
    let mut watcher = folder
        .write("b.frag", gray("0.2"))
        .write("outer.frag", "#include \"b.frag\"")
        .command("render outer.frag --size 1x1 -o out.ppm --watch")
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let mut rounds = BufReader::new(watcher.stderr.take().unwrap())
        .lines()
        .map_while(Result::ok)
        .filter(|line| line.contains("watching"));
    let mut seen = Vec::new();
    for next in ["oops", "0.400", "0.0"] {
        rounds.next();
        seen.extend(folder.read("out.ppm").pop());
        // As editors save: never half a file.
        folder.write("new", gray(next));
        fs::rename(folder.0.path().join("new"), folder.0.path().join("b.frag")).unwrap();
    }
    watcher.kill().and_then(|()| watcher.wait()).unwrap();
    assert_eq!(seen, [51, 51, 102]);
}

#[test]
fn bench_prints_the_fields_of_the_reference() {
    let json: serde_json::Value = serde_json::from_str(&Folder::new().succeed("bench . --frames 2")).unwrap();
    assert_eq!((&json["frames"], &json["fragments_passed"]), (&2.into(), &1.into()));
    for field in [
        "first_frame_ms",
        "first_frame_cpu_ms",
        "best_ms",
        "median_ms",
        "best_cpu_ms",
        "median_cpu_ms",
        "compile_link_cpu_ms",
    ] {
        assert!(json[field].is_f64(), "{field}");
    }
}

#[test]
fn a_small_demo_is_the_picture_of_the_readme() {
    let decode = |file: &[u8]| {
        let mut reader = png::Decoder::new(Cursor::new(file)).read_info().unwrap();
        let mut bytes = vec![0; reader.output_buffer_size().unwrap()];
        reader.next_frame(&mut bytes).map(|_| bytes).unwrap()
    };
    let folder = Folder::new();
    folder.succeed("demo --size 32x18");
    let (small, large) = (decode(&folder.read("demo.png")), decode(include_bytes!("../../docs/demo.png")));
    // Each small pixel stands for 40 by 40 of the 1280 by 720.
    let mut means = vec![0.0; small.len()];
    for (at, &value) in large.iter().enumerate() {
        let (x, y, channel) = (at / 3 % 1280, at / 3 / 1280, at % 3);
        means[3 * (y / 40 * 32 + x / 40) + channel] += f64::from(value) / 1600.0;
    }
    let difference: f64 = small.iter().zip(means).map(|(&value, mean)| (f64::from(value) - mean).abs()).sum();
    assert!(difference < 12.0 * small.len() as f64, "channels differ by {difference} in all");
}

#[test]
fn the_commands_in_the_manual_run_as_written() {
    let (folder, manual) = (Folder::new(), include_str!("../../docs/command-line.md"));
    let script: String = manual.split("```sh\n").skip(1).map(|rest| rest.split_once("```").unwrap().0).collect();
    let script = format!("set -e\nchrisgfx() {{ \"$CHRISGFX\" \"$@\"; }}\n{script}");
    let mut shell = Command::new("sh");
    shell.args(["-c", &script]).env("CHRISGFX", env!("CARGO_BIN_EXE_chrisgfx")).current_dir(folder.0.path());
    let output = shell.output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    assert!(folder.read("waves.png").starts_with(b"\x89PNG"));
}
