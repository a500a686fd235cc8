import json
import os
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

from tests.service.support import overwrite_keeping_time

from service_support import PROGRAM, rigfit

ARM = Path(__file__).resolve().parents[2] / "config/example_arm.json"


def pan_in(state: Path) -> float:
    return float(json.loads(state.read_text())["joints"]["pan"]["value"])


class SceneFreshnessTest(unittest.TestCase):
    """Two scenes that are both called "scene", with the arm in different poses."""

    shared: Path

    @classmethod
    def setUpClass(cls) -> None:
        cls.shared = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        robot = cls.shared / "small.json"
        robot.write_text(ARM.read_text().replace("1920", "1280").replace("1080", "720"))
        for seed, name in enumerate("ab", 1):
            rigfit("simulate", "scene", cls.shared / name / "scene", "--robot", robot, "--seed", seed)

    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory())).resolve()
        self.data = Path(shutil.copytree(self.shared, self.folder / "data"))
        self.a, self.b, self.out = self.data / "a/scene", self.data / "b/scene", self.folder / "out"
        self.state = self.out / "scene/robot_state.json"

    def pose(self, scene: Path, *words: object, expect: tuple[int, ...] = (0, 3)) -> str:
        return rigfit("pose", scene, "--robot", scene / "robot.json", "--out", self.out, *words, expect=expect).stderr

    def assert_pose_of(self, scene: Path, state: Path) -> None:
        self.assertAlmostEqual(pan_in(state), json.loads((scene / "pose.json").read_text())["position"]["pan"], delta=1)

    def take_new_photos(self) -> None:
        """They are older than any result, as those from a camera's card are."""
        for file in self.b.glob("render_*"):
            shutil.copy2(file, self.a)

    def test_the_documented_path_holds_the_latest_direct_run(self) -> None:
        self.pose(self.a)
        for scene, earlier in [(self.b, self.a), (self.a, self.b)]:
            said = self.pose(scene)
            self.assert_pose_of(scene, self.state)
            [aside] = self.out.glob("scene-*")
            self.assert_pose_of(earlier, aside / "robot_state.json")
            self.assertIn(str(aside), said)

    def test_a_bad_robot_file_does_not_outdate_another_scene_of_that_name(self) -> None:
        self.pose(self.a)
        (self.b / "robot.json").write_text("broken")
        self.pose(self.b, expect=(2,))
        self.assertFalse(self.state.exists())
        [aside] = self.out.glob("scene-*")
        self.assert_pose_of(self.a, aside / "robot_state.json")

    def test_nightly_leaves_each_scene_its_folder_and_a_failed_one_its_result(self) -> None:
        self.pose(self.b)
        rigfit("nightly", self.data, "--out", self.out)
        self.assert_pose_of(self.b, self.state)
        (self.b / "render_a.jpg").write_text("broken")
        rigfit("nightly", self.data, "--out", self.out, expect=(1,))
        self.assert_pose_of(self.b, self.state)

    def test_a_direct_run_that_fails_leaves_no_earlier_joints_to_drive_on(self) -> None:
        (self.b / "render_a.jpg").write_text("broken")
        self.pose(self.a)
        self.pose(self.b, expect=(2,))
        self.assertFalse(self.state.exists())
        self.pose(self.a)
        self.pose(self.a, "--cameras", "absent", expect=(2,))
        self.assert_pose_of(self.a, self.state)
        overwrite_keeping_time(self.a / "render_a.jpg", bytes((self.a / "render_a.jpg").stat().st_size))
        self.assertIn("now called robot_state.outdated.json", self.pose(self.a, expect=(2,)))
        self.assertFalse(self.state.exists())
        self.assert_pose_of(self.a, self.state.with_name("robot_state.outdated.json"))

    def test_no_stage_goes_on_from_other_photos(self) -> None:
        self.pose(self.a)
        self.take_new_photos()
        self.assertRegex(self.pose(self.a, "--stage", 4, expect=(2,)), "detection.json: was made before .*render_a.jpg")
        self.assertFalse(self.state.exists())
        self.pose(self.a, "--stage", 1)
        self.assertIn("camera_pose.json: was made before", self.pose(self.a, "--stage", 4, expect=(2,)))
        self.pose(self.a, "--stage", 2)
        self.assertIn("poses.json: was made before", self.pose(self.a, "--stage", 4, "--method", "hybrid", expect=(2,)))
        self.pose(self.a, "--stage", 4)
        self.assert_pose_of(self.b, self.state)

    def test_stage_files_that_do_not_say_what_they_are_from_go_by_their_times(self) -> None:
        self.pose(self.a)
        for file in self.state.parent.glob("*.json"):
            file.write_text(json.dumps(json.loads(file.read_text()) | {"made_from": None}))
        self.pose(self.a, "--stage", 4)
        (self.a / "render_c.jpg").touch()
        self.assertIn("render_c.jpg changed", self.pose(self.a, "--stage", 4, expect=(2,)))

    def test_stage_files_in_the_scene_that_are_older_than_their_photos_are_named(self) -> None:
        self.pose(self.a)
        names = ["render_a_aruco_detection.json", "render_b_camera_pose.json"]
        detections, pose = (Path(shutil.copy(self.state.with_name(name), self.a)) for name in names)
        for file in (detections, pose):
            os.utime(file, (0, 0))
        self.assertNotIn("older", self.pose(self.a))
        self.take_new_photos()
        self.assertIn(f"{detections}: was made from another render_a.jpg", self.pose(self.a, expect=(2,)))
        detections.write_text(json.dumps(json.loads(detections.read_text()) | {"made_from": None}))
        os.utime(detections, (0, 0))
        said = self.pose(self.a)
        self.assertIn(f"{detections} is older than render_a.jpg", said)
        self.assertIn(f"{pose} is older than render_b.jpg", said)

    def test_photos_of_other_kinds_are_refused_by_name(self) -> None:
        for name in ("render_a.HEIC", "render_a.tiff"):
            photo = (self.a / "render_a.jpg").rename(self.a / name)
            self.assertIn(f"{photo}: is a kind of photo", self.pose(self.a, expect=(2,)))
            photo.rename(self.a / "render_a.jpg")
        (self.a / "render_a.heic").touch()
        (self.a / "render_z.heic").touch()
        self.pose(self.a, "--cameras", "a,b,c,d")
        for photo in self.b.glob("*.jpg"):
            photo.rename(photo.with_suffix(".heic"))
        self.assertIn("render_a.heic: is a kind", rigfit("nightly", self.b, "--out", self.out, expect=(1,)).stderr)

    def test_a_scene_that_has_moved_is_still_reported(self) -> None:
        shutil.rmtree(self.b)
        rigfit("nightly", self.data, "--out", self.out)
        moved = self.data.rename(self.folder / "moved")
        self.assertIn("new or changed inputs: 0", rigfit("nightly", moved, "--out", self.out, "--report").stderr)
        self.assertTrue(self.state.with_name("report.html").exists())

    def test_output_that_cannot_be_written_is_a_failure(self) -> None:
        pose = ["pose", self.a, "--robot", self.a / "robot.json", "--out", self.out]
        evaluate = ["evaluate", self.state, self.a / "pose.json", "--json"]
        rigfit("simulate", "session", self.folder / "episode", "--width", 160, "--rows", 8)
        for words in (pose, evaluate, ["measure", self.folder / "episode", "--json"], ["--version"], ["--help"]):
            with open("/dev/full", "w") as full:
                run = subprocess.run([PROGRAM, *map(str, words)], stdout=full, stderr=subprocess.PIPE, text=True)
            self.assertEqual(run.returncode, 1, words)
            self.assertIn("standard output cannot be written", run.stderr)
