"""The methods of BigQuery's REST interface (v2) that Weir calls, written from its reference.

Where the reference leaves the server a choice, this takes the awkward one: short pages, no key for
an empty list, a job that is found only with its location, and half of each piece of an upload.
"""

import json
import re
import secrets
from dataclasses import dataclass, field
from urllib.parse import unquote

from tests.worker.drivers.bigquery.errors import Refusal
from tests.worker.drivers.bigquery.warehouse import Warehouse

LOCATION = "europe-west1"  # Of every dataset.
NAMES_IN_PAGE = 2
ROWS_IN_PAGE = 20_000
UPLOAD_UNIT = 256 * 1024


@dataclass
class Request:
    query: dict
    headers: dict
    body: bytes

    def json(self):
        if not self.headers.get("Content-Type", "").startswith("application/json"):
            raise Refusal("invalid", "The body is not JSON")
        return json.loads(self.body)


@dataclass
class Job:
    resource: dict
    states: list = field(default_factory=lambda: ["PENDING", "RUNNING", "DONE"])
    error: dict | None = None
    fields: list = field(default_factory=list)
    rows: list = field(default_factory=list)

    def poll(self):
        """Its work is done at once, but it goes through each state as it is asked."""
        status = {"state": self.states.pop(0) if len(self.states) > 1 else self.states[0]}
        if status["state"] == "DONE" and self.error:
            status |= {"errorResult": self.error, "errors": [self.error]}
        return self.resource | {"status": status}


def page_of(entries, request, most):
    """The entries, and the token for the rest. It has characters that a URL must escape."""
    first = int(request.query.get("pageToken", "0").removeprefix("a+b/&="))
    end = first + min(most, int(request.query.get("maxResults", most)))
    return entries[first:end], f"a+b/&={end}" if end < len(entries) else None


def without_empty(**members):
    return {key: value for key, value in members.items() if value}


class Api:
    def __init__(self, project):
        self.project, self.warehouse = project, Warehouse(project)
        self.jobs, self.uploads = {}, {}
        self.job_errors = []  # The reasons with which the next queries fail.

    def call(self, method, path, request):
        """Returns the status, the body, and perhaps headers."""
        root = r"/bigquery/v2/projects/([^/]+)"
        routes = {
            f"GET {root}/datasets": self.list_datasets,
            f"GET {root}/datasets/([^/]+)/tables": self.list_tables,
            f"POST {root}/datasets/([^/]+)/tables": self.insert_table,
            f"GET {root}/datasets/([^/]+)/tables/([^/]+)": self.get_table,
            f"DELETE {root}/datasets/([^/]+)/tables/([^/]+)": self.delete_table,
            f"POST {root}/jobs": self.insert_job,
            f"GET {root}/jobs/([^/]+)": self.get_job,
            f"POST {root}/jobs/([^/]+)/cancel": self.cancel_job,
            f"GET {root}/queries/([^/]+)": self.get_query_results,
            f"POST /upload{root}/jobs": self.start_upload,
            f"PUT /upload{root}/jobs": self.continue_upload,
        }
        for route, answer in routes.items():
            if match := re.fullmatch(route, f"{method} {path}"):
                project, *names = map(unquote, match.groups())
                if project != self.project:
                    raise Refusal("accessDenied", f"Access Denied: Project {project}")
                return answer(request, *names)
        raise Refusal("notFound", f"Not found: {path}")

    def reference(self, dataset, table):
        return {"projectId": self.project, "datasetId": dataset, "tableId": table}

    def list_datasets(self, request):
        names, token = page_of(list(self.warehouse.datasets), request, NAMES_IN_PAGE)
        entries = [{"datasetReference": {"projectId": self.project, "datasetId": n}} for n in names]
        return 200, without_empty(
            kind="bigquery#datasetList", datasets=entries, nextPageToken=token
        )

    def list_tables(self, request, dataset):
        names, token = page_of(list(self.warehouse.dataset(dataset)), request, NAMES_IN_PAGE)
        entries = [{"tableReference": self.reference(dataset, name)} for name in names]
        return 200, without_empty(kind="bigquery#tableList", tables=entries, nextPageToken=token)

    def get_table(self, _, dataset, name):
        schema = {"fields": self.warehouse.table(dataset, name)["fields"]}
        reference = self.reference(dataset, name)
        return 200, {"tableReference": reference, "schema": schema, "location": LOCATION}

    def insert_table(self, request, dataset):
        table = request.json()
        name, fields = table["tableReference"]["tableId"], table["schema"]["fields"]
        self.warehouse.add_text_table(dataset, name, fields, "expirationTime" in table)
        return self.get_table(request, dataset, name)

    def delete_table(self, _, dataset, name):
        self.warehouse.drop(dataset, name)
        return 204, b""

    def new_job(self, resource, has_tables):
        reference = resource["jobReference"]
        location = reference.setdefault("location", LOCATION if has_tables else "US")
        if has_tables and location != LOCATION:
            raise Refusal("notFound", f"Not found: Dataset was not found in location {location}")
        return Job(resource)

    def insert_job(self, request):
        resource = request.json()
        query = resource["configuration"]["query"]
        if query.get("useLegacySql", True):
            raise Refusal("invalidQuery", "The stand-in has no legacy SQL")
        if (name := resource["jobReference"].get("jobId")) in self.jobs:
            raise Refusal("duplicate", f"Already Exists: Job {self.project}:{name}")
        plan = self.warehouse.plan(query["query"], query.get("defaultDataset", {}).get("datasetId"))
        job = self.new_job(resource, bool(plan.tables))
        if resource["configuration"].get("dryRun"):
            facts = without_empty(
                statementType=plan.kind,
                referencedTables=[self.reference(*table) for table in plan.tables],
                schema=without_empty(fields=plan.fields),
            )
            return 200, resource | {"status": {"state": "DONE"}, "statistics": {"query": facts}}
        self.jobs[name] = job
        if any(each["name"] == "endless" for each in plan.fields):
            job.states.pop()
        elif self.job_errors:
            job.error = {"reason": self.job_errors.pop(0), "message": "The job met an error"}
        else:
            try:
                job.fields, job.rows = plan.fields, self.warehouse.run(plan)
            except Refusal as refusal:
                job.error = refusal.proto
        return 200, job.poll()

    def job(self, request, name):
        job, location = self.jobs.get(name), request.query.get("location", "US")
        if job is None or job.resource["jobReference"]["location"] != location:
            raise Refusal("notFound", f"Not found: Job {self.project}:{name}")
        return job

    def get_job(self, request, name):
        return 200, self.job(request, name).poll()

    def cancel_job(self, request, name):
        job = self.job(request, name)
        if job.states[-1] != "DONE":
            job.states, job.error = ["DONE"], {"reason": "stopped", "message": "Job cancelled"}
        return 200, {"kind": "bigquery#jobCancelResponse", "job": job.poll()}

    def get_query_results(self, request, name):
        job = self.job(request, name)
        if job.poll()["status"]["state"] != "DONE":
            return 200, {"jobComplete": False}
        if job.error:
            raise Refusal("invalidQuery", job.error["message"])
        if request.query.get("formatOptions.useInt64Timestamp") != "true":
            raise Refusal("invalid", "The stand-in sends timestamps only as integers")
        rows, token = page_of(job.rows, request, ROWS_IN_PAGE)
        return 200, without_empty(
            jobComplete=True,
            schema={"fields": job.fields},
            totalRows=str(len(job.rows)),
            rows=[{"f": [{"v": value} for value in row]} for row in rows],
            pageToken=token,
        )

    def start_upload(self, request):
        if request.query.get("uploadType") != "resumable":
            raise Refusal("invalid", "The stand-in takes only resumable uploads")
        name = secrets.token_hex(8)
        self.uploads[name] = (self.new_job(request.json(), True), bytearray())
        path = f"/upload/bigquery/v2/projects/{self.project}/jobs"
        link = f"http://{request.headers['Host']}{path}?uploadType=resumable&upload_id={name}"
        return 200, b"", {"Location": link}

    def continue_upload(self, request):
        job, received = self.uploads[request.query["upload_id"]]
        name = job.resource["jobReference"]["jobId"]
        if name in self.jobs:
            return 200, job.poll()
        span = re.fullmatch(r"bytes (\d+)-(\d+)/(\d+|\*)", request.headers["Content-Range"])
        first, end, piece = int(span[1]), int(span[2]) + 1, request.body
        is_last = span[3] == str(end)
        if first > len(received) or end - first != len(piece):
            raise Refusal("invalid", "The range does not fit the upload")
        if not is_last and len(piece) % UPLOAD_UNIT:
            raise Refusal("invalid", "A piece is a multiple of 256 KB")
        received += (piece if is_last else piece[: len(piece) // 2])[len(received) - first :]
        if not is_last:
            return 308, b"", {"Range": f"bytes=0-{len(received) - 1}"}
        self.jobs[name] = job
        load = job.resource["configuration"]["load"]
        assert load["sourceFormat"] == "NEWLINE_DELIMITED_JSON", load
        try:
            table = load["destinationTable"]
            self.warehouse.load(table["datasetId"], table["tableId"], received)
        except Refusal as refusal:
            job.error = refusal.proto
        return 200, job.poll()
