import contextlib
import http.client
import json
import re
import socket

from tests.service.support import ServiceTest

from service_support import PATIENCE, rigfit, status

NEEDS: list[str] = []


class PageTest(ServiceTest):
    def setUp(self) -> None:
        super().setUp()
        self.sessions(2)
        (self.named_session("broken") / "trajectory.h5").write_text("cut short")
        self.submit()
        self.enterContext(self.serving("--port", 0, "--allow-host", "Rigs.example"))
        self.await_log("the status page is at")
        self.port = int(re.findall(r"http://127\.0\.0\.1:(\d+)/", self.log.read_text())[0])
        self.on_queue("wait", expect=1)

    def ask(self, path: str, host: str = "localhost", method: str = "GET") -> tuple[int, str]:
        with contextlib.closing(http.client.HTTPConnection("127.0.0.1", self.port, timeout=PATIENCE)) as connection:
            connection.request(method, path, headers={"Host": host})
            response = connection.getresponse()
            return response.status, response.read().decode()

    def test_json_and_metrics_agree_with_status(self) -> None:
        served = json.loads(self.ask("/status.json")[1])
        self.assertEqual(
            [served[key] for key in ("counts", "failures")], [status(self.queue)[key] for key in ("counts", "failures")]
        )
        metrics = self.ask("/metrics")[1].splitlines()
        self.assertIn('rigfit_jobs{state="done"} 2', metrics)
        for line in metrics:
            self.assertRegex(line, r'^(# (HELP|TYPE) \w+ .+|\w+(\{\w+="[^"]+"\})? [\d.e+-]+)$')

    def test_it_is_closed_to_other_names_methods_and_addresses(self) -> None:
        for host in (f"localhost:{self.port}", "127.0.0.1", "[::1]:80", "rigs.EXAMPLE:443"):
            self.assertEqual(self.ask("/", host)[0], 200)
        for host in ("other.example", "localhost.other.example", f"other.example:{self.port}", ""):
            self.assertEqual(self.ask("/status.json", host)[0], 403)
        self.assertEqual(self.ask("/status.json", method="POST")[0], 405)
        with self.assertRaises(ConnectionRefusedError):
            socket.create_connection(("127.0.0.2", self.port))
        taken = rigfit("serve", "--queue", self.folder / "other.db", "--port", self.port, expect=(2,))
        self.assertIn("cannot listen", taken.stderr)
