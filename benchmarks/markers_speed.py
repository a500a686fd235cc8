"""Times the whole `rigfit pose` process on one core, beside OpenCV's reading and detection of the same photos.

The baseline needs a Python with OpenCV, which --opencv-python names. It uses ArucoDetector's defaults with sub-pixel
corners, on one thread.
"""

import argparse
import json
import os
import re
import statistics
import subprocess
import tempfile
import time
from collections import defaultdict
from pathlib import Path

PROGRAM = Path(__file__).resolve().parent.parent / "build/bin/rigfit"
BASELINE = """
import cv2, json, sys, time
cv2.setNumThreads(1)
wall, cpu = time.perf_counter(), time.process_time()
options = cv2.aruco.DetectorParameters()
options.cornerRefinementMethod = cv2.aruco.CORNER_REFINE_SUBPIX
detector = cv2.aruco.ArucoDetector(cv2.aruco.getPredefinedDictionary(getattr(cv2.aruco, sys.argv[1])), options)
ids = [detector.detectMarkers(cv2.imread(photo, cv2.IMREAD_GRAYSCALE))[1] for photo in sys.argv[2:]]
found = [[] if i is None else i.ravel().tolist() for i in ids]
print(json.dumps({"wall": time.perf_counter() - wall, "cpu": time.process_time() - cpu, "found": found}))
"""


def time_rigfit(scene: Path, robot: Path, out: str, *options: str) -> dict[str, float]:
    start = time.perf_counter()
    command: list[str | Path] = [PROGRAM, "pose", scene, "--robot", robot, "--out", out, "--threads", "1"]
    with subprocess.Popen(
        [*command, *options], stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True
    ) as process:
        log = process.stderr.read() if process.stderr else ""
        usage = os.wait4(process.pid, 0)[2]
    detection = re.search(r"detection took ([\d.]+) s", log)
    if not detection:
        raise SystemExit(log)
    return {
        "rigfit, reading and detection, s": float(detection[1]),
        "rigfit, whole process, s": time.perf_counter() - start,
        "rigfit, whole process, CPU s": usage.ru_utime + usage.ru_stime,
        "rigfit, memory, MB": usage.ru_maxrss / 1024,
    }


def measure(scene: Path, robot: Path, python: Path) -> tuple[dict[str, float], dict[str, int]]:
    photos = sorted(file for file in scene.iterdir() if file.suffix in (".png", ".jpg"))
    with tempfile.TemporaryDirectory() as out:
        stage_one = time_rigfit(scene, robot, out, "--stage", "1")
        times = time_rigfit(scene, robot, out)
        times["rigfit --stage 1, whole process, CPU s"] = stage_one["rigfit, whole process, CPU s"]
        ours = [json.loads(next(Path(out).glob(f"*/{p.stem}_aruco_detection.json")).read_text()) for p in photos]
    baseline = json.loads(subprocess.check_output([python, "-c", BASELINE, ours[0]["dictionary"], *photos]))
    times["OpenCV, reading and detection, s"] = baseline["wall"]
    times["OpenCV, reading and detection, CPU s"] = baseline["cpu"]
    theirs = {(photo, marker) for photo, ids in enumerate(baseline["found"]) for marker in ids}
    found = {(photo, marker["id"]) for photo, file in enumerate(ours) for marker in file["markers"]}
    return times, {"both": len(found & theirs), "rigfit only": len(found - theirs), "OpenCV only": len(theirs - found)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scenes", type=Path, nargs="+")
    parser.add_argument("--robot", type=Path, required=True)
    parser.add_argument("--opencv-python", type=Path, required=True)
    args = parser.parse_args()
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    runs = [measure(scene, args.robot, args.opencv_python) for scene in args.scenes]
    for name in runs[0][0]:
        print(f"{name:40} median {statistics.median(times[name] for times, _ in runs):.3f}")
    totals: dict[str, int] = defaultdict(int)
    for _, counts in runs:
        for name, count in counts.items():
            totals[name] += count
    print("markers found by", ", ".join(f"{name}: {count}" for name, count in totals.items()))


if __name__ == "__main__":
    main()
