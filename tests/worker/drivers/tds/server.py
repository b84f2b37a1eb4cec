"""A stand-in for SQL Server, written from the MS-TDS specification.

Run as: python3 -m tests.worker.drivers.tds.server FOLDER PORT [CERTIFICATE KEY]
"""

import json
import socket
import socketserver
import ssl
import sys
from pathlib import Path

from tests.support.project import ROOT
from tests.support.servers import Server
from tests.worker.drivers.tds import database
from tests.worker.drivers.tds.session import Session


class TdsServer(Server):
    """It has the login weir and the database shop."""

    def tls_files(self):
        return [self.certificate, self.key]

    def command(self):
        database.create(self.folder / "data.sqlite")
        python = ["env", f"PYTHONPATH={ROOT}", sys.executable, "-B"]
        return [*python, "-m", __name__, self.folder, str(self.port), *self.tls_files()]

    def is_ready(self):
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0

    def stop(self):
        super().stop()
        print((self.folder / "server.log").read_text(), end="", file=sys.stderr)

    def is_busy(self):
        return any(self.folder.glob("running-*"))

    def take_requests(self):
        """Those since the last call, each with its kind, its text, and whether it was encrypted."""
        log = self.folder / "requests.jsonl"
        log.touch()
        lines = log.read_text().splitlines()
        log.unlink()
        return [json.loads(line) for line in lines]


def serve(folder, port, *tls_files):
    tls = None
    if tls_files:
        tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        tls.maximum_version = ssl.TLSVersion.TLSv1_2  # 1.3 takes TDS 8.
        tls.load_cert_chain(*tls_files)

    def handle(connection, *_):
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        Session(connection, Path(folder), tls).serve()

    socketserver.ThreadingTCPServer.allow_reuse_address = True
    socketserver.ThreadingTCPServer(("127.0.0.1", int(port)), handle).serve_forever()


if __name__ == "__main__":
    serve(*sys.argv[1:])
