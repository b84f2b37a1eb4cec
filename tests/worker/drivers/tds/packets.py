"""TDS messages over a socket (MS-TDS 2.2.3), and the TLS that PRELOGIN starts (2.2.6.5)."""

import select
import ssl
import struct

BATCH, RPC, REPLY, ATTENTION, TRANSACTION, LOGIN7, PRELOGIN = 1, 3, 4, 6, 14, 16, 18
PACKET_BYTES = 4096
HEADER = struct.Struct(">BBHHBB")
END_OF_MESSAGE = 1
SPID = 51


class Channel:
    def __init__(self, connection):
        self.socket = connection
        self.tls = None
        self.incoming, self.outgoing = ssl.MemoryBIO(), ssl.MemoryBIO()
        self.unsent = bytearray()

    def receive(self):
        """The type and the payload of the next message."""
        payload = b""
        while True:
            kind, status, length, *_ = HEADER.unpack(self.read(HEADER.size))
            payload += self.read(length - HEADER.size)
            if status & END_OF_MESSAGE:
                return kind, payload

    def has_input(self):
        return self.incoming.pending > 0 or bool(select.select([self.socket], [], [], 0)[0])

    def send(self, data, kind=REPLY):
        """Adds to a message, whose full packets leave at once."""
        self.unsent += data
        room = PACKET_BYTES - HEADER.size
        while len(self.unsent) > room:
            self.write_packet(kind, 0, self.unsent[:room])
            del self.unsent[:room]

    def finish(self, data, kind=REPLY):
        self.send(data, kind)
        self.write_packet(kind, END_OF_MESSAGE, self.unsent)
        self.unsent.clear()

    def start_tls(self, context):
        """The handshake travels inside PRELOGIN packets. After it, packets travel inside TLS."""
        tls = context.wrap_bio(self.incoming, self.outgoing, server_side=True)
        while self.tls is None:
            self.incoming.write(self.receive()[1])
            try:
                tls.do_handshake()
                agreed = tls
            except ssl.SSLWantReadError:
                agreed = None
            if self.outgoing.pending:
                self.finish(self.outgoing.read(), PRELOGIN)
            self.tls = agreed

    def write_packet(self, kind, status, payload):
        packet = HEADER.pack(kind, status, HEADER.size + len(payload), SPID, 0, 0) + payload
        if self.tls:
            self.tls.write(packet)
            packet = self.outgoing.read()
        self.socket.sendall(packet)

    def read(self, count):
        data = b""
        while len(data) < count:
            try:
                part = (self.tls.read if self.tls else self.socket.recv)(count - len(data))
            except ssl.SSLWantReadError:
                if part := self.socket.recv(65536):
                    self.incoming.write(part)
                    continue
            if not part:
                raise ConnectionResetError
            data += part
        return data
