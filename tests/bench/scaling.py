"""Pairs of scenes, of which the second has ten times the triangles, the draws or the pixels of the first."""

import math
import shutil


def variant(work, name, suffix, edit):
    """A copy of a scene, whose lines went through `edit`."""
    copy = shutil.copytree(work / name, work / f"{name}-{suffix}", dirs_exist_ok=True)
    lines = (work / name / "scene.txt").read_text().splitlines(keepends=True)
    (copy / "scene.txt").write_text("".join(edit(lines)))
    return copy


def ten_times_over(lines):
    return lines + 9 * [line for line in lines if line.startswith(("uniform", "draw"))]


def ten_times_as_large(lines):
    width, height = (round(int(side) * math.sqrt(10)) for side in lines[0].split()[1:])
    return [f"size {width} {height}\n"] + lines[1:]


def write_scenes(work):
    return {
        "triangles of `phong`": (work / "phong", variant(work, "phong", "repeated", ten_times_over)),
        "draws of `draws`": (work / "draws", variant(work, "draws", "repeated", ten_times_over)),
        "pixels of `cubes`": (work / "cubes", variant(work, "cubes", "enlarged", ten_times_as_large)),
    }
