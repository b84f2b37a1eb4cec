"""What OpenLineage's schema 2-0-2, and those of the facets that Weir sends, ask of a run event."""

import re
import uuid
from datetime import datetime

URI = re.compile(r"[A-Za-z][A-Za-z0-9+.-]*:[\w\-.~:/?#\[\]@!$&'()*+,;=%]+", re.ASCII)
TIME = re.compile(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?(Z|[+-]\d\d:\d\d)")


def check_time(text):
    assert TIME.fullmatch(text) and datetime.fromisoformat(text), text


def check_id(run):
    assert str(uuid.UUID(run["runId"])) == run["runId"], run


def check_texts(thing, *keys):
    assert all(isinstance(thing[key], str) and thing[key] for key in keys), thing


def check_parent(facet):
    check_id(facet["run"])
    check_texts(facet["job"], "namespace", "name")


def check_schema(facet):
    for field in facet["fields"]:
        check_texts(field, "name", "type")


def check_statistics(facet):
    assert isinstance(facet["rowCount"], int), facet


def check_columns(facet):
    lists = [field["inputFields"] for field in facet["fields"].values()] + [facet["dataset"]]
    for field in (field for fields in lists for field in fields):
        check_texts(field, "namespace", "name", "field")
        assert all(t["type"] in ("DIRECT", "INDIRECT") for t in field["transformations"]), field


# By where each may stand, and its key.
FACETS = {
    ("run", "nominalTime"): ("NominalTimeRunFacet", lambda f: check_time(f["nominalStartTime"])),
    ("run", "parent"): ("ParentRunFacet", check_parent),
    ("run", "errorMessage"): (
        "ErrorMessageRunFacet",
        lambda f: check_texts(f, "message", "programmingLanguage"),
    ),
    ("job", "sql"): ("SQLJobFacet", lambda f: check_texts(f, "query")),
    ("dataset", "schema"): ("SchemaDatasetFacet", check_schema),
    ("dataset", "columnLineage"): ("ColumnLineageDatasetFacet", check_columns),
    ("output", "outputStatistics"): ("OutputStatisticsOutputDatasetFacet", check_statistics),
}


def check_facets(place, facets):
    for key, facet in facets.items():
        name, check = FACETS[place, key]
        assert URI.fullmatch(facet["_producer"]) and URI.fullmatch(facet["_schemaURL"]), facet
        assert facet["_schemaURL"].endswith(f"/{name}.json#/$defs/{name}"), facet
        assert {k for k in facet if k.startswith("_")} == {"_producer", "_schemaURL"}, facet
        check(facet)


def check_event(event):
    check_time(event["eventTime"])
    assert URI.fullmatch(event["producer"]), event
    assert (
        event["schemaURL"] == "https://openlineage.io/spec/2-0-2/OpenLineage.json#/$defs/RunEvent"
    )
    check_id(event["run"])
    check_texts(event["job"], "namespace", "name")
    for place in ["run", "job"]:
        check_facets(place, event[place].get("facets", {}))
    for place in ["input", "output"]:
        for dataset in event[f"{place}s"]:
            assert set(dataset) <= {"namespace", "name", "facets", f"{place}Facets"}, dataset
            check_texts(dataset, "namespace", "name")
            check_facets("dataset", dataset.get("facets", {}))
            check_facets(place, dataset.get(f"{place}Facets", {}))


def last_events(events):
    """Checks them all, and that each run has one start and then one end. Returns those ends."""
    runs = {}
    for event in events:
        check_event(event)
        runs.setdefault(event["run"]["runId"], []).append(event)
    for start, end in runs.values():
        assert start["eventType"] == "START", start
        assert end["eventType"] in ("COMPLETE", "ABORT", "FAIL"), end
        assert start["job"]["name"] == end["job"]["name"], end
    return [end for _, end in runs.values()]


def names(datasets):
    return [f"{dataset['namespace']} {dataset['name']}" for dataset in datasets]


def column_lineage(dataset):
    """The inputs of each column, and under None those of all, as "name.field TYPE"."""
    facet = dataset["facets"]["columnLineage"]
    lists = {name: field["inputFields"] for name, field in facet["fields"].items()}
    return {
        column: [
            f"{f['name']}.{f['field']} {t['type']}" for f in fields for t in f["transformations"]
        ]
        for column, fields in (lists | {None: facet["dataset"]}).items()
    }
