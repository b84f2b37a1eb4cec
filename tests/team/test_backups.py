"""Backups of a project, and the accumulated tables and parts in a team server's."""

import fcntl
import itertools
import json
import os
import shutil
import stat
import subprocess
import threading
import zipfile
from concurrent.futures import ThreadPoolExecutor

from tests.support.hosting import TeamTest
from tests.support.preloads import fault
from tests.support.project import Project, ProjectTest, environment
from tests.support.servers import wait_until

PLAIN = {
    "flow.yaml": "nodes: [{id: t, kind: source, path: t.csv}, {id: total, in: {t: t}}]",
    "nodes/total.sql": "SELECT sum(n) AS n FROM t",
    "t.csv": "n\n1\n2\n",
}
ACCUMULATING = {
    "flow.yaml": """nodes:
- {id: t, kind: source, path: t.csv}
- {id: events, in: {t: t}, accumulate: {mode: append}}
- {id: versions, in: {t: t}, accumulate: {mode: history, key: [id]}}
""",
    "nodes/events.sql": "FROM t",
    "nodes/versions.sql": "FROM t",
}


def files_of(project):
    """All but those of the store, which taking its lock makes."""
    return {
        name: path.read_bytes()
        for path in project.folder.rglob("*")
        if path.is_file()
        and not (name := str(path.relative_to(project.folder))).startswith(".weir/")
    }


class BackupTest(ProjectTest):
    def setUp(self):
        super().setUp()
        self.shelf = self.new_project().folder
        self.zip = str(self.shelf / "backup.zip")

    def write(self, files, project=None):
        for name, text in files.items():
            (project or self.project).write(name, text)

    def restored(self, backup=None):
        copy = self.new_project()
        copy.weir("restore", backup or self.zip)
        return copy

    def refused(self, project, text, *arguments):
        done = project.attempt(*arguments)
        self.assertEqual(done.returncode, 2, done.stderr)
        self.assertIn(text, done.stderr)

    def runs(self, project):
        return len(json.loads(project.weir("log", "--json", "--limit", "1000"))["runs"])


class ProjectBackups(BackupTest):
    def setUp(self):
        super().setUp()
        self.write(PLAIN)
        self.project.run()

    def test_an_empty_folder_gets_the_project_and_its_history_but_no_cache(self):
        own = {".env": "KEY=1", "weir-backup": "mine", "weir-data/trash/1/a.sql": "SELECT 1"}
        others = [".git/HEAD", "weir-data/worktrees/b/flow.yaml", "exports/.weir-staged-a.csv"]
        self.write(own | dict.fromkeys(others, "x"))
        with zipfile.ZipFile(self.project.folder / "data.zip", "w") as data:
            data.writestr("a.csv", "n\n")
        self.project.weir("backup", "earlier")
        self.project.weir("backup", "later.zip")
        backup = self.project.folder / "later.zip"
        self.assertEqual(stat.S_IMODE(backup.stat().st_mode), 0o600)
        copy = self.restored(str(backup))
        self.assertEqual(set(files_of(copy)), {*PLAIN, *own, "data.zip"})
        self.assertEqual(list(copy.folder.glob(".weir/objects/*")), [])
        self.assertEqual(self.runs(copy), 1)
        copy.run()
        self.assertEqual(copy.rows("FROM total"), ["3"])

    def test_names_permissions_links_and_empty_folders_come_back(self):
        names = ["Zürich.csv", "Zu\u0308rich.csv", os.fsdecode(b"Z\xfcrich.csv"), "a b/[1].csv"]
        self.write(dict.fromkeys([*names, "job.sh", "keys/key"], "x"))
        modes = {"job.sh": 0o700, "keys/key": 0o600, "keys": 0o700}
        for name, mode in modes.items():
            (self.project.folder / name).chmod(mode)
        (self.project.folder / "inbox").mkdir()
        (self.project.folder / "lake").symlink_to(self.shelf)
        self.project.weir("backup", self.zip)
        copy = self.restored()
        self.assertEqual(set(files_of(copy)), {*PLAIN, *names, "job.sh", "keys/key"})
        self.assertEqual({n: stat.S_IMODE((copy.folder / n).stat().st_mode) for n in modes}, modes)
        self.assertEqual((copy.folder / "lake").readlink(), self.shelf)
        self.assertTrue((copy.folder / "inbox").is_dir())

    def test_a_project_keeps_its_own_files_and_history(self):
        Project(self.shelf).weir("backup", self.zip, "-f", str(self.project.folder / "flow.yaml"))
        self.project.write("t.csv", "n\n5\n")
        self.project.run()
        shutil.rmtree(self.project.folder / "nodes")
        done = self.project.attempt("restore", self.zip)
        self.assertIn("restored 1 file ", done.stderr)
        self.assertIn("kept t.csv, which differs", done.stderr)
        self.assertEqual(self.runs(self.project), 2)
        self.assertEqual(self.project.rows("FROM total"), ["5"])

    def test_a_restore_waits_for_a_run_but_a_backup_does_not(self):
        with (self.project.folder / ".weir/writer.lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            self.project.weir("backup", self.zip)
            (self.project.folder / "t.csv").unlink()
            self.refused(self.project, "in use", "restore", self.zip, "--no-wait")
            waiting = self.project.start("restore", self.zip)
            self.assertIn("waiting for another run", waiting.stderr.readline())
            self.assertNotIn("t.csv", files_of(self.project))
        waiting.communicate(timeout=60)
        self.assertIn("t.csv", files_of(self.project))

    def test_a_damaged_or_later_backup_adds_nothing(self):
        self.project.weir("backup", self.zip)
        self.refused(self.project, "exists already", "backup", self.zip)
        whole = (self.shelf / "backup.zip").read_bytes()
        (self.shelf / "short.zip").write_bytes(whole[: len(whole) // 2])
        (self.shelf / "changed.zip").write_bytes(whole.replace(b"n\n1\n2\n", b"n\n1\n3\n"))
        for name, marker, entry in [("later", 2, "a"), ("outside", 1, "../a")]:
            with zipfile.ZipFile(self.shelf / f"{name}.zip", "w") as backup:
                backup.writestr(entry, "x")
                backup.writestr(".weir/project-backup", f"format {marker}\n")
        copy = self.new_project()
        self.refused(copy, "upgrade Weir", "restore", str(self.shelf / "later.zip"))
        for name in ["short.zip", "changed.zip", "outside.zip"]:
            self.assertIn(copy.attempt("restore", str(self.shelf / name)).returncode, [1, 2])
            self.assertEqual(list(copy.folder.iterdir()), [])


class TableBackups(BackupTest):
    def setUp(self):
        super().setUp()
        self.write(ACCUMULATING)
        self.take(self.project, 1)
        self.take(self.project, 2)

    def take(self, project, batch):
        (self.shelf / "next.csv").write_text(f"id,batch\n1,{batch}\n2,{batch}\n")
        (self.shelf / "next.csv").replace(project.folder / "t.csv")
        project.run()

    def batches(self, project, table="events"):
        return [int(n) for n in project.rows(f"SELECT batch FROM {table} WHERE id = 1 ORDER BY 1")]

    def check_goes_on(self, project):
        project.run()
        self.assertEqual(self.batches(project), [1, 2])
        self.assertEqual(self.batches(project, "versions"), [1, 2])
        project.weir("rollback", "--node", "events")
        self.assertEqual(self.batches(project), [1])
        self.take(project, 3)
        self.assertEqual(self.batches(project), [1, 3])
        current = project.rows(
            "SELECT batch, valid_to IS NULL FROM versions WHERE id = 2 ORDER BY 1"
        )
        self.assertEqual(current, ["1,false", "2,false", "3,true"])

    def test_tables_come_back_in_an_empty_folder(self):
        self.project.weir("backup", self.zip)
        self.check_goes_on(self.restored())

    def test_tables_come_back_beside_the_code(self):
        self.project.weir("backup", self.zip)
        clone = self.new_project()
        self.write(ACCUMULATING, clone)
        clone.weir("restore", self.zip)
        self.assertEqual(self.runs(clone), 2)
        self.check_goes_on(clone)
        shutil.rmtree(self.project.folder / "weir-data")
        self.project.weir("restore", self.zip)
        self.check_goes_on(self.project)

    def test_tables_are_backed_up_without_a_history(self):
        shutil.rmtree(self.project.folder / ".weir")
        self.project.weir("backup", self.zip)
        self.check_goes_on(self.restored())

    def test_other_tables_are_refused_until_they_are_moved_away(self):
        self.project.weir("backup", self.zip)
        self.assertIn("restored 0 files", self.project.attempt("restore", self.zip).stderr)
        self.take(self.project, 9)
        (self.project.folder / "t.csv").unlink()
        before = files_of(self.project)
        self.refused(self.project, "move weir-data/tables", "restore", self.zip)
        self.assertEqual(files_of(self.project), before)
        (self.project.folder / "weir-data/tables").rename(self.shelf / "tables")
        self.project.weir("restore", self.zip)
        self.check_goes_on(self.project)

    def test_a_restore_that_breaks_at_any_step_adds_nothing_or_can_be_finished(self):
        self.project.weir("backup", self.zip)
        whole, log = files_of(self.restored()), self.shelf / "fault"
        code = {"flow.yaml": whole["flow.yaml"]}
        for kind in ["fail", "kill"]:
            for step in itertools.count(1):
                clone = self.new_project()
                self.write(code, clone)
                (clone.folder / "weir-data/tables").mkdir(parents=True)
                done = clone.attempt("restore", self.zip, **fault(kind, step, log))
                if not log.exists():
                    break
                now = {n: b for n, b in files_of(clone).items() if ".weir-staged" not in n}
                if kind == "fail":
                    self.assertEqual(now, code if done.returncode else whole, step)
                elif any(name.startswith("weir-data/tables/flows") for name in now):
                    self.assertLessEqual({n for n in whole if "/tables/" in n}, set(now), step)
                clone.weir("restore", self.zip)
                self.assertEqual(files_of(clone), whole, step)
            self.assertGreater(step, 10)

    def test_a_lost_part_is_warned_of_and_comes_back_from_an_earlier_backup(self):
        self.assertNotIn("warning", self.project.attempt("backup", self.zip).stderr)
        part = next(self.project.folder.glob("weir-data/tables/parts/*"))
        part.unlink()
        done = self.project.attempt("backup", str(self.shelf / "later.zip"))
        self.assertIn(f"warning: weir-data/tables/parts/{part.name} is missing", done.stderr)
        self.project.weir("restore", self.zip)
        self.assertTrue(part.exists())

    def test_parts_need_no_descriptor_each(self):
        parts = {f"weir-data/tables/parts/{number:032x}.parquet": "x" for number in range(300)}
        self.write(parts)
        command = ["sh", "-c", 'ulimit -n 64 && weir backup "$0"', self.zip]
        subprocess.run(
            command, cwd=self.project.folder, env=environment(), check=True, capture_output=True
        )
        self.assertLessEqual(set(parts), set(files_of(self.restored())))

    def test_a_backup_while_runs_go_on_is_of_one_moment(self):
        done, taken = threading.Event(), [2]

        def run():
            while not done.is_set():
                self.take(self.project, taken[-1] + 1)
                taken.append(taken[-1] + 1)

        backups = []
        with ThreadPoolExecutor() as pool:
            load = pool.submit(run)
            try:
                for number in range(8):
                    wait_until(lambda n=number: load.done() or len(taken) > 2 * n, "more runs")
                    backups.append((str(self.shelf / f"{number}.zip"), taken[-1]))
                    self.project.weir("backup", backups[-1][0])
            finally:
                done.set()
        load.result()
        for backup, at_least in backups:
            copy = self.restored(backup)
            last = int((copy.folder / "t.csv").read_text().split(",")[-1])
            self.assertGreaterEqual(last, at_least)
            self.assertIn(self.runs(copy), [last - 1, last])
            copy.run()
            for table in ["events", "versions"]:
                self.assertEqual(self.batches(copy, table), list(range(1, last + 1)))


class TeamBackups(TeamTest):
    def restore(self):
        project = Project(self.folder)
        project.weir("backup", "all.zip", "--data", "data")
        project.weir("restore", "all.zip", "--data", "copy")
        return self.serve(data="copy")

    def test_an_output_of_several_parts_comes_back(self):
        admin, drop = self.serve(WEIR_PART_ROWS="1"), Project(self.folder / "drop")
        for day in range(3):
            drop.write(f"{day}.csv", "n\n" + "".join(f"{day + 1}{i}\n" for i in range(5)))
        connection = admin.connection("root", "drop", type="folder", path=str(drop.folder))
        nodes = "nodes: [{id: t, template: load_csv, params: {connection: drop, path: '*.csv'}}]"
        flow = admin.flow("root", "f", {"flow.yaml": nodes}, connections=[connection])
        self.assertEqual(admin.run_flow(flow)["status"], "ok")
        self.assertEqual(self.restore().post("results/rows", {}, flow=flow, node="t")["total"], 15)
        self.assertEqual(len(list(self.folder.glob("copy/flows/*/.weir/objects/*"))), 3)

    def test_a_hosted_flows_tables_come_back(self):
        def take(admin, batch):
            drop.write("t.csv", f"id,batch\n1,{batch}\n")
            self.assertEqual(admin.run_flow(flow)["status"], "ok")

        def count(node):
            return admin.post("results/rows", {}, flow=flow, node=node)["total"]

        admin, drop = self.serve(), Project(self.folder / "drop")
        drop.folder.mkdir()
        connection = admin.connection("root", "drop", type="folder", path=str(drop.folder))
        nodes = ACCUMULATING["flow.yaml"].replace(
            "kind: source, path: t.csv",
            "template: load_csv, params: {connection: drop, path: t.csv}",
        )
        files = ACCUMULATING | {"flow.yaml": nodes}
        flow = admin.flow("root", "f", files, connections=[connection])
        take(admin, 1)
        take(admin, 2)
        admin = self.restore()
        self.assertEqual([count("events"), count("versions")], [2, 2])
        self.assertEqual(admin.run_flow(flow)["status"], "ok")
        take(admin, 3)
        self.assertEqual([count("events"), count("versions")], [3, 3])

    def test_the_wrong_kind_of_backup_names_the_right_command(self):
        self.serve()
        here = Project(self.folder)
        here.write("shop/flow.yaml", "nodes: []")
        here.weir("backup", "shop.zip", "-f", "shop")
        here.weir("backup", "team.zip", "--data", "data")
        for command, right in [
            ("restore team.zip -f new", "weir restore team.zip --data DIR"),
            ("restore shop.zip --data new", "weir restore shop.zip -f FOLDER"),
            ("backup new.zip -f data", "weir backup new.zip --data data"),
            ("backup new.zip --data shop", "-f in place of --data"),
        ]:
            done = here.attempt(*command.split())
            self.assertEqual((done.returncode, right in done.stderr), (2, True), done.stderr)
        self.assertEqual(list(self.folder.glob("*new*")), [])
