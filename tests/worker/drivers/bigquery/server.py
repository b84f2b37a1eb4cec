"""Starts and steers the stand-in for BigQuery, which runs in a Python with SQLGlot and DuckDB."""

import contextlib
import http.client
import json
import re

from tests.support.project import ROOT
from tests.support.servers import CACHE, Server, output, require

PROJECT = "acme-12"
EMAIL = "weir@acme-12.example"


class BigQueryServer(Server):
    def command(self):
        python = require(CACHE / "sqlglot-28.10.1/bin/python", "Python with SQLGlot and DuckDB")
        modulus = output(["openssl", "rsa", "-in", self.key, "-noout", "-modulus"])
        settings = {"project": PROJECT, "email": EMAIL, "modulus": modulus.split("=")[1]}
        settings |= {"certificate": str(self.certificate), "key": str(self.key)}
        module = [python, "-B", "-m", "tests.worker.drivers.bigquery.service"]
        return ["env", f"PYTHONPATH={ROOT}", *module, json.dumps(settings)]

    def is_ready(self):
        ports = re.search(r"^(\d+) (\d+)\n", (self.folder / "server.log").read_text(), re.MULTILINE)
        if ports:
            self.port, self.secure_port = map(int, ports.groups())
        return ports

    def control(self, name, *arguments):
        """Calls a method of service.Controls."""
        with contextlib.closing(http.client.HTTPConnection("127.0.0.1", self.port)) as connection:
            connection.request("POST", f"/control/{name}", json.dumps(arguments))
            reply = json.load(connection.getresponse())
        assert "result" in reply, reply
        return reply["result"]

    def tables(self, dataset):
        return self.control("state")["datasets"][dataset]

    def is_busy(self):
        return not all(job["ends"] for job in self.control("state")["jobs"])

    def connection(self, dataset="shop", origin=None, **key):
        """The keys of a connection. `key` changes members of the service account's key."""
        origin = origin or f"http://127.0.0.1:{self.port}"
        credentials = {
            "type": "service_account",
            "private_key_id": "1",
            "private_key": self.key.read_text(),
            "client_email": EMAIL,
            "token_uri": f"{origin}/token",
        }
        return {
            "url": f"bigquery://{PROJECT}/{dataset}",
            "endpoint": origin,
            "credentials": json.dumps(credentials | key),
        }
