"""The driver for MariaDB and MySQL, on a real MariaDB."""

from tests.worker.drivers.conformance import DatabaseTest
from tests.worker.drivers.mysql_server import MariaDbServer
from tests.worker.drivers.mysql_suite import MySqlSuite


class MariaDbTest(MySqlSuite, DatabaseTest):
    type = scheme = "mariadb"
    server_class = MariaDbServer
    json_type = "VARCHAR"
