"""Runs a test module with its own mounts, network and processes, so that nothing that it starts can outlast it.

Where that cannot be had, or a program in the module's NEEDS is missing, the module is skipped. In CI it fails instead.
"""

import importlib
import os
import shutil
import subprocess
import sys

SKIPPED = 77
NAMESPACES = ["unshare", "--mount", "--net", "--uts", "--pid", "--fork", "--kill-child", "--mount-proc"]
# Name look-ups count IPv4 as configured only if there is an address besides 127.0.0.1.
SET_UP = 'ip link set lo up && ip address add 127.0.0.2/8 dev lo && "$@"'


def obstacle(name: str, unshare: list[str]) -> str:
    module = importlib.import_module(name)
    if missing := [program for program in ["unshare", "ip", *module.NEEDS] if not shutil.which(program)]:
        return f"these programs are not installed: {', '.join(missing)}"
    if getattr(module, "NEEDS_ROOT", False) and os.geteuid() != 0:
        return "it must run as root"
    return subprocess.run([*unshare, "true"], capture_output=True, text=True).stderr


def main(name: str) -> int:
    os.environ["PATH"] += ":/usr/sbin:/sbin"
    unshare = NAMESPACES if os.geteuid() == 0 else [*NAMESPACES, "--map-root-user"]
    if reason := obstacle(name, unshare):
        print(f"{name} cannot run here: {reason}")
        return 1 if os.environ.get("CI") else SKIPPED
    return subprocess.run([*unshare, "sh", "-c", SET_UP, "sh", sys.executable, "-Bm", "unittest", name]).returncode


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]))
