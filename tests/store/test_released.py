"""What a released Weir stored opens whole. The archives in released/ are its own work."""

import json
import subprocess
import tarfile

from tests.support.hosting import TeamTest
from tests.support.mounts import own_disk, remount
from tests.support.project import ROOT, Project, run_sqlite
from tests.support.serving import ServerTest

ARCHIVE = ROOT / "tests/store/released/de0601d.tar.gz"


def unpack(folder, name):
    with tarfile.open(ARCHIVE) as archive:
        archive.extractall(folder)
    return Project(folder / name)


class ReleasedProject(ServerTest):
    def test_a_project_keeps_its_results_history_and_published_file(self):
        project = unpack(self.project.folder, "project")
        self.assertEqual(project.rows("SELECT max(total) FROM monthly"), ["9007199254740993.00"])
        self.assertEqual(len(json.loads(project.weir("log", "--json"))["runs"]), 3)
        reason = json.loads(project.weir("status", "--json"))["nodes"][0]["reason"]
        # The time zone is the same, which shows only if the recipe's old keys are understood.
        self.assertTrue(reason.endswith(", the engine changed"), reason)
        project.run()
        owner = project.rows("SELECT format, flow FROM _weir.publication", "--db=warehouse.duckdb")
        self.assertEqual(owner, ["1,flow.yaml"])

    def test_a_project_on_a_disk_that_is_read_only_can_be_read(self):
        with own_disk(self.project.folder, "50m"):
            project = unpack(self.project.folder, "project")
            remount(self.project.folder, "ro")
            self.assertEqual(project.rows("SELECT count(*) FROM monthly"), ["3"])

    def test_an_extract_keeps_its_generations(self):
        project = unpack(self.project.folder, "extract")
        run_sqlite(project.folder / "source.db", "INSERT INTO t VALUES (4, 4)")
        project.weir("refresh")
        subprocess.run(["rm", "-r", project.folder / ".weir"], check=True)
        generations = json.loads(project.weir("rollback", "--list", "--json"))["generations"]
        self.assertEqual([generation["rows"] for generation in generations], [4, 3, 2])

    def test_worktrees_deleted_code_and_table_names_leave_the_cache(self):
        def git(*arguments, folder=self.project.folder):
            identity = ["-c", "user.name=t", "-c", "user.email=t@example.com"]
            command = ["git", "-C", folder, *identity, *arguments]
            return subprocess.run(command, check=True, capture_output=True, text=True).stdout

        self.project.write("nodes/a.sql", "SELECT 1 AS n")
        self.project.write_flow([{"id": "a"}])
        git("init")
        git("add", ".")
        git("commit", "-m", "First")
        git("worktree", "add", "-b", "idea", ".weir/worktrees/idea-123456")
        files = {
            "worktrees/idea-123456/nodes/a.sql": "SELECT 2 AS n",
            "trash/1/nodes/gone.sql": "SELECT 3",
            "table-prefix": "weir_12345678_\n",
        }
        for name, text in files.items():
            self.project.write(f".weir/{name}", text)
        self.project.weir("status")
        subprocess.run(["rm", "-r", self.project.folder / ".weir"], check=True)

        self.assertEqual({name: self.text(f"weir-data/{name}") for name in files}, files)
        self.assertEqual(git("status", "--short"), "")
        code = self.serve({}).get("files", path="nodes/a.sql", branch="idea")
        self.assertEqual(code["text"], "SELECT 2 AS n")


class ReleasedTeam(TeamTest):
    def check(self, data):
        admin = self.serve(data=data)
        self.assertEqual(len(admin.rows("FROM doubled")), len(admin.rows("FROM orders")))
        self.check_sources()
        [shop] = admin.get("workspace/connections")["connections"]
        self.assertEqual((shop["settings"]["tls"], shop["is_unverified"]), ("prefer", True))
        for settings, is_unverified in [({}, False), ({"tls": "require"}, True)]:
            url = "postgres://db.example.com/shop"
            made = admin.connection(
                "root", f"c{len(settings)}", type="postgres", url=url, **settings
            )
            self.assertEqual(
                admin.get("workspace/connection", id=made)["is_unverified"], is_unverified
            )
        self.server.stop()
        connections = self.serve(data=data).get("workspace/connections")["connections"]
        chosen = {it["item"]["name"]: it["settings"].get("tls") for it in connections}
        self.assertEqual(chosen, {"shop": "prefer", "c0": None, "c1": "require"})

    def check_sources(self):
        """A flow's results are still shown, but only to who may read what it loads."""
        admin, reader = self.admin, self.server.sign_in("reader")
        [flow] = admin.get("workspace/search", text="", kind="flow")["items"]
        where = {"flow": flow["id"], "node": "doubled"}
        rows = reader.post("results/rows", {}, **where)
        self.assertEqual(rows["total"], len(admin.rows("FROM doubled")))
        self.assertNotEqual(reader.get("node/log", **where)["run"]["nodes"][0]["sql"], "")
        [orders] = admin.get("workspace/search", text="orders", kind="datasource")["items"]
        admin.call("PATCH", "workspace/item", {"folder": admin.folder("Hidden")}, id=orders["id"])
        self.refused(403, "withheld", reader.post, "results/rows", {}, **where)

    def test_a_data_folders_connections_keep_their_tls(self):
        unpack(self.folder, "team")
        self.check("team")

    def test_a_datasource_stops_naming_a_script_of_another_folder(self):
        for name, description in [("Sales", "Written by the SQL script 'total'."), ("Private", "")]:
            unpack(self.folder / name, "team")
            move = f"UPDATE items SET folder = (SELECT id FROM items WHERE name = '{name}')"
            run_sqlite(self.folder / name / "team/weir.db", move + " WHERE kind = 'script'")
            found = self.serve(data=f"{name}/team").get("workspace/search", text="totals")
            self.assertEqual(found["items"][0]["description"], description)

    def test_a_backups_connections_keep_their_tls(self):
        unpack(self.folder, ".").weir("restore", "team-backup.zip", "--data", "restored")
        self.check("restored")
