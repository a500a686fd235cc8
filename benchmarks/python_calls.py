"""Times rigfit.calibrate beside the command, in turns, and checks that both write the same calib_ba.json.

usage: ./dev run python benchmarks/python_calls.py SESSION...
"""

import argparse
import statistics
import tempfile
import time
from pathlib import Path

import rigfit

from service_support import PROGRAM
from timing import timed


def compare(session: Path, runs: int, out: Path) -> str:
    command, call = [], []
    for _ in range(runs):
        cost = timed(PROGRAM, "calibrate", session, "--out", out / "command", "--threads", 1)
        command.append((cost.wall_seconds, cost.cpu_seconds))
        began, used = time.perf_counter(), time.process_time()
        file = rigfit.calibrate(session, out=out / "call", threads=1).file
        call.append((time.perf_counter() - began, time.process_time() - used))
        assert file and file.read_text() == (out / "command" / file.parent.name / file.name).read_text()
    medians = (statistics.median(seconds) for costs in (command, call) for seconds in zip(*costs, strict=True))
    return "{}: the command {:.3f} s ({:.3f} s of CPU), a call {:.3f} s ({:.3f} s)".format(session, *medians)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sessions", type=Path, nargs="+")
    parser.add_argument("--runs", type=int, default=9)
    arguments = parser.parse_args()
    for session in arguments.sessions:
        with tempfile.TemporaryDirectory() as out:
            print(compare(session, arguments.runs, Path(out)))


if __name__ == "__main__":
    main()
