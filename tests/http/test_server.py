"""Who may use `weir serve`, and what it does with files, branches and connections."""

import subprocess

from tests.support.project import run_sqlite
from tests.support.serving import ServerTest

FLOW = {"flow.yaml": "nodes: [{id: a}]\n", "nodes/a.sql": "SELECT 1 AS n"}


class Admission(ServerTest):
    def test_every_route_but_three_needs_the_token(self):
        server = self.serve(FLOW)
        _, api = server.attempt("GET", "/api/openapi.json", headers={})
        public = []
        for path, methods in [*api["paths"].items(), ("/api/unknown", ["get"])]:
            for method in methods:
                for headers in [{}, {"Authorization": "Bearer " + "0" * len(server.token)}]:
                    status, _ = server.attempt(method.upper(), path, headers=headers)
                    public += [path] if status != 401 else []
        self.assertEqual(
            public,
            [
                path
                for path in ["/healthz", "/api/openapi.json", "/api/auth/login"]
                for _ in range(2)
            ],
        )

    def test_the_link_sets_a_cookie_that_other_sites_cannot_use(self):
        server = self.serve(FLOW)
        with server.open("GET", "/?token=wrong", headers={}) as response:
            self.assertIsNone(response.getheader("Set-Cookie"))
        with server.open("GET", f"/?{server.link.query}", headers={}) as response:
            self.assertEqual((response.status, response.getheader("Location")), (303, "/"))
            self.assertRegex(response.getheader("Set-Cookie"), "HttpOnly; SameSite=Strict")
            cookie = {"Cookie": "other=1; " + response.getheader("Set-Cookie").split(";")[0]}
        for headers, status in [
            ({}, 200),
            ({"Origin": f"http://{server.link.netloc}"}, 200),
            ({"Host": "localhost:9000", "Origin": "http://localhost:9000"}, 200),
            ({"Origin": "http://127.0.0.1:1"}, 403),
            ({"Origin": "null"}, 403),
            ({"Sec-Fetch-Site": "same-site"}, 403),
            ({"Host": f"localhost.example.invalid:{server.link.port}"}, 403),
        ]:
            self.assertEqual(server.attempt("GET", "/api/flow", None, cookie | headers)[0], status)

    def test_bad_requests_are_refused_with_their_cause(self):
        server = self.serve(FLOW)
        for path, body, status, cause in [
            ("/api/preview?node=a", b"{", 400, "parse error"),
            ("/api/preview?node=a", b"[" * 100_000, 400, "nested"),
            ("/api/preview?node=a", dict.fromkeys(range(200_000)), 400, "10,000 members"),
            ("/api/preview?node=a", [{}] * 2_000_000, 400, "not a JSON object"),
            ("/api/preview?node=a", {"rows": -1}, 400, "whole number"),
            ("/api/preview?node=a", {"text": 1}, 400, "string"),
            ("/api/preview", {}, 400, "'node'"),
            ("/api/preview?node=b", {}, 404, "'b'"),
            ("/api/preview?node=a&env=../x", {}, 400, "environment"),
            ("/api/flow/edits", {"edits": [{"op": "remove_node", "node": "a"}]}, 400, "version"),
        ]:
            got, error = server.attempt("POST", path, body)
            self.assertEqual(got, status, error)
            self.assertIn(cause, error["message"])
        huge = {"Authorization": f"Bearer {server.token}", "Content-Length": str(10**12)}
        for method, path in [("POST", "/api/run"), ("PUT", "/api/data?name=a.csv")]:
            self.assertEqual(server.attempt(method, path, b"", huge)[0], 413)

    def test_a_port_is_not_shared(self):
        server = self.serve(FLOW)
        done = self.project.attempt("serve", "--port", str(server.link.port))
        self.assertEqual(done.returncode, 2)
        self.assertIn("cannot listen on port", done.stderr)


class ServedFiles(ServerTest):
    def test_only_the_files_of_the_flow_are_reachable(self):
        outside = self.new_project()
        outside.write("secret.sql", "hunter2")
        server = self.serve(FLOW | {"connections.yaml": "hunter2: 1", ".git/x.sql": "hunter2"})
        (self.project.folder / "link").symlink_to(outside.folder)
        around = f"../{outside.folder.name}/secret.sql"
        for path in [
            around,
            f"{outside.folder}/secret.sql",
            "link/secret.sql",
            "connections.yaml",
            ".git/x.sql",
        ]:
            self.assertEqual(server.attempt("GET", f"/api/files?path={path}")[0], 400, path)
            files = [{"path": path.replace("secret", "new"), "text": "", "version": ""}]
            self.assertEqual(server.attempt("PUT", "/api/files", {"files": files})[0], 400, path)
        page = server.attempt("GET", f"/assets/{'../' * 20}{outside.folder}/secret.sql")
        self.assertEqual(page[0], 404)

    def test_a_save_over_an_unseen_change_is_refused(self):
        server = self.serve(FLOW)
        code, version = server.get("files", path="nodes/a.sql"), server.get("flow")["version"]
        self.project.write("nodes/a.sql", "SELECT 2 AS n")
        self.project.write("flow.yaml", "nodes: [{id: a}] # mine\n")
        new = {"path": "nodes/b.sql", "text": "SELECT 4", "version": ""}
        save = {"files": [new, code | {"text": "SELECT 3"}]}
        self.assertEqual(server.attempt("PUT", "/api/files", save)[0], 409)
        edit = {"version": version, "edits": [{"op": "add_node"}]}
        self.assertEqual(server.attempt("POST", "/api/flow/edits", edit)[0], 409)
        self.assertEqual(
            [p.read_text() for p in self.project.folder.glob("nodes/*")], ["SELECT 2 AS n"]
        )
        self.assertEqual(self.text("flow.yaml"), "nodes: [{id: a}] # mine\n")

    def test_an_upload_replaces_nothing_unasked(self):
        server = self.serve({})
        self.assertEqual(self.text("flow.yaml"), "nodes: []\n")
        self.assertEqual(
            server.call("PUT", "data", b"1", name="é [1].csv"), {"path": "data/é [1].csv"}
        )
        for name, status in [("é [1].csv", 409), ("../a.csv", 400), (".a", 400)]:
            self.assertEqual(server.attempt("PUT", "/api/data", b"2", name=name)[0], status)
        self.assertEqual(self.text("data/é [1].csv"), "1")
        server.call("PUT", "data", b"2", name="é [1].csv", replace="true")
        self.assertEqual(self.text("data/é [1].csv"), "2")
        self.assertEqual(server.get("data")["names"], ["data/é [1].csv"])

    def test_outside_changes_are_events(self):
        source = "nodes: [{id: a}, {id: b, kind: source, path: b.csv}]"
        server = self.serve(FLOW | {"flow.yaml": source, "b.csv": "n\n1\n"})
        with server.open("GET", "/api/events") as events:
            for change in [
                lambda: None,
                lambda: self.project.write("nodes/a.sql", "SELECT 2 AS n"),
                lambda: self.project.write("b.csv", "n\n2\n"),
                lambda: self.project.write("templates/mine.sql", "SELECT 1"),
                self.project.run,
            ]:
                change()
                while events.readline() != b"event: changed\n":
                    pass
        self.assertEqual(server.states(), {"a": "valid", "b": "valid"})

    def test_each_branch_has_its_own_files_and_results(self):
        def git(*arguments):
            identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
            subprocess.run(
                ["git", *identity, *arguments],
                cwd=self.project.folder,
                check=True,
                capture_output=True,
            )

        server = self.serve({f"etl/{name}": text for name, text in FLOW.items()}, "etl")
        git("init", "--initial-branch=main")
        self.assertIn(
            "not committed", server.attempt("POST", "/api/branches", {"name": "x"})[1]["message"]
        )
        git("add", ".")
        git("commit", "--message=Start")
        self.assertEqual(
            server.post("branches", {"name": "try/it"})["branches"], ["main", "try/it"]
        )
        self.assertEqual(server.attempt("POST", "/api/branches", {"name": "--force"})[0], 400)
        self.assertEqual(server.attempt("GET", "/api/flow", branch="nope")[0], 404)
        server.edit({"op": "rename_node", "node": "a", "name": "b"}, branch="try/it")
        server.run(branch="try/it")
        self.assertEqual(server.states(branch="try/it"), {"b": "valid"})
        self.assertEqual(server.states(branch="main"), {"a": "new"})
        git("switch", "--create", "next")
        self.project.write("etl/flow.yaml", "nodes: []")
        self.assertEqual((server.states(branch="main"), server.states()), ({"a": "new"}, {}))

    def test_connections_are_edited_without_showing_a_secret(self):
        written = (
            "pg: # ours\n  type: postgres\n  url: postgres://me:hunter2@127.0.0.1:1/a?password=hunter2\n"
            "  pasword: hunter2\n  environments: {prod: {password: '${PG}'}}\n"
        )
        server = self.serve(FLOW | {"connections.yaml": written})
        listed = server.get("connections")
        self.assertNotIn("hunter2", str(listed))
        settings = listed["connections"][0]["settings"]
        self.assertEqual(settings["environments"], {"prod": {"password": "${PG}"}})
        masked = {"version": listed["version"], "name": "pg", "settings": {"url": settings["url"]}}
        self.assertEqual(server.attempt("PATCH", "/api/connections", masked)[0], 400)
        added = masked | {"name": "app", "settings": {"type": "sqlite", "path": "app.db"}}
        server.call("PATCH", "connections", added)
        self.assertEqual(server.attempt("PATCH", "/api/connections", added)[0], 409)
        self.assertEqual(
            self.text("connections.yaml"), written + "app:\n  type: sqlite\n  path: app.db\n"
        )
        self.assertEqual(server.attempt("POST", "/api/connections/test", connection="app")[0], 422)
        run_sqlite(self.project.folder / "app.db", "CREATE TABLE t (n)")
        server.call("POST", "connections/test", connection="app")
        self.assertEqual(
            server.get("connections/catalog", connection="app", schema="")["names"], ["t"]
        )
