"""Measures the reports against their targets. Run it through `./dev run`, with Chromium on the PATH."""

import argparse
import datetime
import json
import random
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from service_support import PROGRAM, rigfit
from timing import timed

SESSION_SECONDS = 1
PAGE_MEGABYTES = 5
OPEN_SECONDS = 3
FRAME_MILLISECONDS = 17.5  # 60 frames a second
RUNS = 3
VARIANTS = 1000
LABS = 13


def judged(line: str, met: bool) -> bool:
    print(line + ("" if met else "  MISSED"))
    return met


def solved(session: Path, out: Path) -> Path:
    return Path(rigfit("calibrate", session, "--out", out, expect=(0, 3)).stdout.splitlines()[-1])


def measure_session(session: Path, result: Path) -> bool:
    costs = [timed(PROGRAM, "report", result.parent, "--threads", 1) for _ in range(RUNS)]
    cost = sorted(costs, key=lambda own: own.cpu_seconds)[RUNS // 2]
    page = (result.parent / "report.html").stat().st_size / 1e6
    files = sum(file.stat().st_size for file in result.parent.iterdir()) / 1e6
    line = f"{session.name}: {cost}; page {page:.2f} MB, all files {files:.1f} MB"
    return judged(line, cost.cpu_seconds <= SESSION_SECONDS and page <= PAGE_MEGABYTES)


def variant(result: dict[str, Any], chance: random.Random) -> str:
    cameras = {}
    for name, camera in result["cameras"].items():
        verdict = chance.choices(["good", "weak", "failed"], [90, 7, 3])[0]
        shift = None if verdict == "failed" else chance.lognormvariate(4, 1)
        cameras[name] = camera | {"verdict": verdict, "shift_mm": shift, "reason": camera["reason"].ljust(150, "x")}
    return json.dumps(result | {"cameras": cameras})


def write_results(result: Path, out: Path, count: int) -> None:
    """Results with DROID's names and varied figures, each with an empty report so that only the page is made."""
    chance = random.Random(1)
    template = json.loads(result.read_text())
    variants = [variant(template, chance) for _ in range(VARIANTS)]
    for index in range(count):
        lab = f"Lab{chance.randrange(LABS)}"
        time = datetime.datetime(2023, 3, 1) + datetime.timedelta(seconds=300 * index)
        folder = out / f"{lab}+{chance.getrandbits(32):08x}+{time:%Y-%m-%d-%Hh-%Mm-%Ss}"
        folder.mkdir(parents=True)
        (folder / ".input").write_text(f"/data/droid/{lab}/success/{time:%Y-%m-%d/%a_%b_%d_%H:%M:%S_%Y}")
        (folder / result.name).write_text(chance.choice(variants))
        (folder / "report.html").touch()


def measure_dataset(result: Path, out: Path, count: int) -> bool:
    write_results(result, out, count)
    page = out / "report.html"
    print(f"page of {count} sessions: made in {timed(PROGRAM, 'report', out)}; {page.stat().st_size / 1e6:.1f} MB")
    script = Path(__file__).with_name("dataset_page.ts")
    costs = json.loads(subprocess.run(["node", script, page], check=True, stdout=subprocess.PIPE).stdout)
    met = []
    for step in ("open", "sort", "search"):
        line = f"  {step}: {costs[step]['wall']:.2f} s, {costs[step]['busy']:.2f} s on the page's thread"
        met.append(judged(line, costs[step]["wall"] <= OPEN_SECONDS))
    for step in ("wheel", "drag"):
        frames = costs[step]
        line = (
            f"  scrolling by {step}: a frame every {frames['median_ms']:.1f} ms, 95% within {frames['p95_ms']:.1f} ms;"
            f" {frames['busy_ms']:.1f} ms of each on the page's thread"
        )
        met.append(judged(line, frames["median_ms"] <= FRAME_MILLISECONDS))
    return all(met)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sessions", type=Path, nargs="*", help="by default one simulated at 1280x720")
    parser.add_argument("--dataset", type=int, default=100_000, help="sessions on the dataset's page; 0 for none")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        sessions = args.sessions or [folder / "simulated"]
        if not args.sessions:
            rigfit("simulate", "session", sessions[0], "--seed", 1, "--width", 1280, "--every", 16)
        results = [solved(session, folder / "out") for session in sessions]
        met = [measure_session(session, result) for session, result in zip(sessions, results, strict=True)]
        if args.dataset:
            met.append(measure_dataset(results[0], folder / "dataset", args.dataset))
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
