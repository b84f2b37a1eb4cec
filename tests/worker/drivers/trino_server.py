"""A real Trino with the Iceberg schema lake.shop and the login weir.

Trino takes passwords only over TLS, so `port` has TLS. `plain_port` trusts any user's name.
"""

import hashlib
import json
import urllib.request

from tests.support.servers import CACHE, PASSWORD, Server, free_port, require

VERSION = "434"
PLUGINS = ("hive", "iceberg", "memory", "password-authenticators", "tpch")
# The quick compiler alone would get a code cache of 48 MB, and queries fail once Trino fills it.
# The large young generation and the unverified classes save processor time.
JAVA_OPTIONS = (
    "-Xms1500M -Xmx1500M -Xmn600M -XX:+UseTransparentHugePages -XX:-UsePerfData "
    "-XX:+UnlockDiagnosticVMOptions -XX:-BytecodeVerificationRemote "
    "-XX:+UseSerialGC -XX:TieredStopAtLevel=1 -XX:ReservedCodeCacheSize=256M "
    "-Djdk.attach.allowAttachSelf=true "
    "-Duser.timezone=America/New_York -Dconfig=etc/config.properties -Dnode.environment=test "
    "-Dnode.bind-ip=127.0.0.1 -Dnode.internal-address=127.0.0.1"
)


class TrinoServer(Server):
    def command(self):
        prefix = CACHE / f"trino-server-{VERSION}"
        home = require(prefix / "opt" / "trino-server", "Trino")
        self.plain_port = free_port()
        for folder in ["etc/catalog", "plugin"]:
            (self.folder / folder).mkdir(parents=True)
        for plugin in PLUGINS:
            (self.folder / "plugin" / plugin).symlink_to(home / "plugin" / plugin)
        (self.folder / "keys.pem").write_text(self.key.read_text() + self.certificate.read_text())
        digest = hashlib.pbkdf2_hmac("sha1", PASSWORD.encode(), b"salt", 1000)
        (self.folder / "passwords").write_text(f"weir:1000:{b'salt'.hex()}:{digest.hex()}\n")
        for name, settings in self.settings().items():
            lines = [f"{key}={value}\n" for key, value in settings.items()]
            (self.folder / "etc" / f"{name}.properties").write_text("".join(lines))
        java = [prefix / "lib" / "jvm" / "bin" / "java", *JAVA_OPTIONS.split()]
        return [*java, "-cp", home / "lib" / "*", "io.trino.server.TrinoServer"]

    def settings(self):
        return {
            "config": {
                "discovery.uri": f"http://127.0.0.1:{self.plain_port}",
                "http-server.http.port": self.plain_port,
                "http-server.https.enabled": "true",
                "http-server.https.port": self.port,
                "http-server.https.keystore.path": "keys.pem",
                "http-server.authentication.type": "PASSWORD",
                "http-server.authentication.allow-insecure-over-http": "true",
                "http-server.log.enabled": "false",
                "internal-communication.shared-secret": "test",
            },
            "password-authenticator": {
                "password-authenticator.name": "file",
                "file.password-file": "passwords",
            },
            "catalog/lake": {
                "connector.name": "iceberg",
                "iceberg.catalog.type": "TESTING_FILE_METASTORE",
                "hive.metastore.catalog.dir": (self.folder / "lake").as_uri(),
            },
            "catalog/hive": {
                "connector.name": "hive",
                "hive.metastore": "file",
                "hive.metastore.catalog.dir": (self.folder / "hive").as_uri(),
                "hive.security": "allow-all",
            },
        } | {f"catalog/{name}": {"connector.name": name} for name in ["memory", "tpch"]}

    def __enter__(self):
        super().__enter__()
        self.sql("CREATE SCHEMA lake.shop")
        return self

    def sql(self, text):
        headers = {"X-Trino-User": "admin", "X-Trino-Catalog": "lake", "X-Trino-Schema": "shop"}
        url, body, rows = f"http://127.0.0.1:{self.plain_port}/v1/statement", text.encode(), []
        while url:
            request = urllib.request.Request(url, body, headers)
            with urllib.request.urlopen(request, timeout=60) as reply:
                page = json.load(reply)
            assert "error" not in page, page["error"]["message"]
            url, body = page.get("nextUri"), None
            rows += page.get("data", [])
        return rows

    def is_ready(self):
        if "SERVER STARTED" not in (self.folder / "server.log").read_text():
            return False
        try:
            return self.sql("SELECT count(*) FROM tpch.tiny.region") == [[5]]
        except (OSError, AssertionError):
            return False


class TrinoWorker(TrinoServer):
    """A second process, which shares the coordinator's catalogs."""

    def __init__(self, coordinator):
        self.coordinator = coordinator

    def settings(self):
        theirs = self.coordinator.settings()
        shared = [
            "discovery.uri",
            "http-server.log.enabled",
            "internal-communication.shared-secret",
        ]
        config = {key: theirs["config"][key] for key in shared}
        config |= {"coordinator": "false", "http-server.http.port": self.plain_port}
        return {name: it for name, it in theirs.items() if "/" in name} | {"config": config}

    def __enter__(self):
        return Server.__enter__(self)

    def is_ready(self):
        active = "SELECT count(*) FROM system.runtime.nodes WHERE state = 'active'"
        is_started = "SERVER STARTED" in (self.folder / "server.log").read_text()
        return is_started and self.coordinator.sql(active) == [[2]]
