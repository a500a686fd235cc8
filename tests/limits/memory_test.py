"""A cap on the address space, as clusters set, must leave room for ordinary work however many cores there are."""

import os
from pathlib import Path

from tests.limits.support import FolderTest, capped

from service_support import rigfit


class ManyCoresTest(FolderTest):
    def run_on_many_cores(self, *words: object) -> str:
        # The C library counts the cores by itself, to allow eight heaps for each.
        run = capped(*words, env={"LD_PRELOAD": os.environ["RIGFIT_MANY_CORES"], "MALLOC_ARENA_MAX": "2048"})
        self.assertIn(run.returncode, (0, 3), run.stderr)
        self.assertNotIn("TBB", run.stderr)
        return run.stdout

    def assert_same_files(self, name: str, *words: object) -> None:
        self.run_on_many_cores(*words, "--out", self.out, "--report")
        rigfit(*words, "--out", self.folder / "free", expect=(0, 3))
        capped_result, free_result = (next(Path(out).glob(f"*/{name}")) for out in (self.out, self.folder / "free"))
        self.assertEqual(capped_result.read_text(), free_result.read_text())

    def test_the_cores_are_believed(self) -> None:
        self.assertIn("256 threads", self.run_on_many_cores("doctor"))

    def test_session(self) -> None:
        episode = self.folder / "episode"
        self.run_on_many_cores("simulate", "session", episode, "--width", 640, "--rows", 64)
        self.assert_same_files("calib_ba.json", "calibrate", episode)

    def test_a_long_trajectory(self) -> None:
        """It is read in parts, which must join up: a clock that did not rise would be refused."""
        episode = self.folder / "episode"
        rigfit("simulate", "session", episode, "--width", 160, "--rows", 2500, "--every", 1200)
        self.run_on_many_cores("measure", episode)

    def test_scene(self) -> None:
        scene = self.folder / "scene"
        self.run_on_many_cores("simulate", "scene", scene, "--kind", "clean")
        for copy in range(3):
            for file in list(scene.glob("render_?.png")) + list(scene.glob("render_?.npz")):
                (scene / f"{file.stem}{copy}{file.suffix}").symlink_to(file)
        self.assert_same_files("robot_state.json", "pose", scene, "--robot", scene / "robot.json")
