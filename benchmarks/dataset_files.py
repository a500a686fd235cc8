"""Times what grows with a dataset: one `calibrate` beside the release's intrinsics.json, and `export` of many results.

Both are made from one simulated episode. The intrinsics have the release's members, indented by four.
"""

import argparse
import json
import tempfile
from pathlib import Path

from timing import Cost, timed

PROGRAM = Path(__file__).resolve().parent.parent / "build/bin/rigfit"
UUID = "simulated+typical+1"


def quickest(*command: object) -> Cost:
    return min((timed(*command) for _ in range(5)), key=lambda cost: cost.cpu_seconds)


def time_intrinsics(episode: Path, out: Path, entries: int) -> None:
    calibrate = (PROGRAM, "calibrate", episode, "--out", out, "--threads", 1)
    print(f"calibrate, with its own intrinsics: {quickest(*calibrate)}")
    own = episode / "intrinsics.json"
    lenses = {serial: lens | {"distCoeffs": [0.0] * 12} for serial, lens in json.loads(own.read_text()).items()}
    own.unlink()
    entry = json.dumps(lenses, indent=4).replace("\n", "\n    ")
    release = episode.parent / "intrinsics.json"
    with release.open("w") as file:
        file.write("{\n")
        file.writelines(f'    "LAB+{number:08x}+2023-08-18-12h-01m-10s": {entry},\n' for number in range(entries - 1))
        file.write(f'    "{UUID}": {entry}\n}}\n')
    print(f"calibrate, with {entries:,} entries in {release.stat().st_size / 1e6:.0f} MB: {quickest(*calibrate)}")


def time_export(result: Path, folder: Path, count: int) -> None:
    text = (result / "calib_ba.json").read_text()
    source = (result / ".input").read_text()
    for number in range(count):
        copy = folder / f"LAB+{number:08x}"
        copy.mkdir(parents=True)
        (copy / "calib_ba.json").write_text(text.replace(UUID, copy.name))
        (copy / ".input").write_text(source)
    print(f"export of {count:,} results: {timed(PROGRAM, 'export', folder, '--threads', 1)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--entries", type=int, default=76_000, help="of intrinsics.json")
    parser.add_argument("--results", type=int, nargs="*", default=[1, 1000, 100_000], help="counts to export")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        timed(PROGRAM, "simulate", "session", folder / "episode", "--seed", 1, "--every", 16)
        time_intrinsics(folder / "episode", folder / "out", arguments.entries)
        for count in arguments.results:
            time_export(folder / "out" / UUID, folder / str(count), count)


if __name__ == "__main__":
    main()
