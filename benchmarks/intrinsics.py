"""Times what the release's large intrinsics.json adds to one `calibrate`.

The file is made from one simulated episode's, with the release's members, indented by four.
"""

import argparse
import json
import tempfile
from pathlib import Path

from service_support import PROGRAM
from timing import Cost, timed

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


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--entries", type=int, default=76_000, help="of intrinsics.json")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        timed(PROGRAM, "simulate", "session", folder / "episode", "--seed", 1, "--every", 16)
        time_intrinsics(folder / "episode", folder / "out", arguments.entries)


if __name__ == "__main__":
    main()
