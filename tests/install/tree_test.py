import json
import math
import shlex
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

from service_support import PROGRAM, environment

BUILD = Path(PROGRAM).parent.parent
LOADER = "/lib64/ld-linux-x86-64.so.2"


def run(*words: object, **variables: str) -> str:
    command = list(map(str, words))
    process = subprocess.run(command, capture_output=True, text=True, env=environment(variables))
    assert process.returncode == 0, f"{shlex.join(command)}\n{process.stdout}{process.stderr}"
    return process.stdout + process.stderr


def names_in(folder: Path) -> set[str]:
    return {file.name for file in folder.iterdir()}


class InstalledTreeTest(unittest.TestCase):
    """The tree is moved after `cmake --install`, and before anything uses it."""

    folder: Path
    prefix: Path

    @classmethod
    def setUpClass(cls) -> None:
        cls.folder = Path(cls.enterClassContext(tempfile.TemporaryDirectory())).resolve()
        run("cmake", "--install", BUILD, "--prefix", cls.folder / "first")
        cls.prefix = (cls.folder / "first").rename(cls.folder / "moved here")

    def test_it_has_every_module_and_data_file(self) -> None:
        for part in ("lib/rigfit", "share/rigfit"):
            self.assertEqual(names_in(self.prefix / part), names_in(BUILD / part))
        self.assertLessEqual({"LICENSE", "NOTICE"}, names_in(self.prefix / "share/doc/rigfit"))

    def test_each_part_finds_the_others_in_the_tree(self) -> None:
        for file in [self.prefix / "bin/rigfit", *(self.prefix / "lib/rigfit").iterdir()]:
            loaded = run(LOADER, "--list", file)
            self.assertNotIn(f"{BUILD}/", loaded)
        self.assertIn(str(self.prefix), run(LOADER, "--list", self.prefix / "bin/rigfit"))

    def test_only_the_public_headers_are_there(self) -> None:
        self.assertEqual({file.name for file in self.prefix.rglob("*.h")}, names_in(Path("include/rigfit")))

    def test_python_imports_the_package_with_the_tree_s_library(self) -> None:
        (site,) = self.prefix.glob("lib/python*/site-packages")
        script = "import rigfit; print(open('/proc/self/maps').read())"
        self.assertIn(str(self.prefix / "lib/librigfit.so"), run(sys.executable, "-c", script, PYTHONPATH=str(site)))
        self.assertLessEqual({"__init__.pyi", "py.typed"}, names_in(site / "rigfit"))

    def test_the_example_finds_the_true_positions(self) -> None:
        session, build = self.folder / "session", self.folder / "example"
        run(self.prefix / "bin/rigfit", "simulate", "session", session, "--width", 320, "--rows", 60, "--seed", 1)
        # A caller may compile for a wider instruction set than the library.
        options = [f"-DCMAKE_PREFIX_PATH={self.prefix}", "-DCMAKE_CXX_FLAGS=-march=native"]
        run("cmake", "-S", "examples", "-B", build, "-G", "Ninja", *options)
        run("cmake", "--build", build)
        found = {name: rest for name, *rest in map(str.split, run(build / "calibrate_session", session).splitlines())}
        truth = json.loads((session / "truth.json").read_text())
        for name, key in {"exo1": "T_base_exo1", "exo2": "T_base_exo2", "wristcam": "T_ee_wristcam"}.items():
            verdict, *position = found[name]
            self.assertEqual(verdict, "good")
            self.assertLess(math.dist(map(float, position), [row[3] for row in truth[key][:3]]), 0.010)
