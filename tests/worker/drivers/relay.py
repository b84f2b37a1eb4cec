"""A port on loopback that passes connections on to another."""

import contextlib
import math
import select
import socket
import threading


@contextlib.contextmanager
def relay(port, tls=None, cut_after_bytes=math.inf, on_request=None):
    """Yields the port. With a `tls` context, clients speak TLS to it. Every connection is cut once
    the server has sent `cut_after_bytes` over all of them.

    `on_request` sees what clients send. It may answer "drop", which cuts the connection instead of
    passing that on, or "lose reply", which cuts it when the server answers."""
    left = cut_after_bytes

    def pass_on(plain):
        nonlocal left
        with (
            contextlib.suppress(OSError),
            tls.wrap_socket(plain, server_side=True) if tls else plain as client,
            socket.create_connection(("127.0.0.1", port)) as server,
        ):
            fate = None
            while left > 0:
                side = select.select([client, server], [], [])[0][0]
                if not (data := side.recv(16384)):  # A whole TLS record.
                    return
                if side is client and on_request:
                    fate = on_request(data)
                if fate == "drop" or (fate == "lose reply" and side is server):
                    return
                left -= len(data) if side is server else 0
                (client if side is server else server).sendall(data)

    def accept():
        with contextlib.suppress(OSError):
            while True:
                threading.Thread(target=pass_on, args=listener.accept()[:1], daemon=True).start()

    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=accept, daemon=True).start()
        yield listener.getsockname()[1]
        listener.shutdown(socket.SHUT_RDWR)
