"""A queue and a nightly state that version 0.1.1 wrote, in from_0.1.1/.

Each has the inputs `done`, `failed` and `queued`, under settings that make every camera weak.
"""

import contextlib
import fcntl
import gzip
import json
import os
import secrets
import shutil
import sqlite3
import struct
from pathlib import Path
from typing import Any

from tests.service.support import ServiceTest

from service_support import background, counts, rigfit, status, until

WRITTEN_IN = "/tmp/rigfit_00000000"
STALL = """
    CREATE TABLE ballast (bytes);
    CREATE TRIGGER stall AFTER UPDATE OF {column} ON {table} BEGIN
      INSERT INTO ballast VALUES (zeroblob(8 << 20));
      SELECT count(*) FROM (
        WITH RECURSIVE endless(n) AS (SELECT 1 UNION ALL SELECT n FROM endless) SELECT n FROM endless);
    END"""


def query(file: Path, sql: str) -> list[Any]:
    with contextlib.closing(sqlite3.connect(file, isolation_level=None)) as database:
        return database.execute(sql).fetchall()


def run_script(file: Path, sql: str) -> None:
    with contextlib.closing(sqlite3.connect(file)) as database:
        database.executescript(sql)


def content(file: Path) -> object:
    with contextlib.closing(sqlite3.connect(file)) as database:
        return list(database.iterdump()), database.execute("PRAGMA user_version").fetchone()


def field(name: str, value: bytes) -> bytes:
    return bytes([len(name)]) + name.encode() + bytes([len(value)]) + value


class UpgradeTest(ServiceTest):
    def setUp(self) -> None:
        # A name of the same length can take the old one's place in the files' bytes.
        self.folder = Path(WRITTEN_IN[:-8] + secrets.token_hex(4))
        self.folder.mkdir()
        self.addCleanup(shutil.rmtree, self.folder)
        self.data, self.out, self.log = self.folder / "data", self.folder / "out", self.folder / "log"
        self.queue, self.state = self.folder / "queue.db", self.folder / "nightly/.nightly/state.db"
        self.state.parent.mkdir(parents=True)
        for file in (self.queue, self.state):
            written = gzip.decompress((Path(__file__).parent / "from_0.1.1" / f"{file.name}.gz").read_bytes())
            file.write_bytes(written.replace(WRITTEN_IN.encode(), os.fsencode(self.folder)))
        for name in ("done", "failed", "queued"):
            self.named_session(name)
        self.nightly = ["nightly", self.data, "--out", self.folder / "nightly"]

    def kill_within(self, file: Path, table: str, column: str, *words: object) -> None:
        """Stalls the upgrade at its last step, once its first have spilled to the disk, and kills it there."""
        run_script(file, STALL.format(table=table, column=column))
        before = content(file)
        with background(self.log, *words):
            until(lambda: any(part.stat().st_size > 1 << 20 for part in file.parent.glob(f"{file.name}*")))
        self.assertEqual(content(file), before)
        run_script(file, "DROP TRIGGER stall; DROP TABLE ballast")

    def test_a_queue_opens_whole_after_a_kill_within_its_upgrade(self) -> None:
        rows = [query(self.queue, f"SELECT * FROM {table} LIMIT 2") for table in ("jobs", "logs")]
        [(done,), (failed,)] = query(self.queue, "SELECT content FROM answers ORDER BY job")
        self.kill_within(self.queue, "answers", "content", "serve", "--queue", self.queue)
        self.serve(expect=1)
        self.assertEqual(query(self.queue, "PRAGMA user_version"), [(3,)])
        self.assertEqual(counts(self.queue), {"done": 2, "failed": 1})
        self.assertEqual([query(self.queue, f"SELECT * FROM {table} LIMIT 2") for table in ("jobs", "logs")], rows)
        result = json.loads((self.out / "queued/calib_ba.json").read_text())
        self.assertEqual(result["settings"]["surface"]["promise_sigmas"], 100)

        [(new_done,), (new_failed,), _] = query(self.queue, "SELECT content FROM answers ORDER BY job")
        file = b"done/calib_ba.json"
        self.assertIn(field("file", file) + field("written", done.partition(file)[2][:8]), new_done)
        self.assertIn(b"\x0dtrajectory.h5", new_done)
        self.assertTrue(new_done.endswith(field("digest", done[-8:])))
        self.assertTrue(new_failed.startswith(field("outcome", failed[8:12])))
        self.assertIn("3 queued, 0 already", self.submit())  # for the new version, and under their old numbers
        self.assertEqual(query(self.queue, "SELECT max(id) FROM jobs"), [(3,)])

    def test_a_queue_that_an_earlier_rigfit_serves_can_be_watched_and_steered_only(self) -> None:
        with Path(f"{self.queue}-lock").open("w") as lock:
            fcntl.fcntl(lock, fcntl.F_OFD_SETLK, struct.pack("hhqqi", fcntl.F_WRLCK, 0, 0, 0, 0))
            self.assertEqual(counts(self.queue), {"queued": 1, "done": 1, "failed": 1})
            self.assertIn("is truncated", status(self.queue)["failures"][0]["cause"])
            self.assertIn("1 cancelled", self.on_queue("cancel"))
            self.assertIn("Stop that rigfit serve", self.on_queue("submit", self.data, "--out", self.out, expect=2))
        self.assertEqual(query(self.queue, "PRAGMA user_version"), [(2,)])

    def test_a_damaged_record_leaves_the_queue_as_it_was(self) -> None:
        query(self.queue, "UPDATE answers SET content = substr(content, 1, 30) WHERE job = 2")
        before = content(self.queue)
        self.assertIn("queue.db: a stored record", self.serve(expect=2))
        self.assertEqual(content(self.queue), before)

    def test_a_nightly_state_opens_whole_after_a_kill_within_its_upgrade(self) -> None:
        self.kill_within(self.state, "inputs", "footprint", *self.nightly)
        rigfit(*self.nightly)
        self.assertEqual(query(self.state, "PRAGMA user_version"), [(2,)])
        changes = json.loads((self.folder / "nightly/summary.json").read_text())["changes"]
        self.assertEqual(changes["counts"], {"solver version": 2, "new": 1})
        [done] = [change for change in changes["inputs"] if change["input"].endswith("done")]
        self.assertEqual(done["before"], {"exo1": "weak", "exo2": "weak", "wristcam": "weak"})
        self.assertEqual(done["after"]["exo1"], "good")
