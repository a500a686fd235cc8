"""Measures the reports against their targets. Run it through `./dev run`, with Chromium on the PATH."""

import argparse
import base64
import copy
import datetime
import json
import random
import re
import subprocess
import sys
import tempfile
import zlib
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
RECORDING_TIME = datetime.timedelta(days=350)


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
    varied = copy.deepcopy(result)
    for name, camera in varied["cameras"].items():
        camera["verdict"] = chance.choices(["good", "weak", "failed"], [90, 7, 3])[0]
        camera["reason"] = f"{camera['reason']} {chance.getrandbits(64)}".ljust(150, "x")
        camera["start"][0][3] += chance.lognormvariate(-3, 1)
        spread = chance.lognormvariate(0, 2)
        camera["covariance_mm_deg"] = [[round(spread * term, 9) for term in row] for row in camera["covariance_mm_deg"]]
        if camera["verdict"] == "failed":
            varied[f"T_base_{name}" if f"T_base_{name}" in varied else f"T_ee_{name}"] = None
    return json.dumps(varied)


def write_results(result: Path, out: Path, count: int) -> None:
    """Results with DROID's names and varied figures, each with an empty report so that only the page is made."""
    chance = random.Random(1)
    template = json.loads(result.read_text())
    variants = [variant(template, chance) for _ in range(VARIANTS)]
    for index in range(count):
        lab = f"Lab{chance.randrange(LABS)}"
        time = datetime.datetime(2023, 3, 1) + RECORDING_TIME * index / count
        folder = out / f"{lab}+{chance.getrandbits(32):08x}+{time:%Y-%m-%d-%Hh-%Mm-%Ss}"
        folder.mkdir(parents=True)
        (folder / ".input").write_text(f"/data/droid/{lab}/success/{time:%Y-%m-%d/%a_%b_%d_%H:%M:%S_%Y}")
        (folder / result.name).write_text(chance.choice(variants).replace(template["uuid"], folder.name))
        (folder / "report.html").touch()


def repeat_rows(page: Path, count: int) -> None:
    """Repeats the page's rows under new names until it has `count`. Repeats lie too far apart to be deflated away."""
    start, packed, end = re.split(r'(?<="rows":")([^"]+)', page.read_text(), maxsplit=1)
    rows = json.loads(zlib.decompress(base64.b64decode(packed)))
    chance = random.Random(2)
    for index in range(count - len(rows)):
        lab, _, time = rows[index][0].split("+")
        rows.append([f"{lab}+{chance.getrandbits(32):08x}+{time}", *rows[index][1:]])
    deflated = zlib.compress(json.dumps(rows, separators=(",", ":")).encode(), 1)
    page.write_text(start + base64.b64encode(deflated).decode() + end)


def measure_dataset(result: Path, out: Path, written: int, count: int) -> bool:
    write_results(result, out, written)
    page = out / "report.html"
    print(f"page of {written} sessions: made in {timed(PROGRAM, 'report', out)}; {page.stat().st_size / 1e6:.2f} MB")
    if count > written:
        repeat_rows(page, count)
        print(f"with its rows repeated to {count}: {page.stat().st_size / 1e6:.1f} MB")
    script = Path(__file__).with_name("dataset_page.ts")
    costs = json.loads(subprocess.run(["node", script, page], check=True, stdout=subprocess.PIPE).stdout)
    met = []
    for step in ("open", "sort", "search"):
        line = "  {}: {wall:.2f} s, {busy:.2f} s on the page's thread, {cpu:.2f} s of CPU".format(step, **costs[step])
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
    parser.add_argument("--written", type=int, default=2000, help="how many of them are results on disk")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        sessions = args.sessions or [folder / "simulated"]
        if not args.sessions:
            rigfit("simulate", "session", sessions[0], "--seed", 1, "--width", 1280, "--every", 16)
        results = [solved(session, folder / "out") for session in sessions]
        met = [measure_session(session, result) for session, result in zip(sessions, results, strict=True)]
        if args.dataset:
            met.append(measure_dataset(results[0], folder / "dataset", min(args.written, args.dataset), args.dataset))
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
