"""A real MariaDB and a real MySQL, each with the database shop, its owner weir, and TLS."""

import os
import shutil
import subprocess

from tests.support.servers import CACHE, PASSWORD, Server, output, require

AS_ROOT = ["--user=root"] if os.geteuid() == 0 else []


class MariaDbServer(Server):
    def initialize(self, options):
        """Makes the data folder, and returns the program with any options of its own."""
        program = require(shutil.which("mariadbd", path="/usr/sbin:/usr/bin"), "MariaDB")
        normal_root = "--auth-root-authentication-method=normal"
        output(["mariadb-install-db", *options, normal_root, "--skip-test-db"])
        return [program, *options]

    def command(self):
        options = ["--no-defaults", f"--datadir={self.folder / 'data'}", *AS_ROOT]
        settings = {
            "bind-address": "127.0.0.1",
            "port": self.port,
            "socket": self.folder / "socket",
            "default-time-zone": "+05:30",
            "innodb-flush-log-at-trx-commit": 0,
            "ssl-cert": self.certificate,
            "ssl-key": self.key,
        }
        return self.initialize(options) + [f"--{k}={v}" for k, v in settings.items()]

    def __enter__(self):
        super().__enter__()
        password = PASSWORD.replace("'", "''")
        self.sql(
            f"CREATE DATABASE shop; CREATE USER weir IDENTIFIED BY '{password}';"
            "GRANT ALL ON *.* TO weir",
            "mysql",
        )
        return self

    def client(self, database="shop"):
        options = "--no-defaults --user=root --default-character-set=utf8mb4 --skip-column-names"
        return [
            "mariadb",
            *options.split(),
            "--unbuffered",
            f"--socket={self.folder / 'socket'}",
            database,
        ]

    def sql(self, text, database="shop"):
        return output(self.client(database), input=text).strip()

    def is_ready(self):
        ask = [*self.client("mysql"), "--execute=SELECT 1"]
        return subprocess.run(ask, capture_output=True, check=False).returncode == 0


class MySqlServer(MariaDbServer):
    def initialize(self, options):
        program = require(max(CACHE.glob("mysql-server-*/bin/mysqld"), default=None), "MySQL")
        output([program, *options, "--initialize-insecure"])
        return [program, *options, "--mysqlx=OFF", "--skip-log-bin"]
