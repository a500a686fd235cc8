"""Drives the batch service from outside, for its benchmarks and its tests."""

import contextlib
import json
import os
import random
import shutil
import signal
import subprocess
import time
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

PROGRAM = os.environ.get("RIGFIT", str(Path(__file__).resolve().parent.parent / "build/bin/rigfit"))
SANITISED = "RIGFIT_SANITISED" in os.environ  # by ./dev sanitise
PATIENCE = 300 if SANITISED else 60  # seconds; only a failure waits this long


def rigfit(
    *words: object, expect: tuple[int, ...] = (0,), env: Mapping[str, str] | None = None
) -> subprocess.CompletedProcess[str]:
    command = [PROGRAM, *map(str, words)]
    run = subprocess.run(command, capture_output=True, text=True, errors="replace", env=environment(env))
    assert run.returncode in expect, f"{command} exited with {run.returncode}:\n{run.stderr}"
    return run


def environment(extra: Mapping[str, str] | None = None) -> dict[str, str]:
    """Hides real GPUs, whose results differ from the CPU's in the last digits."""
    return {**os.environ, "CUDA_VISIBLE_DEVICES": "", **(extra or {})}


@contextlib.contextmanager
def background(log: Path, *words: object) -> Iterator[subprocess.Popen[bytes]]:
    with log.open("ab") as file:
        command = [PROGRAM, *map(str, words)]
        process = subprocess.Popen(command, stdout=file, stderr=file, env=environment(), process_group=0)
    try:
        yield process
    finally:
        process.kill()
        process.wait()


def until[T](condition: Callable[[], T], pause: float = 0.02) -> T:
    deadline = time.monotonic() + PATIENCE
    while not (value := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(pause)
    return value


def status(queue: Path) -> dict[str, Any]:
    return dict(json.loads(rigfit("status", "--queue", queue, "--json").stdout))


def counts(queue: Path) -> dict[str, int]:
    """Those that are not zero."""
    return {state: count for state, count in status(queue)["counts"].items() if count}


def children(pid: int) -> list[int]:
    return [int(child) for child in Path(f"/proc/{pid}/task/{pid}/children").read_text().split()]


def is_alive(pid: int) -> bool:
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except (FileNotFoundError, ProcessLookupError):
        return False


def tiny_session(folder: Path, seed: int = 1) -> Path:
    rigfit("simulate", "session", folder, "--width", 160, "--rows", 24, "--seed", seed)
    next(folder.glob("metadata_*.json")).unlink()  # so that each copy's uuid is its folder's name
    return folder


def strict_settings(folder: Path) -> Path:
    """Settings under which every camera is weak."""
    file = folder / "strict.json"
    file.write_text(json.dumps({"surface": {"promise_sigmas": 100}}))
    return file


def copies(session: Path, folder: Path, count: int) -> list[Path]:
    return [Path(shutil.copytree(session, folder / f"episode{index:03}")) for index in range(count)]


def result_in(folder: Path) -> dict[str, Any]:
    """A session's result, without its uuid."""
    return {**json.loads((folder / "calib_ba.json").read_text()), "uuid": None}


def direct_result(session: Path, out: Path, *options: object) -> dict[str, Any]:
    run = rigfit("calibrate", session, "--out", out, "--device", "cpu", *options, expect=(0, 3))
    return result_in(Path(run.stdout.splitlines()[-1]).parent)


@dataclass
class Kills:
    workers: int = 0
    supervisors: int = 0


def kill_at_random(queue: Path, log: Path, kills: int, seed: int) -> Kills:
    """Serves the queue, killing a worker or the supervisor at each of `kills` random points of its progress."""
    chance = random.Random(seed)
    jobs = counts(queue)["queued"]
    points = sorted((chance.randrange(jobs - 10) for _ in range(kills)), reverse=True)
    done = Kills()
    while points:
        with background(log, "serve", "--queue", queue, "--cpu-workers", 2) as serve:
            while points:
                point = points.pop()
                while counts(queue).get("done", 0) < point:
                    assert serve.poll() is None, log.read_text()
                    time.sleep(0.02)
                time.sleep(chance.uniform(0, 0.04))
                workers = [pid for pid in children(serve.pid) if is_alive(pid)]
                if workers and chance.random() < 0.6:
                    with contextlib.suppress(ProcessLookupError):
                        os.kill(chance.choice(workers), signal.SIGKILL)
                        done.workers += 1
                        continue
                serve.kill()
                serve.wait()
                done.supervisors += 1
                for worker in workers:
                    wait_for_death(worker)
                break
    return done


def wait_for_death(pid: int) -> None:
    until(lambda: not is_alive(pid))


def run_with_kills(folder: Path, jobs: int, kills: int, seed: int) -> Kills:
    """Asserts that every job ends done, with a result equal to a direct run's."""
    queue, out, settings = folder / "queue.db", folder / "out", strict_settings(folder)
    expected: dict[str, dict[str, Any]] = {}
    for lab in (1, 2):
        session = tiny_session(folder / f"session{lab}", lab)
        direct = direct_result(session, folder / "direct", "--config", settings)
        expected |= {str(copy): direct for copy in copies(session, folder / "data" / f"lab{lab}", jobs // 2)}
    rigfit("submit", folder / "data", "--queue", queue, "--out", out, "--config", settings)
    done = kill_at_random(queue, folder / "serve.log", kills, seed)
    rigfit("serve", "--queue", queue, "--until-idle")
    assert counts(queue) == {"done": jobs}, counts(queue)
    assert {(result / ".input").read_text(): result_in(result) for result in out.iterdir()} == expected
    return done
