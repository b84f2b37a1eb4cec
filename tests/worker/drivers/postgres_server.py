"""A real PostgreSQL with the database shop, its owner weir, and TLS."""

import os
import shutil
import signal
import subprocess
from pathlib import Path

from tests.support.servers import PASSWORD, Server, output, require


class PostgresServer(Server):
    user = "postgres" if os.geteuid() == 0 else None  # It refuses to run as root.

    def command(self):
        versions = sorted(Path("/usr/lib/postgresql").glob("*/bin/postgres"))
        self.bin = require(versions[-1] if versions else None, "PostgreSQL").parent
        for path in [self.folder, self.key, self.certificate] if self.user else []:
            shutil.chown(path, self.user)
        data = self.folder / "data"
        options = "-U postgres -E UTF8 --no-locale --no-sync --auth-local=trust --auth-host=md5"
        output([self.bin / "initdb", "-D", data, *options.split()], user=self.user, cwd=self.folder)
        settings = {
            "listen_addresses": "127.0.0.1",
            "port": self.port,
            "unix_socket_directories": self.folder,
            "fsync": "off",
            "timezone": "Asia/Kolkata",
            "ssl": "on",
            "ssl_cert_file": self.certificate,
            "ssl_key_file": self.key,
        }
        return [self.bin / "postgres", "-D", data, *[f"--{k}={v}" for k, v in settings.items()]]

    def __enter__(self):
        super().__enter__()
        password = PASSWORD.replace("'", "''")
        self.sql(f"CREATE ROLE weir LOGIN PASSWORD '{password}'", "postgres", "postgres")
        self.sql("CREATE DATABASE shop OWNER weir", "postgres", "postgres")
        return self

    def client(self, user="weir", database="shop"):
        address = ["-h", self.folder, "-p", str(self.port), "-U", user, "-d", database]
        return [self.bin / "psql", "-XqAt", "-v", "ON_ERROR_STOP=1", *address]

    def sql(self, text, user="weir", database="shop"):
        return output(self.client(user, database), input=text).strip()

    def is_ready(self):
        ask = [self.bin / "pg_isready", "-q", "-h", self.folder, "-p", str(self.port)]
        return subprocess.run(ask, check=False).returncode == 0

    def stop(self):
        self.process.send_signal(signal.SIGQUIT)  # At once, and with all of its processes.
        self.process.wait()
