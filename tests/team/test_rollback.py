"""Rolling a hosted extract back."""

from tests.support.hosting import TeamTest
from tests.support.project import run_sqlite
from tests.support.servers import wait_until

FILES = {
    "extract.toml": '[[queries]]\nsource = "shop"\nfile = "items.sql"\ntable = "items"\n',
    "items.sql": "SELECT id FROM items",
}


class TeamRollback(TeamTest):
    def test_a_rollback_needs_no_source_and_the_datasources_follow(self):
        admin, file = self.serve(), self.folder / "files/shop.db"
        work = admin.folder("Work")
        run_sqlite(file, "CREATE TABLE items (id INTEGER); INSERT INTO items VALUES (1)")
        shop = admin.connection(work, "shop", type="sqlite", path=str(file))
        extract = admin.flow(work, "e", FILES, "extract", [shop])
        self.assertEqual(admin.get("workspace/extract/generations", id=extract), {"kept": []})
        admin.write(extract)
        admin.datasource(work, "items", kind="extract", item=extract, table="items")
        run_sqlite(file, "UPDATE items SET id = 2")
        admin.write(extract)
        file.unlink()
        ada = self.user("ada", work, "run")
        listed = ada.get("workspace/extract/generations", id=extract)
        newest, earlier = listed["published"]["generation"], listed["kept"][0]["generation"]

        def roll_back(to):
            ada.post("workspace/extract/rollback", id=extract, to=to)
            wait_until(
                lambda: ada.get("run", flow=extract)["status"] not in ("waiting", "running"),
                "the rollback to end",
            )
            return ada.get("run", flow=extract)["status"], ada.rows("FROM items")

        self.refused(400, "kept", roll_back, newest)
        self.assertEqual(roll_back(earlier), ("ok", [["1"]]))
        [event] = self.events("extract.rollback")
        self.assertEqual((event["user"], event["details"]["generation"]), ("ada", str(earlier)))
        self.assertEqual(roll_back(newest), ("ok", [["2"]]))
