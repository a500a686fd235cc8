import json
import os
import resource
import subprocess
import tempfile
import unittest
from collections.abc import Mapping
from pathlib import Path

from tests.limits.inputs import OPENCV_LENS, example_arm, rig_session

from service_support import PATIENCE, PROGRAM, SANITISED, environment

MEMORY_CAP = 2_000_000_000
MEBIBYTE = 1 << 20


def capped(*words: object, env: Mapping[str, str] | None = None) -> subprocess.CompletedProcess[str]:
    """Runs rigfit as under `ulimit -v`."""
    cap = "unlimited" if SANITISED else MEMORY_CAP // 1024
    command = ["bash", "-c", f'ulimit -v {cap} && exec "$@"', "-", PROGRAM, *map(str, words)]
    return subprocess.run(
        command, capture_output=True, text=True, errors="replace", env=environment(env), timeout=PATIENCE
    )


def children_cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def urdf(links: Mapping[str, str], joints: list[tuple[str, str]]) -> str:
    """`links` gives each one's content, and `joints` are pairs of a parent and a child."""
    parts = [f'<link name="{name}">{content}</link>' for name, content in links.items()]
    parts += [
        f'<joint name="{parent}-{child}" type="fixed"><parent link="{parent}"/><child link="{child}"/></joint>'
        for parent, child in joints
    ]
    return f'<robot name="arm">{"".join(parts)}</robot>'


def visual(shape: str) -> str:
    return f"<visual><geometry>{shape}</geometry></visual>"


class FolderTest(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory())).resolve()
        self.out = self.folder / "out"

    def write(self, name: str, content: object) -> Path:
        """Takes bytes, text, or anything else as JSON."""
        file = self.folder / name
        file.parent.mkdir(parents=True, exist_ok=True)
        text = content if isinstance(content, str | bytes) else json.dumps(content)
        file.write_bytes(text.encode() if isinstance(text, str) else text)
        return file

    def hollow(self, name: str, size: int) -> Path:
        file = self.write(name, b"")
        os.truncate(file, size)
        return file

    def refused(self, cause: str, *words: object) -> None:
        """Prints the time for docs/limits.md, but does not judge it."""
        before = children_cpu_seconds()
        run = capped(*words)
        print(f"{children_cpu_seconds() - before:.2f} s of CPU: {cause}")
        self.assertEqual(run.returncode, 2, run.stderr)
        self.assertIn(cause, run.stderr)
        self.assertIn(str(self.folder), run.stderr)

    def session_refused(self, cause: str, session: object) -> None:
        self.refused(cause, "calibrate", self.write("session.json", session), "--out", self.out)

    def urdf_refused(self, cause: str, text: str) -> None:
        self.write("arm.urdf", text)
        self.session_refused(cause, rig_session() | {"robot": "arm.urdf"})

    def scene_refused(self, cause: str, robot: object = None) -> None:
        """Adds to the folder `scene` a lens and a photo, unless it has them."""
        for name, content in (("scene/lens.yaml", OPENCV_LENS), ("scene/a.png", "")):
            if not os.path.lexists(self.folder / name):
                self.write(name, content)
        file = self.write("robot.json", robot or example_arm())
        self.refused(cause, "pose", self.folder / "scene", "--robot", file, "--out", self.out)
