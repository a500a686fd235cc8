import contextlib
import subprocess
from pathlib import Path

from tests.service.support import ServiceTest

from service_support import counts, result_in, rigfit, status

NEEDS = ["mount"]


class DiskTest(ServiceTest):
    def setUp(self) -> None:
        super().setUp()
        self.sessions(4)
        self.out.mkdir()
        subprocess.run(["mount", "-t", "tmpfs", "-o", "size=2m", "tmpfs", self.out], check=True)
        self.addCleanup(lambda: subprocess.run(["umount", self.out], check=True))

    def remount(self, mode: str) -> None:
        subprocess.run(["mount", "-o", f"remount,bind,{mode}", self.out], check=True)

    def fill_disk(self) -> Path:
        ballast = self.out / "ballast"
        with contextlib.suppress(OSError):
            ballast.write_bytes(bytes(4 << 20))
        return ballast

    def assert_whole(self) -> None:
        self.assertEqual(counts(self.queue), {"done": 4})
        results = [result_in(folder) for folder in self.out.glob("episode*")]
        self.assertEqual(results, [results[0]] * 4)

    def test_serve_goes_on_by_itself_once_a_full_disk_has_room(self) -> None:
        ballast = self.fill_disk()
        self.submit()
        with self.serving():
            self.await_log("No space left on device")
            ballast.unlink()
            self.on_queue("wait")
        self.assert_whole()

    def test_a_read_only_folder_keeps_its_jobs_and_holds_up_no_other(self) -> None:
        self.submit()
        self.on_queue("submit", self.data, "--out", self.folder / "other", "--config", self.strict)
        self.remount("ro")
        self.assertIn("Read-only file system", self.serve(expect=1))
        self.assertEqual(counts(self.queue), {"queued": 4, "done": 4})
        [stall] = status(self.queue)["stalls"]
        self.assertEqual(stall["out"], str(self.out))
        self.assertIn(stall["error"], self.on_queue("status"))
        self.assertIn("Read-only file system", stall["error"])
        self.remount("rw")
        self.serve()
        self.assertEqual(status(self.queue)["stalls"], [])
        self.assertEqual(len(self.result_times()), 4)

    def test_a_queue_on_the_full_disk_loses_nothing(self) -> None:
        self.queue = self.out / "queue.db"
        self.submit()
        ballast = self.fill_disk()
        self.assertIn("free space", self.serve(expect=1))
        ballast.unlink()
        self.serve()
        self.assert_whole()

    def test_nightly_on_a_full_disk_keeps_its_results(self) -> None:
        nightly = ["nightly", self.data, "--out", self.out, "--config", self.strict]
        rigfit(*nightly)
        before = self.result_times()
        (self.data / "episode000/trajectory.h5").touch()
        ballast = self.fill_disk()
        rigfit(*nightly, expect=(1,))
        self.assertEqual(self.result_times(), before)
        ballast.unlink()
        rigfit(*nightly)
        self.assertEqual(self.summary()["changes"]["counts"], {"inputs": 1})
