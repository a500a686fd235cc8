"""Nothing that leads back to itself, or never ends, may hang or crash a command."""

import json
import os
import struct

from tests.limits.inputs import archive, example_arm, rig_session
from tests.limits.support import FolderTest, capped, urdf, visual

from service_support import tiny_session

LOOP = "Too many levels of symbolic links"


class LinksTest(FolderTest):
    def mesh_refused(self, cause: str, name: str, content: object) -> None:
        self.write(name, content)
        self.urdf_refused(cause, urdf({"base": visual(f'<mesh filename="{name}"/>')}, []))

    def test_robot_json(self) -> None:
        for links in ({"a": {"parent": "a"}}, {"root": {}, "a": {"parent": "b"}, "b": {"parent": "a"}}):
            self.scene_refused("does not lead to the root", example_arm() | {"links": links})

    def test_urdf(self) -> None:
        for cause, joints in (
            ("No root link", [("a", "b"), ("b", "c"), ("c", "a")]),
            ("link b has two parents", [("a", "b"), ("b", "c"), ("c", "b")]),
            ("link b hangs from a circle", [("b", "c"), ("c", "b")]),
            ("link c hangs from a circle", [("a", "b"), ("c", "c")]),
        ):
            self.urdf_refused(cause, urdf(dict.fromkeys("abc", ""), joints))

    def test_collada(self) -> None:
        def collada(uses: dict[int, list[int]]) -> str:
            nodes = "".join(
                f"<node id='n{node}'>" + "".join(f"<instance_node url='#n{part}'/>" for part in parts) + "</node>"
                for node, parts in uses.items()
            )
            return f"""<COLLADA version="1.4.1"><library_nodes>{nodes}</library_nodes><library_visual_scenes>
                <visual_scene id="s"><node><instance_node url="#n0"/></node></visual_scene></library_visual_scenes>
                <scene><instance_visual_scene url="#s"/></scene></COLLADA>"""

        for cause, text in (
            ("holds itself", collada({0: [1], 1: [0]})),
            ("limit of 200000 nodes", collada({node: [node + 1] * 2 for node in range(40)})),
            ("limit of 256 levels", "<COLLADA>" + "<node>" * 100_000 + "</node>" * 100_000 + "</COLLADA>"),
        ):
            for name in ("arm.dae", "arm.xml"):
                self.mesh_refused(cause, name, text)
            for name in ("arm.zae", "arm.zip"):
                self.mesh_refused(cause, name, archive({"arm.dae": text.encode()}))

    def test_3mf(self) -> None:
        part = '<object id="1"><components><component objectid="1"/></components></object>'
        model = f'<model><resources>{part}</resources><build><item objectid="1"/></build></model>'
        self.mesh_refused("holds itself", "arm.3mf", archive({"3D/3dmodel.model": model.encode()}))

    def test_gltf(self) -> None:
        for cause, children, tops in (
            ("nodes[0].children[1] is a child twice", [[node + 1] * 2 for node in range(40)], [0]),
            ("holds itself", [[1], [0]], [0]),
            ("256 levels", [[node + 1] for node in range(100_000)], [0]),
            ("limit of 200000 nodes", [list(range(1, 1000))] + [[]] * 998, [0] * 1000),
        ):
            nodes = [{"children": own} for own in [*children, []]]
            text = json.dumps({"asset": {"version": "2.0"}, "nodes": nodes, "scenes": [{"nodes": tops}]}).encode()
            self.mesh_refused(cause, "arm.gltf", text)
            self.mesh_refused(
                cause, "arm.glb", struct.pack("<4s3I4s", b"glTF", 2, 20 + len(text), len(text), b"JSON") + text
            )
        first_version = {"nodes": {"a": {"children": ["a"]}}, "scenes": {"s": {"nodes": ["a"]}}, "scene": "s"}
        self.mesh_refused("holds itself", "arm.gltf", {"asset": {"version": "1.0"}} | first_version)


class SymbolicLinksTest(FolderTest):
    def setUp(self) -> None:
        super().setUp()
        self.loop = self.folder / "loop"
        self.loop.symlink_to("loop")

    def test_as_an_input(self) -> None:
        robot, queue = self.write("robot.json", example_arm()), self.folder / "queue.db"
        for words in (
            ("calibrate", self.loop, "--out", self.out),
            ("calibrate", self.folder, "--config", self.loop, "--out", self.out),
            ("pose", self.loop, "--robot", robot, "--out", self.out),
            ("pose", self.folder, "--robot", self.loop, "--out", self.out),
            ("evaluate", self.loop, self.loop),
            ("export", self.loop),
            ("report", self.loop),
            ("submit", self.loop, "--queue", queue, "--out", self.out),
            ("nightly", self.loop, "--out", self.out),
            ("status", "--queue", self.loop),
        ):
            with self.subTest(words):
                self.refused(str(self.loop), *words)

    def test_inside_an_input(self) -> None:
        self.session_refused(LOOP, rig_session("loop"))
        self.session_refused(LOOP, rig_session() | {"robot": "loop"})
        (self.folder / "scene").mkdir()
        (self.folder / "scene/a.png").symlink_to(self.loop)
        self.scene_refused(LOOP)

    def test_as_the_output(self) -> None:
        episode = tiny_session(self.folder / "episode")
        self.write("scene/a.png", "")
        self.write("scene/a.yaml", "")
        for words in (
            ("calibrate", episode),
            ("pose", self.folder / "scene", "--robot", self.write("robot.json", example_arm())),
            ("submit", episode, "--queue", self.folder / "queue.db"),
            ("nightly", episode),
        ):
            with self.subTest(words):
                self.refused(LOOP, *words, "--out", self.loop)

    def test_in_a_dataset_and_its_results(self) -> None:
        data = tiny_session(self.folder / "data/lab/episode").parents[1]
        self.out.mkdir()
        for folder in (data / "lab", data / "lab/episode/depth", self.out):
            for name, target in (("here", "."), ("top", data), ("itself", "itself")):
                (folder / name).symlink_to(target)
        for words in (("nightly", data, "--out", self.out), ("report", self.out), ("export", self.out)):
            run = capped(*words)
            self.assertIn(run.returncode, (0, 3), run.stderr)
        self.assertEqual(len((self.out / "summary.csv").read_text().splitlines()), 1 + 3, "one session's cameras")
        (data / "results").symlink_to(self.out)  # now each holds the other
        self.refused("is a part of the dataset", "nightly", data, "--out", self.out)

    def test_pipes(self) -> None:
        os.mkfifo(self.folder / "trajectory.h5")
        self.refused("cannot be read", "measure", self.folder)
        os.mkfifo(self.folder / "0.npz")
        self.session_refused("cannot be read", rig_session("0.npz"))
