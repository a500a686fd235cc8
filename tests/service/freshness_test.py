import contextlib
import csv
import json
import os
import shutil
import sqlite3
from pathlib import Path

from tests.service.support import ServiceTest, overwrite_keeping_time

from service_support import counts, rigfit, tiny_session

SOLVED = (0, 3)


def change_a_digit(file: Path) -> None:
    """Of the first focal length, keeping the file's size and time."""
    text = file.read_text()
    at = text.index(".", text.index("cameraMatrix")) + 1
    overwrite_keeping_time(file, (text[:at] + str((int(text[at]) + 1) % 10) + text[at + 1 :]).encode())


class FreshnessTest(ServiceTest):
    def nightly(self, expect: int = 0) -> set[str]:
        """Returns the names of the results that it wrote."""
        before = self.result_times().items()
        rigfit("nightly", self.data, "--out", self.out, "--config", self.strict, expect=(expect,))
        return {name for name, _ in self.result_times().items() - before}

    def export(self, *words: object, expect: int = 0) -> str:
        return rigfit("export", self.out, "--include", "weak", *words, expect=(expect,)).stderr

    def exported(self) -> set[str]:
        """The results that the export has, which must be the same in every format."""
        folder = self.out / "export"
        with (folder / "cameras.csv").open(newline="") as file:
            rows = list(csv.DictReader(file))
        names = {row["result"] for row in rows}
        self.assertEqual(
            {row["uuid"] for row in rows}, set(json.loads((folder / "cam2base_extrinsics.json").read_text()))
        )
        for kind in ("wrist", "ros"):
            self.assertEqual({file.name.partition(".")[0] for file in folder.glob(f"{kind}/*")}, names)
        return names

    def export_files(self) -> dict[Path, bytes]:
        return {file: file.read_bytes() for file in (self.out / "export").rglob("*.*")}

    def move_dataset(self, name: str, by_copying: bool = False) -> None:
        old, self.data = self.data, self.folder / name / "droid"
        self.data.parent.mkdir()
        if by_copying:
            shutil.copytree(old, self.data, copy_function=shutil.copy)  # which gives new times
            shutil.rmtree(old)
        else:
            old.rename(self.data)

    def test_an_edit_that_keeps_size_and_time_is_noticed_and_a_new_link_is_none(self) -> None:
        edited, linked = self.sessions(2)
        self.nightly()
        change_a_digit(edited / "intrinsics.json")
        os.link(linked / "trajectory.h5", self.folder / "backup")
        self.assertIn(f"is older than {edited}/intrinsics.json", rigfit("report", self.out, expect=(1,)).stderr)
        self.assertIn(f"is older than {edited}/intrinsics.json", self.export(expect=2))
        self.assertEqual(self.exported(), {linked.name})
        self.assertEqual(self.nightly(), {edited.name})
        self.gate(linked)  # which would hold up anything that read the file again
        self.assertEqual(self.nightly(), set())

    def test_the_queue_notices_such_an_edit_too(self) -> None:
        edited, linked = self.sessions(2)
        self.submit()
        self.serve()
        change_a_digit(edited / "intrinsics.json")
        os.link(linked / "trajectory.h5", self.folder / "backup")
        self.assertIn("1 queued, 1 already", self.submit())

    def test_a_moved_dataset_keeps_its_results(self) -> None:
        sessions = self.sessions(2, "one") + self.sessions(1, "two")
        for session in sessions:
            (session / "intrinsics.json").rename(self.data / "intrinsics.json")
        names = self.nightly()
        for place, by_copying in [("renamed", False), ("copied", True)]:
            self.move_dataset(place, by_copying)
            self.assertEqual(self.nightly(), set())
            self.assertEqual(self.summary()["changes"]["counts"], {"moved": 3})
            self.assertEqual(self.nightly(), set())
        self.assertEqual(set(self.result_times()), names)
        self.assertNotIn("warning: no wrist", self.export())
        rigfit("report", self.out / "episode001")

        self.move_dataset("again")
        (self.data / "one/episode001/notes.txt").touch()
        self.assertEqual(self.nightly(), {"episode001"})
        self.assertEqual(self.summary()["changes"]["counts"], {"moved": 2, "inputs": 1})

    def test_another_episode_of_the_same_name_is_no_move(self) -> None:
        [first] = self.sessions(1, "one")
        self.nightly()
        shutil.rmtree(first)
        tiny_session(self.data / "two" / first.name, seed=2)
        [name] = self.nightly()
        self.assertEqual(self.summary()["changes"]["counts"], {"new": 1, "removed": 1})
        self.assertEqual(set(self.result_times()), {first.name, name})

    def test_the_queue_and_calibrate_follow_a_move(self) -> None:
        self.sessions(2)
        self.submit()
        self.serve()
        self.move_dataset("copied", by_copying=True)
        self.assertIn("0 queued, 2 already", self.submit())
        self.assertEqual(counts(self.queue), {"done": 2})
        self.assertEqual((self.out / "episode000/.input").read_text(), str(self.data / "episode000"))
        self.move_dataset("renamed")
        rigfit("calibrate", self.data / "episode000", "--out", self.out, expect=SOLVED)
        self.assertEqual(set(self.result_times()), {"episode000", "episode001"})

    def forget_what_0_1_did_not_record(self, database: Path, table: str, column: str) -> None:
        with contextlib.closing(sqlite3.connect(database)) as connection, connection:
            before_touches = f"substr({column}, 1, length({column}) - 8)"  # which are the last field
            connection.execute(f"UPDATE {table} SET {column} = CAST({before_touches} || zeroblob(8) AS BLOB)")
            connection.execute("DROP TABLE IF EXISTS stalls")
        for record in self.out.glob("*/.sources"):
            record.unlink()

    def test_a_queue_of_0_1_stays_current(self) -> None:
        self.sessions(1)
        self.submit()
        self.serve()
        self.forget_what_0_1_did_not_record(self.queue, "answers", "content")
        self.assertEqual(counts(self.queue), {"done": 1})
        self.assertIn("0 queued, 1 already", self.submit())

    def test_a_nightly_of_0_1_stays_current_and_is_exported(self) -> None:
        kept, failed = self.sessions(2)
        self.nightly()
        (failed / "trajectory.h5").write_text("cut short")
        self.nightly(expect=1)
        self.forget_what_0_1_did_not_record(self.out / ".nightly/state.db", "inputs", "footprint")
        shutil.rmtree(self.out / ".unsolved")
        self.assertEqual(self.nightly(expect=1), set())
        self.export(expect=2)
        self.assertEqual(self.exported(), {kept.name})
        shutil.copy(tiny_session(self.folder / "other", seed=2) / "trajectory.h5", kept)
        self.assertIn(f"is older than {kept}/trajectory.h5", self.export("--format", "wrist", expect=2))
        self.assertEqual(list(self.out.glob("export/wrist/*")), [])

    def test_an_export_stays_whole_while_the_dataset_is_away(self) -> None:
        self.sessions(2)
        self.nightly()
        self.export()
        launch = self.out / "export/ros/episode000.launch.yaml"
        launch.write_text(launch.read_text().replace("_link0", "_own_link0"))
        before = self.export_files()
        self.move_dataset("unmounted")
        self.export()
        self.assertEqual(self.export_files(), before)
        (self.out / "episode001/calib_ba.json").touch()  # as if it had been solved again since
        self.export()
        self.assertEqual([file.name for file in self.out.glob("export/wrist/*")], ["episode000.csv"])

    def test_a_result_of_another_recording_is_not_exported(self) -> None:
        swapped, touched = self.sessions(2)
        self.nightly()
        self.export()
        other = tiny_session(self.folder / "other", seed=2) / "trajectory.h5"
        overwrite_keeping_time(swapped / "trajectory.h5", other.read_bytes())
        (touched / "trajectory.h5").touch()
        self.assertIn(f"is older than {swapped}/trajectory.h5", self.export(expect=2))
        self.assertEqual(self.exported(), {touched.name})

    def test_no_file_that_is_not_an_export_is_replaced_or_removed(self) -> None:
        self.sessions(1)
        self.nightly()
        theirs = '{\n  "AUTOLab+5d05c5aa+2023-07-07-09h-42m-23s": {"source": "GT"}\n}\n'
        for name in ["cam2base_extrinsics.json", "cameras.csv", "wrist/episode000.csv", "ros/episode000.launch.yaml"]:
            folder = self.folder / name.replace("/", "_")
            (folder / name).parent.mkdir(parents=True)
            (folder / name).write_text(theirs)
            self.assertIn(f"{folder / name}: was not written by rigfit", self.export("--out", folder, expect=2))
            self.assertEqual((folder / name).read_text(), theirs)
        self.export()
        for name in ["wrist_only_extrinsics.json", "wrist/mine.csv"]:
            (self.out / "export" / name).write_text(theirs)
        before = self.export_files()
        self.export()
        self.assertEqual(self.export_files(), before)

    def test_the_files_of_a_deleted_or_weak_result_go(self) -> None:
        deleted, kept = self.sessions(2)
        self.nightly()
        self.export()
        shutil.rmtree(self.out / deleted.name)
        self.export("--format", "release,csv")
        self.assertEqual(self.exported(), {kept.name})
        rigfit("export", self.out, "--format", "release,csv", expect=(3,))
        self.assertEqual(self.exported(), set())
        self.export()
        shutil.rmtree(self.out / kept.name)
        self.export(expect=2)
        self.assertEqual(self.exported(), set())

    def test_exports_of_single_results_may_share_a_folder(self) -> None:
        self.sessions(2)
        for name in self.nightly():
            rigfit("export", self.out / name, "--include", "weak", "--format", "ros", "--out", self.folder / "all")
        self.assertEqual(len(list(self.folder.glob("all/ros/*"))), 2)

    def test_an_episode_has_one_current_result(self) -> None:
        renamed, failed, moved = (self.named_session(name, f"uuid_{name}") for name in ("renamed", "failed", "moved"))
        self.nightly()
        self.export()
        (renamed / "metadata_x.json").write_text(json.dumps({"uuid": "new_uuid"}))
        trajectory = (failed / "trajectory.h5").rename(self.folder / "lost")
        (moved.rename(self.data / "elsewhere") / "intrinsics.json").write_text(
            (self.session / "intrinsics.json").read_text() + " "
        )
        [again] = self.nightly(expect=1) - {"new_uuid"}
        self.assertIn("uuid_failed/calib_ba.json: is from before a run that failed", self.export(expect=2))
        self.assertEqual(self.exported(), {"new_uuid", again})
        trajectory.rename(failed / "trajectory.h5")
        rigfit("calibrate", failed, "--out", self.out, expect=SOLVED)
        self.export()
        self.assertEqual(self.exported(), {"new_uuid", again, "uuid_failed"})
        self.assertIn("wrote 3 of 3 reports", rigfit("report", self.out).stderr)

    def test_a_replaced_result_stays_replaced_when_the_dataset_moves(self) -> None:
        session = self.named_session("episode", "old_uuid")
        self.nightly()
        (session / "metadata_x.json").write_text(json.dumps({"uuid": "new_uuid"}))
        self.nightly()
        self.move_dataset("renamed")
        self.assertEqual(self.nightly(), set())
        self.export()
        self.assertEqual(self.exported(), {"new_uuid"})

    def test_a_result_that_started_from_an_export_outlasts_the_next(self) -> None:
        [session] = self.sessions(1)
        self.nightly()
        self.export()
        starts, lenses = (self.out / "export" / name for name in ("cam2base_extrinsics.json", "intrinsics.json"))
        given = json.loads((session / "intrinsics.json").read_text())
        (session / "intrinsics.json").unlink()
        entry = {serial: lens | {"rigfit_source": "given"} for serial, lens in given.items()}
        lenses.write_text(f'{{\n"{session.name}": {json.dumps(entry)}\n}}\n')
        rigfit("nightly", self.data, "--out", self.out, "--starts", starts, "--intrinsics", lenses)
        for _ in range(2):
            self.export()
        self.assertEqual(self.exported(), {session.name})

    def test_a_damaged_record_is_as_good_as_none(self) -> None:
        [session] = self.sessions(1)
        self.nightly()
        file = self.out / session.name / ".sources"
        record = file.read_bytes()
        for damaged in (b"", record[:-9], record.replace(b"f ", b"f x"), record + b"f\0", record + b"f 1 2\0"):
            file.write_bytes(damaged)
            self.export()

    def test_a_large_file_goes_by_its_time_and_by_samples(self) -> None:
        [session] = self.sessions(1)
        file = session / "intrinsics.json"
        file.write_text(file.read_text() + " " * (33 << 20))
        self.nightly()
        os.link(file, self.folder / "backup")
        self.export()
        change_a_digit(file)
        self.export(expect=2)
        self.nightly()
        file.touch()
        self.export(expect=2)
