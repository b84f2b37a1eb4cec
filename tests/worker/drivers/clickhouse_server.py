"""A real ClickHouse with the database shop and several logins."""

import ssl
import urllib.error
import urllib.request

from tests.support.servers import CACHE, PASSWORD, Server, free_port, require
from tests.worker.drivers.relay import relay

VERSION = "26.7.3"

# The profile lax cuts a result short without an error.
CONFIG = """<clickhouse>
  <users_config>config.xml</users_config>
  <profiles>
    <default/>
    <reader><readonly>1</readonly></reader>
    <lax>
      <max_rows_to_read>100000</max_rows_to_read>
      <read_overflow_mode>break</read_overflow_mode>
      <limit>2</limit>
    </lax>
  </profiles>
  <users>
    <default><password/><profile>default</profile><networks><ip>127.0.0.1</ip></networks></default>
    <weir><password>{password}</password><profile>default</profile></weir>
    <reader><password>{password}</password><profile>reader</profile></reader>
    <lax><password>{password}</password><profile>lax</profile></lax>
  </users>
  {cluster}
</clickhouse>
"""

SHARD = "<shard><replica><host>127.0.0.1</host><port>{}</port></replica></shard>"

# It serves for as long as its own query lasts.
SERVE = (
    "CREATE DATABASE shop; SYSTEM START LISTEN TCP; SYSTEM START LISTEN HTTP; "
    "SELECT sleepEachRow(1) FROM numbers(7200) SETTINGS max_block_size = 1 FORMAT Null"
)


class ClickHouseServer(Server):
    def __init__(self, native_ports=(), shard=0):
        """With several ports it is one shard of the cluster `shards`."""
        self.native_ports, self.shard = native_ports or [free_port()], shard

    def command(self):
        program = require(CACHE / f"clickhouse-{VERSION}" / "clickhouse", "ClickHouse")
        config = self.folder / "config.xml"
        shards = "".join(map(SHARD.format, self.native_ports))
        cluster = f"<remote_servers><shards>{shards}</shards></remote_servers>"
        config.write_text(CONFIG.format(password=PASSWORD, cluster=cluster))
        options = {
            "config-file": config,
            "path": self.folder / "data",
            "listen_host": "127.0.0.1",
            "http_port": self.port,
            "tcp_port": self.native_ports[self.shard],
            "query": SERVE,
        }
        arguments = [f"--{name}={value}" for name, value in options.items()]
        return ["env", "TZ=America/New_York", program, *arguments]  # A zone with daylight saving.

    def sql(self, text):
        url = f"http://127.0.0.1:{self.port}/?database=shop"
        try:
            with urllib.request.urlopen(url, text.encode(), timeout=60) as reply:
                return reply.read().decode().strip()
        except urllib.error.HTTPError as error:
            raise AssertionError(error.read().decode()) from None

    def is_ready(self):
        try:
            return self.sql("SELECT 1") == "1"
        except OSError:
            return False

    def secure_port(self):
        """A relay that adds TLS, for which this build of ClickHouse has no listener."""
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(self.certificate, self.key)
        return relay(self.port, tls=context)
