"""The driver for MariaDB and MySQL, on a real MySQL."""

from tests.worker.drivers.conformance import DatabaseTest
from tests.worker.drivers.mysql_server import MySqlServer
from tests.worker.drivers.mysql_suite import MySqlSuite


class MySqlTest(MySqlSuite, DatabaseTest):
    type = scheme = "mysql"
    server_class = MySqlServer
    json_type = "JSON"
