"""The benchmarks that go through OpenGL ES alone."""

import re
import subprocess
import sys

from compare_images import compare_files
from contenders import WORK, linked, llvmpipe, x_server
from report import Results, Summary

FRAMES = 4
TWO_DIMENSIONAL = ["gui", "text", "sprites", "compositor", "emulator", "video"]
# A cliff's picture is one feature over the whole screen, so what OpenGL leaves open weighs more than in a frame.
CLIFF_PERCENT = 3
GLMARK2_SECONDS = 0.7


def least(rounds, names, contenders, measure):
    """The least of each figure, by name and label. Each round takes all in turn, so that a busy spell of the machine
    spoils no figure. `measure(name, contender)` gives a line of figures."""
    best = {name: {contender.label: {} for contender in contenders} for name in names}
    for number in range(rounds):
        print(f"round {number + 1} of {rounds}", file=sys.stderr)
        for name in names:
            for contender in contenders:
                keep_least(best[name][contender.label], measure(name, contender))
    return best


def keep_least(known, figures):
    known |= {key: min(value, known.get(key, value)) for key, value in figures.items()}


def picture(name, contender):
    return WORK / f"{name}-{contender.label}.ppm"


def mismatches(names, reference, contenders):
    pairs = ((picture(name, reference), picture(name, contender)) for name in names for contender in contenders)
    return [f"{ours}: {result}" for theirs, ours in pairs if not (result := compare_files(theirs, ours))["match"]]


def frame_names():
    return subprocess.check_output(linked("frames", "dynamic", *llvmpipe().libraries), text=True).split()


def draw_frame(name, contender, frames=FRAMES, times=1):
    return contender.run("frames", name, picture(name, contender), frames, times)[0]


def frames(builds, options):
    names = options.names or frame_names()
    theirs, ours, their_two, our_two = llvmpipe(), builds.ours(), llvmpipe(2), builds.ours(2)
    kernel = [] if options.no_kernel else [builds.kernel()]
    rows = {}
    for name, best in least(options.rounds, names, [theirs, ours, their_two, our_two, *kernel], draw_frame).items():
        their, our = best[theirs.label], best[ours.label]
        rows[name] = {
            "llvmpipe ms": their["best_cpu_ms"],
            "Our ms": our["best_cpu_ms"],
            "Library": their["best_cpu_ms"] / our["best_cpu_ms"],
            "Kernel": their["best_cpu_ms"] / best["kernel"]["best_cpu_ms"] if kernel else None,
            "2 threads, ours": our["best_ms"] / best[our_two.label]["best_ms"],
            "2 threads, llvmpipe": their["best_ms"] / best[their_two.label]["best_ms"],
            "Memory": their["peak_rss_kib"] / our["peak_rss_kib"],
            "Copies": our["best_cpu_ms"] / our["copy_ms"] if name in TWO_DIMENSIONAL else None,
        }
    different = mismatches(names, theirs, [ours, *kernel])
    different += [f"{name}: two threads" for name in names if not same_picture(name, ours, our_two)]
    summaries = [Summary.of("The frames, library", rows, "Library"), Summary.of("The frames, kernel", rows, "Kernel")]
    return Results("Frame", rows, summaries, different)


def same_picture(name, one, other):
    return picture(name, one).read_bytes() == picture(name, other).read_bytes()


def draw_cliffs(contender, frames, prefixes):
    (WORK / contender.label).mkdir(parents=True, exist_ok=True)
    return {line["name"]: line for line in contender.run("cliffs", WORK / contender.label, frames, *prefixes)}


def cliff_mismatches(names, theirs, ours):
    pairs = ([WORK / contender.label / f"{name}.ppm" for contender in (theirs, ours)] for name in names)
    results = ((pair[1], compare_files(*pair)) for pair in pairs)
    return [f"{path}: {result}" for path, result in results if result[measure_of(path.name)] > CLIFF_PERCENT]


def measure_of(cliff):
    """One step of a 16-bit colour is more than 8/255, and llvmpipe often rounds the other way."""
    return "percent_over_20" if re.search("RGB565|RGBA4|RGB5_A1", cliff) else "percent_over_8"


def cliffs(builds, options):
    theirs, ours = llvmpipe(), builds.ours()
    best = {}
    for _ in range(options.rounds):
        for contender in theirs, ours:
            for name, figures in draw_cliffs(contender, 3, options.names).items():
                keep_least(best.setdefault(name, {}), {contender.label: figures["best_cpu_ms"]})
    rows = {name: ratio_row(times[theirs.label], times[ours.label]) for name, times in best.items()}
    rows = dict(sorted(rows.items(), key=lambda item: -item[1]["Library"]))
    return Results("Case", rows, [Summary.of("Cliffs", rows, "Library")], cliff_mismatches(rows, theirs, ours))


def ratio_row(their_ms, our_ms):
    return {"llvmpipe ms": their_ms, "Our ms": our_ms, "Library": their_ms / our_ms}


def run_glmark2(contender, display, *arguments):
    output = subprocess.check_output(["glmark2-es2", *arguments], env=contender.environment() | display, text=True)
    contender.is_renderer(re.search(r"GL_RENDERER: +(.*)", output)[1])
    return output


def glmark2_times(contender, display, seconds):
    """Each scene's CPU time for a frame, in milliseconds."""
    arguments = ["--off-screen", "--size", "1280x720", "--results", "cpu", "--benchmark", f":duration={seconds}"]
    output = run_glmark2(contender, display, *arguments)
    scenes = re.findall(r"^(\[.*?): .*User: ([\d.]+) ms, System: ([\d.]+) ms", output, re.MULTILINE)
    return {name.replace(f"duration={seconds}", "").replace("::", ":"): float(user) + float(system)
            for name, user, system in scenes}


def glmark2(builds, options):
    """One pass, which is the longer the more rounds are asked for. A short one fills Mesa's cache of shaders first."""
    with x_server(1280, 720) as (display, _):
        glmark2_times(llvmpipe(), display, 0.001)
        seconds = round(GLMARK2_SECONDS * options.rounds, 2)
        theirs, ours = (glmark2_times(contender, display, seconds) for contender in (llvmpipe(), builds.ours()))
    rows = {name: ratio_row(theirs[name], ours[name]) for name in theirs}
    return Results("Scene", rows, [Summary.of("glmark2", rows, "Library")], [])
