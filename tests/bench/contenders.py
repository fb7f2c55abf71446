"""The OpenGL ES libraries that are compared, and the programs that run on them."""

import contextlib
import functools
import json
import os
import subprocess
import sys
from dataclasses import dataclass, field
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent
TARGET = ROOT / os.environ.get("CARGO_TARGET_DIR", "target")
WORK = TARGET / "bench"
CFLAGS = ["-O2", "-Wall", "-Werror", "-Wno-unused-function", "-I", ROOT / "src/ffi"]
SOURCES = {"frames": HERE / "frames.c", "cliffs": HERE / "cliffs/main.c", "scenes": HERE / "scenes.c"}


def compile_c(name, *inputs):
    WORK.mkdir(parents=True, exist_ok=True)
    subprocess.run(["cc", *CFLAGS, "-o", WORK / name, *inputs], check=True)
    return WORK / name


@functools.cache
def object_file(name):
    return compile_c(f"{name}.o", "-c", SOURCES[name])


@functools.cache
def linked(name, label, *libraries):
    return compile_c(f"{name}-{label}", object_file(name), *libraries, "-lm")


@dataclass
class Contender:
    """An OpenGL ES library, with the start of its `GL_RENDERER`."""

    label: str
    renderer: str
    settings: dict = field(default_factory=dict)
    libraries: tuple = ("-lEGL", "-lGLESv2")

    def environment(self):
        return os.environ | self.settings

    def is_renderer(self, name):
        if not name.startswith(self.renderer):
            sys.exit(f"{self.label} is {name}, and not {self.renderer}")

    def run(self, name, *arguments):
        """The lines of JSON that one of SOURCES prints."""
        program = linked(name, "dynamic" if self.libraries == Contender.libraries else self.label, *self.libraries)
        output = subprocess.check_output([program, *map(str, arguments)], env=self.environment(), text=True)
        lines = [json.loads(line) for line in output.splitlines()]
        for line in lines:
            self.is_renderer(line["renderer"])
        return lines


def llvmpipe(threads=1):
    # Its own threads come on top of the caller's, so 0 means one thread.
    settings = {"LIBGL_ALWAYS_SOFTWARE": "1", "GALLIUM_DRIVER": "llvmpipe", "LD_LIBRARY_PATH": ""}
    settings["LP_NUM_THREADS"] = str(threads if threads > 1 else 0)
    return Contender(f"llvmpipe-{threads}", "llvmpipe", settings)


class Builds:
    """Our products: those that the command line names, or else fresh ones."""

    @staticmethod
    def add_options(parser):
        parser.add_argument("--library", type=Path, help="a libchrisgfx.so, in place of `cargo host-gl`")
        parser.add_argument("--archive", type=Path, help="a kernel archive, in place of `build-lib --gles`")
        parser.add_argument("--command", type=Path, help="a chrisgfx, in place of `cargo build --release`")

    def __init__(self, options):
        self.options = options

    def built(self, given, command, product):
        if not given:
            subprocess.run(command, check=True, cwd=ROOT, stdout=subprocess.DEVNULL)
        return (given or TARGET / product).resolve()

    @functools.cached_property
    def command(self):
        return self.built(self.options.command, ["cargo", "build", "--release", "--quiet"], "release/chrisgfx")

    @functools.cached_property
    def archive(self):
        command = [ROOT / "tests/kernel/build-lib", "--gles"]
        return self.built(self.options.archive, command, "x86_64-chrisos/release/libchrisgfx.a")

    @functools.cached_property
    def library(self):
        return self.built(self.options.library, ["cargo", "--quiet", "host-gl"], "release/libchrisgfx.so")

    @functools.cached_property
    def links(self):
        """The directory in which the library goes by the usual names."""
        folder = WORK / "lib"
        folder.mkdir(parents=True, exist_ok=True)
        for name in "libEGL.so", "libEGL.so.1", "libGLESv2.so", "libGLESv2.so.2":
            (folder / name).unlink(missing_ok=True)
            (folder / name).symlink_to(self.library)
        return folder

    def ours(self, threads=1, backend="software"):
        settings = {"LD_LIBRARY_PATH": str(self.links), "CHRISGFX_THREADS": str(threads), "CHRISGFX_BACKEND": backend}
        return Contender(f"{backend}-{threads}", "chrisgfx", settings)

    def kernel(self):
        """The archive with no hooks, as ChrisOS gets it: SSE2 and the interpreter."""
        return Contender("kernel", "chrisgfx", libraries=(HERE / "allocator.c", self.archive, "-no-pie"))


@contextlib.contextmanager
def x_server(width, height, *options):
    """Gives the settings that lead to a new X server, and the XWD file that is its screen."""
    WORK.mkdir(parents=True, exist_ok=True)
    command = f"Xvfb -displayfd 1 -nolisten tcp -noreset -nocursor -screen 0 {width}x{height}x24 -fbdir".split()
    with subprocess.Popen([*command, WORK, *options], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
        try:
            yield {"DISPLAY": f":{int(server.stdout.readline())}"}, WORK / "Xvfb_screen0"
        finally:
            server.terminate()
