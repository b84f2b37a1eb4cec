"""The stand-in's process: BigQuery and its token endpoint over HTTP and HTTPS, on loopback.

Its argument is a JSON object of settings. A test calls the methods of Controls, at /control/NAME.
"""

import json
import re
import ssl
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

from tests.worker.drivers.bigquery.api import Api, Request
from tests.worker.drivers.bigquery.errors import Refusal
from tests.worker.drivers.bigquery.login import Login


class Controls:
    def __init__(self, settings):
        self.settings = settings
        self.reset(["shop"])

    def reset(self, datasets):
        self.api = Api(self.settings["project"])
        self.login = Login(self.settings["email"], int(self.settings["modulus"], 16))
        self.faults, self.requests = [], []
        for name in datasets:
            self.api.warehouse.add_dataset(name)

    def sql(self, text):
        return self.api.warehouse.run(self.api.warehouse.plan(text, "shop"))

    def give(self, name, fields, rows):
        self.api.warehouse.add_given_table("shop", name, fields, rows)

    def fail_jobs(self, reasons):
        self.api.job_errors = reasons

    def interfere(self, faults):
        """Each fault meets one request that its `at` matches, after `skip` others that it does.

        It is an error's `reason`, a `status` with a `text`, members to `change` in the reply, or
        `lose`: the request is carried out, and the connection closed without a reply.
        """
        self.faults = faults

    def state(self):
        jobs = [job.resource | {"ends": job.states[-1] == "DONE"} for job in self.api.jobs.values()]
        return {
            "datasets": self.api.warehouse.datasets,
            "jobs": jobs,
            "tokens": self.login.tokens,
            "requests": self.requests,
            "faults": self.faults,
        }

    def take_fault(self, line):
        self.requests.append(line)
        fault = next((each for each in self.faults if re.search(each["at"], line)), {})
        if fault.get("skip"):
            fault["skip"] -= 1
            return {}
        if fault:
            self.faults.remove(fault)
        return fault


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    one_at_a_time = threading.Lock()
    controls = None

    def reply_to(self, body):
        controls, url = self.controls, urlsplit(self.path)
        if url.path.startswith("/control/"):
            result = getattr(controls, url.path.removeprefix("/control/"))(*json.loads(body))
            return 200, {"result": result}
        fault = controls.take_fault(f"{self.command} {self.path}")
        if "reason" in fault:
            raise Refusal(fault["reason"], f"The request met {fault['reason']}")
        if "status" in fault:
            return fault["status"], fault["text"].encode()
        if url.path == "/token":
            scheme = "https" if isinstance(self.connection, ssl.SSLSocket) else "http"
            return controls.login.grant(body, f"{scheme}://{self.headers['Host']}/token")
        controls.login.check(self.headers["Authorization"])
        request = Request(dict(parse_qsl(url.query)), self.headers, body)
        reply = controls.api.call(self.command, url.path, request)
        if "change" in fault:
            reply[1].update(fault["change"])
        return None if fault.get("lose") else reply

    def respond(self, status, content, headers=None):
        body = content if isinstance(content, bytes) else json.dumps(content).encode()
        self.send_response(status)
        for name, value in ({"Content-Length": len(body)} | (headers or {})).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def serve(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        try:
            with self.one_at_a_time:
                reply = self.reply_to(body)
        except Refusal as refusal:
            reply = refusal.reply()
        if reply is None:
            self.close_connection = True
        else:
            self.respond(*reply)

    do_GET = do_POST = do_PUT = do_DELETE = serve

    def log_message(self, *_):
        pass


def main(settings):
    Handler.controls = Controls(settings)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(settings["certificate"], settings["key"])
    secure = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    secure.socket = context.wrap_socket(secure.socket, server_side=True)
    threading.Thread(target=secure.serve_forever, daemon=True).start()
    plain = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    print(plain.server_port, secure.server_port, flush=True)
    plain.serve_forever()


if __name__ == "__main__":
    main(json.loads(sys.argv[1]))
