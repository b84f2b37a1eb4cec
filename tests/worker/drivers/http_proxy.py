"""An HTTP proxy on loopback, through which a test changes what a server seems to answer."""

import contextlib
import http.client
import http.server
import threading
from dataclasses import dataclass, field


@dataclass
class Reply:
    status: int
    body: bytes = b""
    headers: dict = field(default_factory=dict)


@contextlib.contextmanager
def http_proxy(port, handle):
    """Yields the port. `handle(method, path, body, forward)` returns a Reply, and may get the
    server's from `forward()`, or from `forward(another_body)`."""

    class Handler(http.server.BaseHTTPRequestHandler):
        def answer(self):
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))

            def forward(sent=body):
                headers = dict(self.headers) | {"Content-Length": str(len(sent))}
                with contextlib.closing(http.client.HTTPConnection("127.0.0.1", port)) as server:
                    server.request(self.command, self.path, sent, headers)
                    got = server.getresponse()
                    kept = {name: it for name, it in got.getheaders() if name.startswith("X-")}
                    return Reply(got.status, got.read(), kept)

            reply = handle(self.command, self.path, body, forward)
            self.send_response(reply.status)
            for name, value in (reply.headers | {"Content-Length": len(reply.body)}).items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(reply.body)

        do_GET = do_POST = do_DELETE = answer

        def log_message(self, *_):
            pass

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as proxy:
        threading.Thread(target=proxy.serve_forever, daemon=True).start()
        try:
            yield proxy.server_port
        finally:
            proxy.shutdown()
