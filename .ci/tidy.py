"""Runs clang-tidy on every C++ file of a finished build, skipping those that passed with the same content before."""

import argparse
import hashlib
import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent


def output(*command: str) -> str:
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def toolchain_options() -> list[str]:
    """Points clang at the standard library that the build uses."""
    compiler = os.environ["CXX"]
    install = Path(output(compiler, "-print-libgcc-file-name").strip()).parent
    options = [f"--sysroot={output(compiler, '-print-sysroot').strip()}", f"--gcc-install-dir={install}"]
    options += [f"--target={output(compiler, '-dumpmachine').strip()}", "-Wno-everything"]
    return [f"--extra-arg={option}" for option in options]


def source_of(build: Path, entry: dict[str, str]) -> Path:
    """A kernel file is checked through build/cuda/<name>.cu.cpp, which compiles it for the host shim."""
    file = Path(entry["file"])
    return ROOT / file.relative_to(build).with_suffix("") if file.name.endswith(".cu.cpp") else file


def fingerprint(build: Path, entry: dict[str, str]) -> str:
    """Covers the command, the checks, the pinned libraries and each of our files that the compiler read."""
    listing = output("ninja", "-C", str(build), "-t", "deps", os.path.relpath(build / entry["output"], build))
    read = {(build / line.strip()).resolve() for line in listing.splitlines() if line.startswith(" ")}
    ours = {path for path in read if path.is_relative_to(ROOT) and ".pixi" not in path.parts}
    digest = hashlib.sha256(entry["command"].replace(str(ROOT), "").encode())
    for path in sorted(ours | {Path(entry["file"]), ROOT / ".clang-tidy", ROOT / "pixi.toml"}):
        digest.update(path.read_bytes())
    return digest.hexdigest()


def passes(build: Path, cache: Path, options: list[str], entry: dict[str, str]) -> bool:
    stamp = cache / fingerprint(build, entry)
    if stamp.exists():
        return True
    run = subprocess.run(
        ["clang-tidy", "--quiet", "-p", str(build), *options, entry["file"]], capture_output=True, text=True
    )
    if run.returncode == 0:
        stamp.touch()
    else:
        print(run.stdout or run.stderr, flush=True)
    return run.returncode == 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path)
    parser.add_argument("paths", type=Path, nargs="*", default=[ROOT], help="only the files at or under these")
    parser.add_argument("--cache", type=Path, required=True)
    args = parser.parse_args()
    build = args.build.resolve()
    args.cache.mkdir(parents=True, exist_ok=True)
    entries = [
        entry
        for entry in json.loads((build / "compile_commands.json").read_text())
        if entry["file"].endswith(".cpp")
        and not (file := source_of(build, entry)).is_relative_to(build)
        and ".pixi" not in file.parts  # nanobind comes as sources
        and any(file.is_relative_to(path.resolve()) for path in args.paths)
    ]
    options = toolchain_options()
    jobs = int(os.environ.get("CMAKE_BUILD_PARALLEL_LEVEL", len(os.sched_getaffinity(0))))
    with ThreadPoolExecutor(jobs) as pool:
        failures = list(pool.map(lambda entry: passes(build, args.cache, options, entry), entries)).count(False)
    print(f"clang-tidy: {len(entries)} files, {failures} with findings")
    return 1 if failures or not entries else 0


if __name__ == "__main__":
    sys.exit(main())
