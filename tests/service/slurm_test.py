import os
import re
import socket
import subprocess
import tempfile
from pathlib import Path

from tests.service.support import ServiceTest

from service_support import background, direct_result, result_in, rigfit, until

NEEDS = ["munged", "slurmctld", "slurmd", "sbatch"]
NEEDS_ROOT = True

# One node with two cores and two made-up GPUs. A job in `urgent` pre-empts those in `usual`.
CONFIGURATION = """
ClusterName=test
SlurmctldHost={host}(127.0.0.1)
SlurmUser=root
AuthInfo=socket={folder}/munge.socket,cred_expire=5
StateSaveLocation={folder}/state
SlurmdSpoolDir={folder}/spool
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/slurmd.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
MailProg=/bin/true
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=sched_interval=1,batch_sched_delay=0
PreemptType=preempt/partition_prio
PreemptMode=REQUEUE
KillWait=1
MessageTimeout=30
SlurmdParameters=config_overrides
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
GresTypes=gpu
NodeName={host} NodeAddr=127.0.0.1 CPUs=2 Gres=gpu:2
PartitionName=usual Nodes={host} Default=YES PriorityTier=1
PartitionName=urgent Nodes={host} PriorityTier=2
"""


def slurm(*command: str) -> str:
    return subprocess.run(command, capture_output=True, text=True).stdout


class SlurmTest(ServiceTest):
    @classmethod
    def setUpClass(cls) -> None:
        super().setUpClass()
        folder = Path(cls.enterClassContext(tempfile.TemporaryDirectory(ignore_cleanup_errors=True)))
        subprocess.run(["hostname", "localhost"], check=True)
        (folder / "slurm.conf").write_text(CONFIGURATION.format(folder=folder, host=socket.gethostname()))
        (folder / "gres.conf").write_text("Name=gpu File=/dev/null\nName=gpu File=/dev/zero\n")
        (folder / "munge.key").write_bytes(os.urandom(128))
        for name in ("state", "spool"):
            (folder / name).mkdir()
        os.environ["SLURM_CONF"] = str(folder / "slurm.conf")
        files = [f"--{kind}-file={folder}/munge.{kind}" for kind in ("key", "pid", "seed")]
        cls.start("munged", "--foreground", "--force", f"--socket={folder}/munge.socket", *files)
        until((folder / "munge.socket").exists)
        cls.start("slurmctld", "-D")
        cls.start("slurmd", "-D")
        until(lambda: slurm("sinfo", "--noheader", "--format=%t").strip() == "idle", pause=0.3)

    @classmethod
    def start(cls, *command: str) -> None:
        daemon = subprocess.Popen(command)
        cls.addClassCleanup(daemon.wait)
        cls.addClassCleanup(daemon.kill)

    def setUp(self) -> None:
        super().setUp()
        self.out = self.folder / 'it\'s 100%a $(out) "here"'
        self.nightly = ["nightly", self.data, "--out", self.out, "--config", self.strict, "--slurm"]

    def assert_all_solved(self, count: int) -> None:
        direct = direct_result(self.session, self.folder / "direct", "--config", self.strict)
        self.assertEqual([result_in(folder) for folder in self.out.glob("episode*")], [direct] * count)
        self.assertEqual(self.summary()["counts"]["done"], count)
        self.assertEqual(self.summary()["changes"]["counts"], {"new": count})

    def test_an_array_survives_pre_emption_and_its_submitter(self) -> None:
        gate = self.gate(self.sessions(6)[2])
        arguments = [*self.nightly, "--slurm-tasks", 2, "--slurm-cpus", 1]
        with background(self.log, *arguments):
            worker = gate.next_worker()
            self.await_log("submitted Slurm job")
        task = re.findall(r"submitted Slurm job (\d+)", self.log.read_text())[0] + "_0"
        self.assertRegex(slurm("scontrol", "show", "job", task), r"TresPerNode=gres[:/]gpu:1")
        with background(self.log, *arguments) as nightly:
            slurm("sbatch", "--partition=urgent", "--cpus-per-task=2", "--output=/dev/null", "--wrap=true")
            until(lambda: worker not in gate.waiting())
            gate.open()
            self.assertEqual(nightly.wait(), 0, self.log.read_text())
        self.assertIn("Restarts=1", slurm("scontrol", "show", "job", task))
        self.assertEqual(self.log.read_text().count("submitted Slurm job"), 1)
        self.assert_all_solved(6)
        self.assertNotIn("submitted", rigfit(*arguments).stderr)

    def test_what_a_cancelled_task_leaves_is_submitted_again(self) -> None:
        gate = self.gate(self.sessions(3)[1])
        with background(self.log, *self.nightly, "--report") as nightly:
            worker = gate.next_worker()
            slurm("scancel", "--me")
            until(lambda: worker not in gate.waiting())
            gate.open()
            self.assertEqual(nightly.wait(), 0, self.log.read_text())
        self.assertEqual(self.log.read_text().count("submitted Slurm job"), 2)
        self.assert_all_solved(3)
        self.assertRegex((self.out / ".nightly/shard-0.log").read_text(), "reports to make: [1-3]")
        self.assertEqual(len(list(self.out.rglob("report.html"))), 4)

    def test_a_refused_request_is_explained(self) -> None:
        self.sessions(1)
        self.assertIn("invalid partition", rigfit(*self.nightly, "--sbatch=--partition=none", expect=(2,)).stderr)
        self.assertIn(
            "cannot run sinfo",
            rigfit("nightly", self.data, "--out", self.folder / "o", "--slurm", env={"PATH": ""}, expect=(2,)).stderr,
        )
