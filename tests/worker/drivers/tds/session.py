"""One client, from PRELOGIN to its last request (MS-TDS 2.2.6 and 3.3)."""

import contextlib
import io
import json
import sqlite3
import struct
import threading

from tests.support.servers import PASSWORD
from tests.worker.drivers.tds import packets, tokens, tsql
from tests.worker.drivers.tds.database import Database
from tests.worker.drivers.tds.datatypes import COLLATIONS
from tests.worker.drivers.tds.tokens import SqlError

ENCRYPT_OFF, ENCRYPT_ON, ENCRYPT_NOT_SUPPORTED = 0, 1, 2
SP_EXECUTESQL, SP_PREPARE, SP_UNPREPARE = 10, 11, 15
BEGIN, COMMIT = 5, 7
TRANSACTION_ID = b"weir-txn"
# The others have passwords that a connection string must take care with.
LOGINS = {("weir", PASSWORD), ("zoë", "{a}b;}}=é }"), ("bare", " a{b}} "), ("braced", "a;Port=1")}


def prelogin_option(payload, wanted):
    for at in range(0, payload.index(0xFF), 5):
        option, offset = struct.unpack_from(">BH", payload, at)
        if option == wanted:
            return payload[offset]
    return None


def login_field(payload, at):
    offset, characters = struct.unpack_from("<HH", payload, at)
    return payload[offset : offset + 2 * characters]


def unscramble(password):
    return bytes((byte ^ 0xA5) >> 4 | (byte ^ 0xA5) << 4 & 0xF0 for byte in password)


def after_headers(payload):
    return payload[struct.unpack_from("<I", payload)[0] :]


def read_parameters(data):
    """The text of each parameter of an RPC that is NTEXT or NVARCHAR, and None for an INTN."""
    stream = io.BytesIO(data)

    def number(size):
        return int.from_bytes(stream.read(size), "little", signed=True)

    def counted(size):
        return stream.read(max(0, number(size)))

    while name_length := stream.read(1):
        *_, code = stream.read(2 * name_length[0] + 2)
        size = {0x26: 1, 0x63: 4, 0xE7: 2}[code]
        limit = number(size)
        if code == 0x26:
            counted(1)
            yield None
            continue
        stream.read(5)  # The collation.
        if limit == -1 and code == 0xE7:
            is_null = number(8) == -1
            text = b"" if is_null else b"".join(iter(lambda: counted(4), b""))
        else:
            text = counted(size)
        yield text.decode("utf-16-le")


class Session:
    """In `folder`, it appends each statement to a log, and has a file while it reads rows."""

    def __init__(self, connection, folder, tls):
        self.channel, self.folder, self.tls = packets.Channel(connection), folder, tls
        self.database = Database(folder / "data.sqlite", self.channel.has_input)
        self.text_size = 2**31 - 1

    def serve(self):
        handlers = {
            packets.BATCH: self.run_batch,
            packets.RPC: self.call_procedure,
            packets.TRANSACTION: self.manage_transaction,
            packets.ATTENTION: self.acknowledge_attention,
        }
        with contextlib.suppress(OSError), contextlib.closing(self.database.sqlite):
            if not self.log_in():
                return
            while True:
                kind, payload = self.channel.receive()
                handlers[kind](payload)

    def negotiate(self):
        asked = prelogin_option(self.channel.receive()[1], 1)
        agreed = min(asked, ENCRYPT_NOT_SUPPORTED) if self.tls else ENCRYPT_NOT_SUPPORTED
        options = struct.pack(">BHHBHHBHHB", 0, 16, 6, 1, 22, 1, 4, 23, 1, 0xFF)
        self.channel.finish(options + b"\x10\0\x03\xe8\0\0" + bytes([agreed, 0]))
        if agreed != ENCRYPT_NOT_SUPPORTED:
            self.channel.start_tls(self.tls)
        return agreed

    def log_in(self):
        encryption = self.negotiate()
        _, login = self.channel.receive()
        if encryption == ENCRYPT_OFF:  # Then TLS covers only the login.
            self.channel.tls = None
        user, database = (login_field(login, at).decode("utf-16-le") for at in (40, 68))
        password = unscramble(login_field(login, 44)).decode("utf-16-le")
        self.log("login", user, server_name=login_field(login, 52).decode("utf-16-le"))
        if (user, password) not in LOGINS or database != "shop":
            refusal = tokens.error(SqlError(18456, f"Login failed for user '{user}'."))
            self.channel.finish(refusal + tokens.done(tokens.FAILED))
            return False
        self.channel.send(tokens.change(tokens.DATABASE, database, "master"))
        self.channel.send(tokens.change(tokens.COLLATION, COLLATIONS[""][0]))
        self.channel.send(tokens.login_accepted())
        self.channel.send(tokens.change(tokens.PACKET_SIZE, str(packets.PACKET_BYTES)))
        self.channel.finish(tokens.done())
        return True

    def log(self, kind, text, **more):
        entry = {"kind": kind, "text": text, "encrypted": self.channel.tls is not None} | more
        with (self.folder / "requests.jsonl").open("a") as file:
            file.write(json.dumps(entry) + "\n")

    def acknowledge_attention(self, _):
        self.log("attention", "")
        self.channel.finish(tokens.done(tokens.ATTENTION))

    def run_batch(self, payload):
        sql = after_headers(payload).decode("utf-16-le")
        self.log("batch", sql)
        self.channel.finish(tokens.done(*self.run(sql)))

    def call_procedure(self, payload):
        request = after_headers(payload)
        is_numbered, procedure = struct.unpack_from("<hH", request)
        assert is_numbered == -1 and procedure in (SP_EXECUTESQL, SP_PREPARE, SP_UNPREPARE)
        parameters, status = list(read_parameters(request[6:])), 0
        if procedure != SP_UNPREPARE:
            is_described = procedure == SP_PREPARE
            sql = parameters[2 if is_described else 0]
            self.log("prepare" if is_described else "execute", sql)
            status, count = self.run(sql, is_described)
            self.channel.send(tokens.done(status | tokens.MORE, count, tokens.DONEINPROC))
        self.channel.send(tokens.return_status())
        if procedure == SP_PREPARE and not status & tokens.FAILED:
            self.channel.send(tokens.returned_integer(1))
        self.channel.finish(tokens.done(status & tokens.FAILED, token=tokens.DONEPROC))

    def manage_transaction(self, payload):
        request, sqlite = after_headers(payload), self.database.sqlite
        begins = request[0] == BEGIN
        if not begins:
            self.log("transaction", "COMMIT" if request[0] == COMMIT else "ROLLBACK")
            (sqlite.commit if request[0] == COMMIT else sqlite.rollback)()
            ended = tokens.COMMITTED if request[0] == COMMIT else tokens.ROLLED_BACK
            self.channel.send(tokens.change(ended, b"", TRANSACTION_ID))
            begins = request[3 + request[2]] & 1
        if begins:
            sqlite.execute("BEGIN")
            self.channel.send(tokens.change(tokens.BEGAN, TRANSACTION_ID))
        self.channel.finish(tokens.done())

    def run(self, sql, describe_only=False):
        """Sends all but the last DONE of a statement, and returns its status and count."""
        try:
            return self.run_parsed(tsql.parse(sql), describe_only)
        except SqlError as failure:
            self.channel.send(tokens.error(failure))
        except sqlite3.Error as failure:
            if failure.sqlite_errorname == "SQLITE_INTERRUPT":
                return 0, 0
            message = str(failure).replace("no such table:", "Invalid object name")
            if "user-defined function" in message:
                message = "An invalid floating point operation occurred."
            self.channel.send(tokens.error(SqlError(50000, message)))
        return tokens.FAILED, 0

    def run_parsed(self, items, describe_only):
        shape = tsql.words(items)
        if shape[:2] == ["SET", "TEXTSIZE"]:
            self.text_size = int(items[2])
        # No accepted query should give other than one result, so these two names stand for one.
        if shape[0] == "SET" or "NO_RESULT" in shape:
            return 0, 0
        if "TWO_RESULTS" in shape:
            items = ["SELECT", "1"]
            self.channel.send(tokens.done(tokens.MORE | tokens.COUNTED, self.select(items, False)))
        if shape[0] in ("SELECT", "WITH") and "INTO" not in shape:
            return tokens.COUNTED, self.select(items, describe_only)
        return tokens.COUNTED, self.database.change(items)

    def select(self, items, describe_only):
        sql, names, types = self.database.describe(items)
        self.channel.send(tokens.columns(names, types))
        if describe_only:
            return 0
        marker, count = self.folder / f"running-{threading.get_ident()}", 0
        marker.touch()
        try:
            for values in self.database.sqlite.execute(sql):
                self.channel.send(tokens.row(types, [self.cut(value) for value in values]))
                count += 1
        finally:
            marker.unlink()
        return count

    def cut(self, value):
        """Roughly as TEXTSIZE does, without a word."""
        return value[: self.text_size] if isinstance(value, str | bytes) else value
