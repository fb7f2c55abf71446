"""The benchmarks on the scenes of `chrisgfx bench`, which go through gfx3d."""

import json
import math
import shutil
import subprocess
import sys
from dataclasses import dataclass

from contenders import HERE, WORK, llvmpipe
from races import draw_frame, least, mismatches, picture, same_picture
from report import Results, Summary

MAIN_SCENES = ["fill", "cubes", "voxel", "phong", "raymarch", "sprites", "draws"]
MORE_SCENES = ["mipmaps", "layers", "foliage", "clipped", "fractal", "lights"]
FRAMES = 4


def write_scenes():
    WORK.mkdir(parents=True, exist_ok=True)
    stamp = WORK / "made"
    scripts = [HERE / "make_scenes.py", HERE / "more_scenes.py"]
    if not stamp.exists() or any(script.stat().st_mtime > stamp.stat().st_mtime for script in scripts):
        for script in scripts:
            subprocess.run([sys.executable, "-B", script, WORK], check=True, stdout=subprocess.DEVNULL)
        stamp.touch()


@dataclass
class Command:
    """The `chrisgfx` command with some options, as a contender."""

    path: str
    options: str

    @property
    def label(self):
        return "gfx3d" + self.options.replace("--", "").replace(" ", "-")

    def call(self, verb, name, *more):
        arguments = [verb, WORK / name, "-o", picture(name, self), *self.options.split(), *more]
        return subprocess.check_output([self.path, *arguments])


def draw_scene(name, contender, frames=FRAMES):
    if isinstance(contender, Command):
        figures = json.loads(contender.call("bench", name, "--frames", str(frames)))
        return {key: value for key, value in figures.items() if isinstance(value, (int, float))}
    return contender.run("scenes", WORK / name, picture(name, contender), frames)[0]


def check_pictures(builds, options):
    write_scenes()
    for name in options.names or MAIN_SCENES + MORE_SCENES:
        draw_scene(name, llvmpipe(), 1)
        if options.backend == "virgl":
            groups = [["--backend virgl"]]
        else:
            groups = [[f"--simd {simd} --threads 1", f"--simd {simd} --threads 2 --interpret"]
                      for simd in ("portable", "sse2", "avx2")]
        for group in groups:
            first, *twins = commands = [Command(builds.command, each) for each in group]
            for command in commands:
                command.call("render", name)
            different = mismatches([name], llvmpipe(), [first])
            different += [f"{picture(name, twin)} is another" for twin in twins if not same_picture(name, first, twin)]
            if different:
                sys.exit(different[0])
        print(f"{name}: matches llvmpipe")


def race(builds, options):
    write_scenes()
    names = options.names or MAIN_SCENES
    theirs, gfx3d, library = llvmpipe(), Command(builds.command, "--threads 1"), builds.ours()
    kernel = [] if options.no_kernel else [builds.kernel()]
    rows = {}
    for name, best in least(options.rounds, names, [theirs, gfx3d, library, *kernel], draw_scene).items():
        def ratio(contender, figure="best_cpu_ms"):
            return best[theirs.label][figure] / best[contender.label][figure]

        rows[name] = {
            "llvmpipe ms": best[theirs.label]["best_cpu_ms"],
            "gfx3d": ratio(gfx3d),
            "Library": ratio(library),
            "Kernel": ratio(*kernel) if kernel else None,
            "Compile": ratio(library, "compile_link_cpu_ms"),
            "First frame": ratio(library, "first_frame_cpu_ms"),
        }
    titles = {"gfx3d": "gfx3d", "library": "Library", "kernel": "Kernel", "compiling": "Compile",
              "first frame": "First frame"}
    summaries = [Summary.of(f"Scenes, {title}", rows, column) for title, column in titles.items()]
    return Results("Scene", rows, summaries, mismatches(names, theirs, [gfx3d, library, *kernel]))


def variant(name, suffix, edit):
    """A copy of a scene, whose lines went through `edit`."""
    copy = shutil.copytree(WORK / name, WORK / f"{name}-{suffix}", dirs_exist_ok=True)
    lines = (WORK / name / "scene.txt").read_text().splitlines(keepends=True)
    (copy / "scene.txt").write_text("".join(edit(lines)))
    return copy.name


def ten_times_over(lines):
    return lines + 9 * [line for line in lines if line.startswith(("uniform", "draw"))]


def ten_times_as_large(lines):
    width, height = (round(int(side) * math.sqrt(10)) for side in lines[0].split()[1:])
    return [f"size {width} {height}\n"] + lines[1:]


def growth(builds, options):
    """Our time and memory with a usual amount of each kind of work, and with ten times that."""
    write_scenes()
    gfx3d, library = Command(builds.command, "--threads 1"), builds.ours()

    def of_scene(name, suffix, edit):
        best = least(options.rounds, [name, variant(name, suffix, edit)], [gfx3d], draw_scene)
        return [figures[gfx3d.label] for figures in best.values()]

    def of_frame(name):
        best = least(options.rounds, [1, 10], [library], lambda times, _: draw_frame(name, library, times=times))
        return [figures[library.label] for figures in best.values()]

    pairs = {
        "triangles of `phong`": of_scene("phong", "repeated", ten_times_over),
        "draws of `draws`": of_scene("draws", "repeated", ten_times_over),
        "pixels of `cubes`": of_scene("cubes", "enlarged", ten_times_as_large),
        "buffer uploads of `sprites`": of_frame("sprites"),
        "texture uploads of `video`": of_frame("video"),
    }
    figures = {"Time": "best_cpu_ms", "Memory": "peak_rss_kib"}
    rows = {kind: {column: tenfold[key] / usual[key] for column, key in figures.items()}
            for kind, (usual, tenfold) in pairs.items()}
    return Results("Ten times the", rows, [], [])
