import contextlib
import json
import os
import pty
import re
import shutil
import signal
import sqlite3
import subprocess
import time
from pathlib import Path

from tests.service.support import ServiceTest, obey_permissions

from service_support import (
    PROGRAM,
    background,
    counts,
    direct_result,
    environment,
    result_in,
    rigfit,
    status,
    until,
)


def is_waiting_with(pid: int, file: Path) -> bool:
    """Whether the process has the file open, and sleeps."""
    with contextlib.suppress(OSError):
        is_open = any(link.readlink() == file for link in Path(f"/proc/{pid}/fd").iterdir())
        return is_open and Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] == "S"
    return False


class QueueTest(ServiceTest):
    def test_results_equal_those_of_direct_runs(self) -> None:
        session = self.named_session("lab/Tue_Nov__7_14:55:32_2023")
        scene = self.data / "photos" / "bench"
        rigfit("simulate", "scene", scene)
        (self.data / "logo.png").touch()
        (self.data / "notes.yaml").touch()
        self.assertIn("sessions: 1, scenes: 1; 2 queued", self.on_queue("submit", self.data, "--out", self.out))
        self.assertIn("Nothing is serving", self.on_queue("status"))
        self.serve()
        self.on_queue("wait")
        self.assertEqual(status(self.queue)["counts"], dict(queued=0, running=0, done=2, failed=0, cancelled=0))
        self.assertEqual(result_in(self.out / session.name), direct_result(session, self.folder / "direct"))
        rigfit("pose", scene, "--robot", scene / "robot.json", "--out", self.folder / "direct", expect=(0, 3))
        direct, queued = ((out / "bench/robot_state.json").read_text() for out in (self.folder / "direct", self.out))
        self.assertEqual(queued, direct)

    def test_a_gpu_slot_solves_batches_and_a_broken_card_gives_way(self) -> None:
        good, *_ = self.sessions(3)
        (self.named_session("broken") / "trajectory.h5").write_text("cut short")
        shim = {"LD_PRELOAD": os.environ["RIGFIT_CUDA_SHIM"]}
        self.submit()
        rigfit("serve", "--queue", self.queue, "--until-idle", "--gpus", 0, env=shim, expect=(1,))
        self.assertEqual(counts(self.queue), {"done": 3, "failed": 1})
        self.assertEqual(result_in(self.out / good.name)["device"], "cuda:0 (host shim)")

        self.on_queue("retry", 2)
        faulty = shim | {"RIGFIT_SHIM_FAULT": "1"}
        run = rigfit("serve", "--queue", self.queue, "--until-idle", env=faulty, expect=(1,))
        self.assertIn("cuda:0 keeps faulting", run.stderr)
        self.assertEqual(result_in(self.out / good.name)["device"], "cpu")

    def test_a_card_that_lets_in_one_process_gets_one_slot(self) -> None:
        for number in range(9):  # two batches, which take no time to solve
            (self.named_session(f"broken{number}") / "trajectory.h5").write_text("cut short")
        self.submit()
        shim = {"LD_PRELOAD": os.environ["RIGFIT_CUDA_SHIM"], "RIGFIT_SHIM_EXCLUSIVE": str(self.folder / "card")}
        run = rigfit("serve", "--queue", self.queue, "--until-idle", "--slots-per-gpu", 2, env=shim, expect=(1,))
        self.assertIn("cuda:0: up to 1 workers", run.stderr)
        self.assertNotIn("busy or unavailable", run.stderr)

    def test_the_same_work_is_queued_once(self) -> None:
        first, _ = self.sessions(2)
        (self.data / "link").symlink_to(first)
        (self.data / "loop").symlink_to(self.data)
        self.assertIn("2 queued", self.submit(self.data, first / "trajectory.h5", f"{first}/../{first.name}/"))
        self.assertIn("0 queued, 1 already", self.submit(self.data / "link"))
        self.serve()
        self.assertIn("0 queued, 2 already", self.submit())
        self.assertEqual(status(self.queue)["done_untrusted"], 2)
        self.assertIn("1 queued", self.on_queue("submit", first, "--out", self.out))
        self.assertEqual(counts(self.queue), {"queued": 1, "done": 1})

    def test_submitting_again_repeats_what_has_changed(self) -> None:
        deleted, changed, mended, bad, unchanged = self.sessions(5)
        for session in (mended, bad):
            (session / "intrinsics.json").write_text("{}")
        self.submit()
        self.serve(expect=1)
        self.assertIn("0 queued, 5 already", self.submit())
        self.assertIn("give its number", self.on_queue("retry", unchanged))
        (self.out / deleted.name / "calib_ba.json").unlink()
        for file in changed.glob("depth/*/*.png"):
            file.write_bytes(file.read_bytes())
        shutil.copy(self.session / "intrinsics.json", mended)
        before = self.result_times().items()
        self.assertIn("3 queued, 2 already", self.submit())
        self.serve(expect=1)
        written = {name for name, _ in self.result_times().items() - before}
        self.assertEqual(written, {deleted.name, changed.name, mended.name})

    def test_a_folder_that_cannot_be_listed_is_an_error_and_the_rest_is_queued(self) -> None:
        self.sessions(1, "open")
        self.sessions(1, "shut")
        (self.data / "lost+found").mkdir(mode=0)
        with self.locked(self.data / "shut"):
            said = self.on_queue("submit", self.data, "--out", self.out, expect=2)
        self.assertIn("shut is left out, because it cannot be listed: Permission denied", said)
        self.assertEqual(counts(self.queue), {"queued": 1})
        self.assertIn("1 queued, 1 already", self.on_queue("submit", self.data, "--out", self.out))

    def test_the_output_folder_may_lie_in_the_dataset_unless_it_holds_inputs(self) -> None:
        [session] = self.sessions(1, "lab/success")
        self.sessions(1, "other")
        self.assertIn(f"it holds {session}", self.on_queue("submit", self.data, "--out", self.data / "lab", expect=2))
        self.out = self.data / "results"
        (self.out / "scene").mkdir(parents=True)
        for name in (".input", "a.png", "a.yaml"):
            (self.out / "scene" / name).touch()
        self.assertIn("sessions: 2, scenes: 0", self.submit())

    def test_inputs_are_refused_as_the_output_folder(self) -> None:
        session, _ = self.sessions(2)
        scene = self.data / "scene"
        scene.mkdir()
        for name in ("a.png", "a.npz"):
            (scene / name).touch()
        for out, message in [(self.data, "the dataset itself"), (session, "is a session"), (scene, "is a scene")]:
            self.assertIn(message, self.on_queue("submit", self.data, "--out", out, expect=2))
            self.assertIn(message, rigfit("nightly", self.data, "--out", out, expect=(2,)).stderr)

    def test_the_rate_leaves_out_the_time_in_which_nothing_ran(self) -> None:
        self.sessions(5)
        self.submit()
        self.on_queue("cancel")
        with self.serving(), contextlib.closing(sqlite3.connect(self.queue, isolation_level=None)) as database:
            self.await_log("workers")
            now = time.time()
            # Two pairs of jobs, long apart. Each pair keeps the machine busy for 5 s.
            for job, began, ended in [(1, 250, 246), (2, 249, 245), (3, 20, 15), (4, 18, 17)]:
                times = [now - began, now - ended]
                database.execute(
                    "UPDATE jobs SET state = 'done', started = ?, finished = ? WHERE id = ?", [*times, job]
                )
            self.assertAlmostEqual(status(self.queue)["jobs_per_second"], 0.4, delta=0.001)

    def test_serve_says_when_it_creates_the_queue(self) -> None:
        with self.serving():
            self.await_log(f"{self.queue} did not exist")

    def test_settings_are_taken_at_submission_and_priority_goes_first(self) -> None:
        usual, urgent = self.sessions(2)
        settings = shutil.copy(self.strict, self.folder / "mine.json")
        self.on_queue("submit", usual, "--out", self.out, "--config", settings)
        self.submit(urgent, "--priority", 5)
        os.remove(settings)
        self.serve("--cpu-workers", 1)
        self.assertEqual(result_in(self.out / usual.name)["settings"]["surface"]["promise_sigmas"], 100)
        self.assertLess(self.result_times()[urgent.name], self.result_times()[usual.name])

    def test_names_neither_collide_nor_escape(self) -> None:
        uuids = ["twin", "twin", "../../escaped", str(self.folder / "absolute"), ".."]
        inputs = [self.named_session(f"s{index}", uuid) for index, uuid in enumerate(uuids)]
        inputs.append(self.named_session(os.fsdecode(b"latin \xe9 \x1b[2J 'quoted'")))
        self.submit()
        self.serve()
        owners = {(file.parent / ".input").read_bytes() for file in self.out.glob("*/calib_ba.json")}
        self.assertEqual(owners, {os.fsencode(session) for session in inputs})
        self.assertNotIn("\x1b", self.on_queue("logs", self.data))

    def test_bad_input_fails_at_once_by_cause_and_can_be_retried(self) -> None:
        *broken, _ = self.sessions(3)
        for session in broken:
            (session / "intrinsics.json").write_text("{}")
        (self.named_session("lost", "lost") / "trajectory.h5").unlink()
        self.submit()
        self.serve(expect=1)
        self.on_queue("wait", expect=1)
        failures = status(self.queue)["failures"]
        self.assertEqual([group["count"] for group in failures], [2, 1])
        self.assertEqual([group["cause"] for group in failures], ["no_intrinsics", "missing"])
        self.assertIn(
            f"{failures[0]['example_input']}/intrinsics.json: has no intrinsics", failures[0]["example_error"]
        )
        self.assertIn(failures[1]["example_error"], self.on_queue("status"))
        self.assertEqual(self.on_queue("logs").count("has no intrinsics"), 2)

        for session in broken:
            shutil.copy(self.session / "intrinsics.json", session)
        self.assertIn("2 queued again", self.on_queue("retry", *broken))
        self.serve(expect=1)
        self.assertEqual(counts(self.queue), {"done": 3, "failed": 1})

    def test_cancel_ends_a_running_job_and_spares_the_others(self) -> None:
        stuck, _, unwanted = self.sessions(3)
        gate = self.gate(stuck)
        self.submit()
        with self.serving("--until-idle", "--cpu-workers", 1) as serve:
            gate.next_worker()
            self.assertIn("2 cancelled", self.on_queue("cancel", 1, unwanted))
            self.assertEqual(serve.wait(), 0)
        self.assertEqual(counts(self.queue), {"done": 1, "cancelled": 2})
        self.assertEqual(list(self.result_times()), ["episode001"])
        self.assertIn("2 queued again", self.on_queue("retry"))

    def test_mistakes_are_refused_and_change_nothing(self) -> None:
        self.sessions(1)
        (self.folder / "empty").mkdir()
        (self.folder / "typo.json").write_text(json.dumps({"surface": {"frame": 2}}))
        mistakes: list[tuple[list[object], str]] = [
            ([self.folder / "empty"], "holds no session or scene"),
            ([self.folder / "missing"], "is not a folder"),
            (["--config", self.folder / "typo.json"], "surface.frames"),
            (["--robot", self.folder / "typo.json"], "links"),
            (["--method", "surface,chamfer"], "names both"),
        ]
        for words, message in mistakes:
            self.assertIn(message, self.on_queue("submit", self.data, *words, "--out", self.out, expect=2))
        self.assertIn("does not exist", self.on_queue("status", expect=2))
        self.submit()
        self.assertIn("has no job", self.on_queue("cancel", 1, 99, expect=2))
        self.assertIn("has no job", self.on_queue("cancel", self.data / "episode", expect=2))
        self.assertIn("not usable", self.serve("--gpus", 3, expect=2))
        self.assertEqual(counts(self.queue), {"queued": 1})

    def test_other_files_and_formats_are_left_alone(self) -> None:
        self.sessions(1)
        self.submit()
        for pragma, message in [("user_version = 9", "has format 9"), ("application_id = 7", "is not a rigfit queue")]:
            with contextlib.closing(sqlite3.connect(self.queue)) as database:
                database.execute(f"PRAGMA {pragma}")
            self.assertIn(message, self.on_queue("status", expect=2))
        self.queue.write_text("my notes\n" * 100)
        self.assertIn("not a database", self.on_queue("submit", self.data, "--out", self.out, expect=2))
        self.assertEqual(self.queue.read_text(), "my notes\n" * 100)

    def test_a_new_queue_waits_for_another_writer(self) -> None:
        self.sessions(1)
        self.submit()
        with contextlib.closing(sqlite3.connect(self.queue, isolation_level=None)) as other:
            other.executescript("PRAGMA journal_mode = DELETE; BEGIN IMMEDIATE")  # as it is just after its creation
            with background(self.log, "cancel", "--queue", self.queue) as cancel:
                until(lambda: cancel.poll() is not None or is_waiting_with(cancel.pid, self.queue))
                other.execute("ROLLBACK")
                self.assertEqual(cancel.wait(), 0, self.log.read_text())

    def test_the_right_to_read_is_enough_to_follow_a_queue(self) -> None:
        def allow(mode: int) -> None:
            for path in [*self.queue.parent.iterdir(), self.queue.parent]:
                path.chmod(mode)

        self.sessions(1)
        self.queue = self.folder / "theirs/queue.db"
        self.submit()
        obey_permissions()
        self.addCleanup(allow, 0o755)
        allow(0o555)
        self.assertEqual(counts(self.queue), {"queued": 1})
        self.assertIn("may write to it", self.on_queue("cancel", expect=2))
        allow(0o755)
        with self.serving():
            self.on_queue("wait")
            allow(0o555)
            self.assertTrue(status(self.queue)["served"])
            self.assertEqual(counts(self.queue), {"done": 1})

    def test_a_stalled_reader_of_the_logs_holds_up_no_checkpoint(self) -> None:
        self.sessions(1)
        self.submit()
        with contextlib.closing(sqlite3.connect(self.queue, isolation_level=None, timeout=0)) as database:
            database.execute("INSERT INTO logs VALUES (1, 0, ?)", ["more than a pipe holds" * 100_000])
            with subprocess.Popen([PROGRAM, "logs", "--queue", str(self.queue), "1"], stdout=subprocess.PIPE) as logs:
                assert logs.stdout
                logs.stdout.read(1)
                self.assertEqual(database.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone(), (0, 0, 0))

    def test_serve_keeps_within_what_slurm_has_granted(self) -> None:
        self.sessions(1)
        self.submit()
        self.on_queue("cancel")
        for grant, workers in [
            ({"SLURM_CPUS_ON_NODE": "2", "SLURM_MEM_PER_NODE": "0"}, 2),
            ({"SLURM_MEM_PER_NODE": "1000"}, 1),
            ({"SLURM_CPUS_ON_NODE": "4", "SLURM_MEM_PER_CPU": "400"}, 2),
        ]:
            said = rigfit("serve", "--queue", self.queue, "--until-idle", "--cpu-workers", 4, env=grant).stderr
            self.assertIn(f"cpu: up to {workers} workers", said)

    def test_serve_works_where_its_parent_ignored_children(self) -> None:
        self.sessions(1)
        self.submit()
        subprocess.run(
            [PROGRAM, "serve", "--queue", str(self.queue), "--until-idle"],
            preexec_fn=lambda: signal.signal(signal.SIGCHLD, signal.SIG_IGN),
            env=environment(),
        )
        self.assertEqual(counts(self.queue), {"done": 1})

    def test_the_bar_is_drawn_only_on_a_terminal(self) -> None:
        self.sessions(1)
        self.submit()
        screen, terminal = pty.openpty()
        command = [PROGRAM, "serve", "--queue", str(self.queue), "--until-idle"]
        subprocess.run(command, stderr=terminal, env=environment(), check=True)
        self.assertRegex(os.read(screen, 4096).decode(), r"\[-{20}\] 0 of 1 done\r")
        os.close(screen)
        os.close(terminal)
        self.on_queue("retry", 1)
        self.assertIsNone(re.search("[\x1b\r]|\\[-", self.serve()))
