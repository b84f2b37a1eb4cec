"""Finding events in the audit log."""

from tests.support.hosting import TeamTest


class TeamAuditFilter(TeamTest):
    def test_parts_of_names_and_any_case(self):
        admin = self.serve()
        admin.script(admin.folder("Übersicht"), "s", 'SELECT 1 AS "Größe"')

        def found(**query):
            return [event["event"] for event in admin.get("admin/audit", **query)["events"]]

        self.assertEqual(found(text="üBERSICHT"), ["sql_script.create", "folder.create"])
        self.assertEqual(found(text='as "GRÖßE"'), ["sql_script.create"])
        self.assertEqual(found(event="Folder.", user="ADMIN"), ["folder.create"])
        self.assertEqual(found(event="script.") + found(user="dmi"), [])
        self.assertEqual(found(event="script.", user="dmi", partial="true"), ["sql_script.create"])
