"""A receiver of webhooks and OpenLineage events, on loopback."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.support.servers import wait_until


class Receiver(ThreadingHTTPServer):
    """Keeps what is posted to it. `statuses` are its next answers; what it `chokes_on` gets 500."""

    def __init__(self):
        self.posts, self.statuses, self.tokens = [], [], set()
        self.chokes_on = lambda _: False
        receiver = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
                status = receiver.statuses.pop(0) if receiver.statuses else 200
                status = 500 if receiver.chokes_on(body) else status
                receiver.tokens.add(self.headers["Authorization"])
                receiver.posts += [body] if status == 200 else []
                self.send_response(status)
                self.end_headers()

            def log_message(self, *_):
                pass

        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/its-secret-path"
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def wait_for(self, count):
        wait_until(lambda: len(self.posts) >= count, f"{count} posts")
        return self.posts
