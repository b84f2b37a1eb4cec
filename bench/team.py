"""Team server: many users at once, a large export, a large workspace, and an unattended run."""

import http.client
import json
import os
import statistics
import subprocess
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import join
from measure import WEIR, Ratio, Work, clean, run_once, run_sql, write

PASSWORD = "a password for the benchmark"
USERS, SECONDS = 50, 60
REVENUE = """SELECT o.channel, date_trunc('month', o.ordered_on), sum(r.quantity * r.unit_price)
FROM order_rows r JOIN orders o ON r.order_id = o.id WHERE o.id % 50 <> {} GROUP BY ALL"""
LARGE = (
    "SELECT i, md5(i::TEXT) AS note, DATE '2020-01-01' + (i % 999)::INT FROM range(5e6::INT) t(i)"
)


class Client:
    def __init__(self, address: str, name: str) -> None:
        self.address, self.headers = address, {}
        with self.open("POST", "auth/login", {"name": name, "password": PASSWORD}) as response:
            self.headers = {"Cookie": response.getheader("Set-Cookie", "").split(";")[0]}

    def open(self, method: str, route: str, body: object = None) -> http.client.HTTPResponse:
        connection = http.client.HTTPConnection(self.address)
        content = None if body is None else json.dumps(body)
        connection.request(method, f"/api/{route}", content, self.headers | {"Connection": "close"})
        response = connection.getresponse()
        if response.status >= 400:
            raise RuntimeError(f"{route} answered {response.status}: {response.read()[:500]!r}")
        return response

    def call(self, method: str, route: str, body: object = None) -> Any:
        with self.open(method, route, body) as response:
            return json.loads(response.read() or "null")

    def add_user(self, name: str) -> "Client":
        self.call("POST", "admin/users", {"name": name, "password": PASSWORD})
        return Client(self.address, name)

    def share_everything(self) -> None:
        grant = {"subject": "everyone", "level": "view", "connect": False}
        self.call("PUT", "workspace/grants?id=root", grant)


@contextmanager
def serving(data: Path) -> Iterator[tuple[Client, int]]:
    """The administrator, and the server's process id."""
    with subprocess.Popen(
        [WEIR, "serve", "--data", data, "--port", "0", "--sample"],
        env=os.environ | {"WEIR_ADMIN_PASSWORD": PASSWORD},
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        text=True,
    ) as server:
        try:
            assert server.stdout is not None
            yield Client(urlsplit(server.stdout.readline()).netloc, "admin"), server.pid
        finally:
            server.terminate()


def megabytes(pid: int | str, field: str) -> float:
    try:
        return int(Path(f"/proc/{pid}/status").read_text().split(f"{field}:")[1].split()[0]) / 1024
    except (OSError, IndexError):
        return 0  # It has ended.


def with_workers(pid: int) -> float:
    """Without the pages of libraries, which they all share."""
    workers: list[str] = []
    for task in Path(f"/proc/{pid}/task").iterdir():
        try:
            workers += (task / "children").read_text().split()
        except OSError:
            continue  # The thread has ended.
    return sum(megabytes(each, "RssAnon") for each in [str(pid), *workers])


def many_users(data: Path) -> list[Ratio]:
    with serving(data) as (admin, pid), ThreadPoolExecutor(USERS) as pool:
        admin.share_everything()
        users = [admin.add_user(f"user{number}") for number in range(USERS)]
        end = time.monotonic() + SECONDS

        def work(user: Client) -> int:
            runs = 0
            while time.monotonic() < end:
                result = user.call("POST", "workspace/sql/run", {"sql": REVENUE.format(runs % 50)})
                if result["table"]["total"] != 185:
                    raise RuntimeError(f"a script gave {result['table']['total']} rows")
                runs += 1
            return runs

        working = [pool.submit(work, user) for user in users]
        memory = []
        while time.monotonic() < end:
            memory.append((megabytes(pid, "RssAnon"), with_workers(pid)))
            time.sleep(0.1)
        print(f"team: {USERS} users ran {sum(w.result() for w in working)} scripts, with no error")
    quarter = len(memory) // 4
    return [
        Ratio(
            f"team: {name}, last quarter against second",
            statistics.median(sample[index] for sample in memory[-quarter:]),
            statistics.median(sample[index] for sample in memory[quarter : 2 * quarter]),
            "MB",
            1.1,
        )
        for index, name in enumerate(["server", "with workers"])
    ]


def large_export(data: Path) -> list[Ratio]:
    with serving(data) as (admin, pid):
        export = admin.call(
            "POST", "workspace/sql/export", {"query": {"sql": LARGE}, "format": "csv"}
        )
        while export["status"] in ("waiting", "running"):
            time.sleep(0.1)
            export = admin.call("GET", f"workspace/export?id={export['id']}")
        with admin.open("GET", f"workspace/export/file?id={export['id']}") as file:
            lines = sum(piece.count(b"\n") for piece in iter(lambda: file.read(1 << 20), b""))
        if lines != 5_000_001:
            raise RuntimeError(f"the export has {lines} lines")
        return [
            Ratio(
                "team: server's peak, CSV export of 5M rows", megabytes(pid, "VmHWM"), 200, "MB", 1
            )
        ]


def large_workspace(data: Path) -> list[Ratio]:
    """Half of the objects are in one folder, and a tenth of them are folders."""
    with serving(data) as (admin, _):
        admin.share_everything()
        folders = ["root"]
        for n in range(1000):
            body = {"folder": folders[n // 10], "name": f"Folder {n}"}
            folders.append(admin.call("POST", "workspace/folders", body)["id"])
        for n in range(9000):
            script = {
                "folder": folders[1 if n < 5000 else n % 1000],
                "name": f"Revenue report {n}",
                "description": f"What region {n % 97} sold, by month and channel.",
                "content": {"sql": "SELECT 1"},
            }
            admin.call("POST", "workspace/scripts", script)
        user = admin.add_user("reader")
        ratios = []
        for name, route in {
            "a folder of 5,000": f"items?folder={folders[1]}",
            "the folder tree": "folders",
            "search, most match": "search?text=report",
            "search, few match": "search?text=region+42+8",
        }.items():
            times = []
            for _ in range(50):
                start = time.perf_counter()
                user.call("GET", f"workspace/{route}")
                times.append((time.perf_counter() - start) * 1000)
            slow = statistics.quantiles(times, n=20)[-1]
            ratios.append(Ratio(f"team: 10,000 objects, {name}", slow, 100, "ms", 1))
        return ratios


def unattended_join(data: Path) -> list[Ratio]:
    with serving(data) as (admin, _):
        wanted = {"kind": "flow", "folder": "root", "name": "Join"}
        flow = admin.call("POST", "workspace/flows", wanted)["id"]
        folder = data / "flows" / flow
        run_sql(folder, join.DATA)
        write(folder, join.FLOW)
        first_run = Work([WEIR, "run"], folder, [".weir", "outputs"])

        def hosted() -> float:
            clean(first_run)
            start = time.perf_counter()
            run = admin.call("POST", f"workspace/run?id={flow}")
            while "ended" not in run:
                time.sleep(0.02)
                run = admin.call("GET", f"workspace/run?id={run['id']}")
            if run["status"] != "ok":
                raise RuntimeError(run["error"])
            return time.perf_counter() - start

        rounds = [(hosted(), run_once(first_run)) for _ in range(9)]
        ours, bare = (statistics.median(times) for times in zip(*rounds, strict=True))
        return [Ratio("team: Join as a schedule runs it / weir run", ours, bare, "s", 1.5)]


def benchmark(folder: Path) -> list[Ratio]:
    parts = [many_users, large_export, large_workspace, unattended_join]
    return [ratio for part in parts for ratio in part(folder / part.__name__)]
