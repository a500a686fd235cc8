"""A quick run of the fuzzers' targets, the same every time and with no sanitiser."""

import os
import subprocess
import tempfile
import unittest
from pathlib import Path

from tests.fuzz.seeds import write_seeds

CHANGES = 400  # to each seed


class SeededTest(unittest.TestCase):
    def test_changed_files_are_read_or_refused(self) -> None:
        corpus = Path(self.enterContext(tempfile.TemporaryDirectory()))
        write_seeds(corpus)
        seeds = sorted(map(str, corpus.glob("*/*")))
        command = [os.environ["RIGFIT_FUZZER"], str(CHANGES), *seeds]
        # A disk would be flushed for each file that is written over.
        run = subprocess.run(command, capture_output=True, text=True, env={**os.environ, "TMPDIR": "/dev/shm"})
        self.assertEqual(run.returncode, 0, run.stdout + run.stderr)
        accepted = [int(line.split()[-1]) for line in run.stdout.splitlines()]
        self.assertEqual(len(accepted), len(seeds))
        self.assertNotIn(0, accepted, f"the changes to a seed never get through its reader:\n{run.stdout}")
