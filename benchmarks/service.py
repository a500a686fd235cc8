"""Measures the batch service on simulated sessions.

kills     100 kill -9s in a run of 500 jobs; every job must end done, with a result equal to a direct run's
overhead  the time that the queue adds to a job; at most 1 ms
workers   the rate of N workers beside that of N direct runs side by side; at least 95%
reading   files to results beside reading alone; at least 80% where there is a GPU
scale     submit (10 s), status (0.2 s), an unchanged nightly (60 s) and their memory (200 MB) with 100,000 sessions

Exits with 1 if a target is missed.
"""

import argparse
import contextlib
import json
import os
import shutil
import sqlite3
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from gpu_pack.checks import GPU_SESSIONS_PER_CORE, reading_and_queue_rates
from service_support import (
    PROGRAM,
    background,
    copies,
    counts,
    rigfit,
    run_with_kills,
    until,
)
from timing import Cost, timed

MAX_LINKS = 50_000  # ext4 allows 65,000 to a file
SCENES = 564  # as in DROID


def report(what: str, value: float, unit: str, at_most: float = float("inf"), at_least: float = 0) -> bool:
    met = at_least <= value <= at_most
    print(f"{what}: {value:.3g} {unit}{'' if met else '  MISSED'}", flush=True)
    return met


def measure(*words: object, expect: int = 0) -> Cost:
    return timed("env", "CUDA_VISIBLE_DEVICES=", PROGRAM, *words, expect=(expect,), quiet=True)


def kills(folder: Path, args: argparse.Namespace) -> bool:
    done = run_with_kills(folder, jobs=500, kills=100, seed=args.seed)
    print(f"500 results equal to direct runs, after killing {done.workers} workers and {done.supervisors} supervisors")
    return True


def overhead(folder: Path, args: argparse.Namespace) -> bool:
    """Each job fails on its first byte, so that nearly all of its time is the queue's."""
    jobs = 10_000
    for index in range(jobs):
        (folder / f"data/{index}").mkdir(parents=True)
        (folder / f"data/{index}/session.json").touch()
    rigfit("submit", folder / "data", "--queue", folder / "queue.db", "--out", folder / "out")
    cost = measure("serve", "--queue", folder / "queue.db", "--until-idle", "--cpu-workers", 1, expect=1)
    assert counts(folder / "queue.db") == {"failed": jobs}
    report("CPU time of supervisor and worker", 1000 * cost.cpu_seconds / jobs, "ms a job")
    return report("from one job to the next", 1000 * cost.wall_seconds / jobs, "ms", at_most=1)


def workers(folder: Path, args: argparse.Namespace) -> bool:
    cores = len(os.sched_getaffinity(0))
    rigfit("simulate", "session", folder / "session", "--seed", args.seed, "--rows", 64)
    sessions = copies(folder / "session", folder / "data", 10 * cores)

    def calibrate(session: Path) -> float:
        return measure("calibrate", session, "--out", folder / "direct", "--threads", 1).cpu_seconds

    began = time.perf_counter()
    with ThreadPoolExecutor(cores) as pool:
        direct_cpu = sum(pool.map(calibrate, sessions))
    direct_wall = time.perf_counter() - began
    rigfit("submit", folder / "data", "--queue", folder / "queue.db", "--out", folder / "out")
    cost = measure("serve", "--queue", folder / "queue.db", "--until-idle", "--cpu-workers", cores)
    report(f"{cores} workers", len(sessions) / cost.wall_seconds, "sessions a second")
    report("by CPU time", 100 * direct_cpu / cost.cpu_seconds, "% of the rate of direct runs")
    return report("by the clock", 100 * direct_wall / cost.wall_seconds, "% of the rate of direct runs", at_least=95)


def reading(folder: Path, args: argparse.Namespace) -> bool:
    """The only part that uses GPUs. With none, the cores also solve, so there is no target."""
    machine = json.loads(subprocess.run([PROGRAM, "doctor", "--json"], stdout=subprocess.PIPE).stdout)
    has_gpu = "no_gpu" not in machine
    alone, queued, devices = reading_and_queue_rates(Path(PROGRAM), folder, GPU_SESSIONS_PER_CORE if has_gpu else 10)
    report("reading alone", alone, "sessions a second")
    report(f"files to results on {devices}", queued, "sessions a second")
    return report("that is", 100 * queued / alone, "% of reading alone", at_least=80 if has_gpu else 0)


class Template:
    """A folder to be copied with hard links, which keep each file's size and time."""

    def __init__(self, folder: Path) -> None:
        self.folder = str(folder)
        names = [(str(path).removeprefix(self.folder), path) for path in [folder, *sorted(folder.rglob("*"))]]
        self.folders = {name: path.stat().st_mtime_ns for name, path in names if path.is_dir()}
        self.files = [name for name, path in names if path.is_file()]

    def copy_to(self, target: Path) -> None:
        target.parent.mkdir(parents=True, exist_ok=True)
        for name in self.folders:
            os.mkdir(f"{target}{name}")
        for name in self.files:
            os.link(self.folder + name, f"{target}{name}")
        for name, written in self.folders.items():
            os.utime(f"{target}{name}", ns=(written, written))


def solved_dataset(data: Path, out: Path, size: int) -> None:
    """Solving so many would take hours, so a few are solved, and their files and nightly's rows are copied."""

    def place(index: int) -> Path:
        return data / f"lab{index % 13}/success/2023-{index % 200:03}/Tue_Nov__7_14:55:32_{index:06}"

    originals = -(-size // MAX_LINKS)
    for index in range(originals):
        rigfit("simulate", "session", place(index), "--width", 160, "--rows", 64, "--seed", index)
        next(place(index).glob("metadata_*.json")).unlink()
    rigfit("nightly", data, "--out", out)
    templates = [(Template(place(index)), Template(out / place(index).name)) for index in range(originals)]
    with contextlib.closing(sqlite3.connect(out / ".nightly/state.db")) as state, state:
        state.row_factory = sqlite3.Row
        rows = {row["path"]: dict(row) for row in state.execute("SELECT * FROM inputs")}
        for index in range(originals, size):
            session, result = templates[index % originals]
            session.copy_to(place(index))
            result.copy_to(out / place(index).name)
            owner = out / place(index).name / ".input"
            owner.unlink()
            owner.write_text(str(place(index)))
            row: dict[str, Any] = rows[session.folder] | {"path": str(place(index))}
            name = place(index).name.encode()
            row["result"] = row["result"].replace(Path(session.folder).name.encode(), name)
            row["result"] += b"\x08scene_id\x03%03d" % (index % SCENES)  # as service/jobs/wire.h adds a field
            state.execute(f"INSERT INTO inputs VALUES ({','.join('?' * len(row))})", list(row.values()))
    rigfit("nightly", data, "--out", out)  # the links have changed every status time, so this one goes by content


def scale(folder: Path, args: argparse.Namespace) -> bool:
    data, out, queue = folder / "data", folder / "out", folder / "queue.db"
    solved_dataset(data, out, args.sessions)

    def status_seconds() -> float:
        return max(measure("status", "--queue", queue).wall_seconds for _ in range(5))

    cost = measure("submit", data, "--queue", queue, "--out", folder / "elsewhere")
    met = [report(f"submit ({cost})", cost.wall_seconds, "s", at_most=10)]
    with background(folder / "log", "serve", "--queue", queue) as serve:
        until(lambda: counts(queue).get("done", 0) >= 20, pause=0.5)
        met.append(report("status, the slowest of five, while serving", status_seconds(), "s", at_most=0.2))
        peak = Path(f"/proc/{serve.pid}/status").read_text().partition("VmHWM:")[2].split()[0]
        met.append(report("the supervisor", int(peak) * 1024 / 1e6, "MB", at_most=200))
    with contextlib.closing(sqlite3.connect(queue)) as database, database:
        database.execute("UPDATE jobs SET state = iif(id % 2, 'done', 'failed'), trusted = 0, cause = input")
    met.append(report("the same once half have failed, each for its own cause", status_seconds(), "s", at_most=0.2))
    cost = measure("nightly", data, "--out", out)
    assert '"counts": {},' in (out / "summary.json").read_text(), "something was solved"
    met.append(report(f"an unchanged nightly ({cost.cpu_seconds:.1f} s of CPU)", cost.wall_seconds, "s", at_most=60))
    met.append(report("its memory", cost.megabytes, "MB", at_most=200))
    return all(met)


def main() -> int:
    parts = {part.__name__: part for part in (kills, overhead, workers, reading, scale)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path, help="for scratch files; `scale` needs 3 GB")
    parser.add_argument("parts", nargs="*", choices=parts, help="all by default")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--sessions", type=int, default=100_000, help="for `scale`")
    args = parser.parse_args()
    met = []
    for name in args.parts or parts:
        folder = Path(tempfile.mkdtemp(dir=args.folder)).resolve()
        try:
            met.append(parts[name](folder, args))
        finally:
            shutil.rmtree(folder)
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
