"""Times every command on one core, on a small input, a usual one and ones ten times as large, and prints tables.

sessions, videos, scenes   one input, directly and through the queue
jobs                       solving many small sessions, directly and through the queue
dataset                    the commands that only keep or read the records of many sessions
machine                    the commands that take no input

Exits with 1 if ten times the input takes more than twelve times as long.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import sweep_inputs
from markers_speed import BASELINE as OPENCV_DETECTION
from reports import write_results
from service import solved_dataset
from service_support import PROGRAM, copies, tiny_session
from timing import Cost, timed

MAX_GROWTH = 12
# These compare every pair of cameras, by their definition, and 30 cameras have 145 times the pairs of 3.
CHAMFER, MEASURE = "`calibrate --method chamfer`, 20 steps", "`measure --use-calib`"
GROWTH_OF_PAIRS = {(CHAMFER, "10× cameras"): 145, (MEASURE, "10× cameras"): 145}
REPEAT_SECONDS = 1.5
MAX_RUNS = 5
JOBS = {"10 jobs": 10, "100 jobs": 100, "1,000 jobs": 1000}
DATASETS = {"100 sessions": 100, "7,600 sessions": 7600, "76,000 sessions": 76_000}

type Rows = Iterator[tuple[str, Cost | None]]


def rigfit(*words: object, expect: tuple[int, ...] = (0, 3)) -> Cost:
    return timed(PROGRAM, *words, expect=expect, quiet=True)


def quickest(run: Callable[[], Cost]) -> Cost:
    costs = [run()]
    while len(costs) < MAX_RUNS and sum(cost.wall_seconds for cost in costs) < REPEAT_SECONDS:
        costs.append(run())
    return min(costs, key=lambda cost: cost.wall_seconds)


def best(*words: object) -> Cost:
    return quickest(lambda: rigfit(*words))


def through_queue(scratch: Path, inputs: Path, *options: object) -> Cost:
    folder = Path(tempfile.mkdtemp(dir=scratch))
    submit = rigfit("submit", inputs, "--queue", folder / "queue.db", "--out", folder / "out", *options)
    return submit + rigfit("serve", "--queue", folder / "queue.db", "--until-idle")


def peer(*command: object) -> Cost:
    """A Python script that prints the seconds that it took once it had started."""
    seconds = json.loads(subprocess.check_output([str(word) for word in command]))
    return Cost(seconds.get("wall", seconds.get("seconds")), seconds.get("cpu", seconds.get("seconds")), 0)


@dataclass
class Sweep:
    inputs: Path
    seed: int
    python: Path | None
    icp: Path | None

    def simulated(self, kind: str, name: str, *options: object) -> tuple[Path, Cost | None]:
        """An input is made once, and its time is known only then."""
        folder = self.inputs / f"{name.replace('×', 'x').replace(' ', '-')}-{self.seed}"
        return folder, None if folder.exists() else rigfit("simulate", kind, folder, "--seed", self.seed, *options)

    def session(self, size: str, scratch: Path, stereo: bool) -> Rows:
        recipe = (sweep_inputs.VIDEOS if stereo else sweep_inputs.SESSIONS)[size]
        options = [f"--{key}={value}" for key, value in recipe.items()] + ["--stereo"] * stereo
        session, cost = self.simulated("session", f"{'video' if stereo else 'session'} {size}", *options)
        out = scratch / "out"
        yield "`calibrate`", best("calibrate", session, "--out", out)
        yield "the same through the queue", quickest(lambda: through_queue(scratch, session))
        if self.python and self.icp and not stereo:
            has_its_rig = "cameras" not in recipe
            yield "*Open3D ICP*", peer(self.python, "-B", self.icp, session, "--out", scratch) if has_its_rig else None
        result = next(out.glob("*/calib_ba.json"))
        if not stereo:
            (scratch / "brief.json").write_text('{"chamfer": {"steps": 20}}')
            chamfer = ("--method", "chamfer", "--config", scratch / "brief.json")
            yield CHAMFER, best("calibrate", session, "--out", scratch / "chamfer", *chamfer)
        yield MEASURE, best("measure", session, "--use-calib", result)
        yield "`report`", best("report", result.parent)
        if not stereo:
            yield "`export`", best("export", result.parent)
            yield "`evaluate`", best("evaluate", result, session / "truth.json")
        yield "`simulate session`", cost
        yield "*reading and reducing `calibrate`'s frames alone*", best("worker", "--read", session, "--threads", 1)

    def sessions(self, size: str, scratch: Path) -> Rows:
        return self.session(size, scratch, stereo=False)

    def videos(self, size: str, scratch: Path) -> Rows:
        return self.session(size, scratch, stereo=True)

    def scenes(self, size: str, scratch: Path) -> Rows:
        robot, out = scratch / "robot.json", scratch / "out"
        robot.write_text(sweep_inputs.robot(**sweep_inputs.SCENES[size]))
        scene, cost = self.simulated("scene", f"scene {size}", "--robot", robot)
        yield "`pose`", best("pose", scene, "--robot", robot, "--out", out)
        yield "the same through the queue", quickest(lambda: through_queue(scratch, scene))
        if self.python:
            dictionary = json.loads(robot.read_text())["vision_config"]["MarkerType"]
            yield (
                "*OpenCV's detection alone*",
                peer(self.python, "-c", OPENCV_DETECTION, dictionary, *scene.glob("*.jpg")),
            )
        yield "`pose --method hybrid`", best("pose", scene, "--robot", robot, "--out", scratch, "--method", "hybrid")
        yield "`report`", best("report", out / scene.name)
        yield "`evaluate`", best("evaluate", out / scene.name / "robot_state.json", scene / "pose.json")
        yield "`study cameras`", best("study", "cameras", scene, "--robot", robot, "--out", scratch / "study")
        yield "`simulate scene`", cost

    def jobs(self, size: str, scratch: Path) -> Rows:
        sessions = copies(tiny_session(scratch / "session", self.seed), scratch / "data", JOBS[size])
        yield "`submit` and `serve`", through_queue(scratch, scratch / "data")
        yield "`nightly`", rigfit("nightly", scratch / "data", "--out", scratch / "nightly")
        direct = [rigfit("calibrate", session, "--out", scratch / "direct") for session in sessions[:100]]
        yield "*`calibrate` for each*", sum(direct[1:], direct[0]) if len(sessions) == len(direct) else None

    def dataset(self, size: str, scratch: Path) -> Rows:
        data, out, queue = scratch / "data", scratch / "out", ("--queue", scratch / "queue.db")
        solved_dataset(data, out, DATASETS[size])
        yield "`nightly`, nothing changed", best("nightly", data, "--out", out)
        yield (
            "*`find -printf %T@` over its inputs and results*",
            quickest(lambda: timed("find", data, out, "-printf", "%T@")),
        )
        yield "`submit`", rigfit("submit", data, *queue, "--out", scratch / "elsewhere")
        yield "`status`", best("status", *queue)
        yield "`cancel`", rigfit("cancel", *queue)
        yield "`wait`", best("wait", *queue)
        yield "`logs`, of all", best("logs", data, *queue)
        yield "`retry`", rigfit("retry", *queue)
        results = scratch / "results"
        write_results(next(out.glob("*/calib_ba.json")), results, DATASETS[size])
        yield "`export --format release,csv`", best("export", results, "--format", "release,csv", "--out", scratch)
        yield "`report`, the dataset's page", best("report", results)
        yield (
            "*`wc -l` of the results*",
            quickest(lambda: timed("find", results, "-name", "*.json", "-exec", "wc", "-l", "{}", "+")),
        )

    def machine(self, size: str, scratch: Path) -> Rows:
        yield "`--version`", best("--version")
        yield "`doctor`", best("doctor")
        yield "`bench`", rigfit("bench")


def seconds_text(seconds: float) -> str:
    return f"{seconds:.0f} s" if seconds >= 100 else f"{seconds:#.{3 if seconds >= 10 else 2}g} s"


def print_table(part: str, columns: dict[str, dict[str, Cost | None]], clock: str) -> bool:
    """The second column is the usual size, and those after it are ten times that."""
    print(f"\n| {part} | {' | '.join(columns)} | Most memory |\n{'|---' * (len(columns) + 2)}|")
    linear = True
    for name in next(iter(columns.values())):
        costs = [column[name] for column in columns.values()]
        times = [getattr(cost, clock) if cost else 0 for cost in costs]
        cells = [seconds_text(time) if time else "" for time in times]
        for index in range(2, len(times)):
            if times[1] and times[index]:
                growth = times[index] / times[1]
                missed = growth > GROWTH_OF_PAIRS.get((name, list(columns)[index]), MAX_GROWTH) and not name.startswith(
                    "*"
                )
                cells[index] += f" ({growth:.1f}×){' MISSED' * missed}"
                linear &= not missed
        megabytes = max((cost.megabytes for cost in costs if cost and not name.startswith("*")), default=0)
        print(f"| {name} | {' | '.join(cells)} | {f'{megabytes:.0f} MB' if megabytes else ''} |", flush=True)
    return linear


def main() -> int:
    sizes = {
        "sessions": list(sweep_inputs.SESSIONS),
        "videos": list(sweep_inputs.VIDEOS),
        "scenes": list(sweep_inputs.SCENES),
        "jobs": list(JOBS),
        "dataset": list(DATASETS),
        "machine": ["defaults"],
    }
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path, help="keeps the simulated inputs, 1 GB; `dataset` needs 3 GB for a while")
    parser.add_argument("parts", nargs="*", choices=sizes, help="all by default")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--python", type=Path, help="for the baselines: a Python with OpenCV and Open3D")
    parser.add_argument("--icp", type=Path, help="the baseline for sessions, baseline_icp.py")
    parser.add_argument("--cpu-time", action="store_true", help="in place of the clock, on a busy machine")
    args = parser.parse_args()
    args.folder.mkdir(parents=True, exist_ok=True)
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    os.environ |= {"CUDA_VISIBLE_DEVICES": "", "OMP_NUM_THREADS": "1"}
    sweep = Sweep(args.folder.resolve(), args.seed, args.python, args.icp)
    linear = []
    for part in args.parts or sizes:
        columns = {}
        for size in sizes[part]:
            scratch = Path(tempfile.mkdtemp(dir=sweep.inputs))
            try:
                columns[size] = dict(getattr(sweep, part)(size, scratch))
            finally:
                shutil.rmtree(scratch)
        linear.append(print_table(part, columns, "cpu_seconds" if args.cpu_time else "wall_seconds"))
    return 0 if all(linear) else 1


if __name__ == "__main__":
    sys.exit(main())
