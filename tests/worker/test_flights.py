"""Three million real flights: the US Bureau of Transportation Statistics, via vega-datasets."""

from tests.support.project import ROOT, ProjectTest

BY_STATE = """SELECT state, count(*) AS flights, sum(delay) AS delay
FROM flights JOIN airports ON airports.iata = flights.origin GROUP BY state"""


class Flights(ProjectTest):
    def test_california(self):
        self.project.write("nodes/by_state.sql", BY_STATE)
        self.project.write_flow(
            [
                {"id": "flights", "kind": "source", "path": "flights-3m.parquet"},
                {"id": "airports", "kind": "source", "path": "airports.csv"},
                {"id": "by_state", "in": {"flights": "flights", "airports": "airports"}},
            ],
            resources=str(ROOT / "build/deps/flights"),
        )
        for keep in "auto", "all":
            self.project.run("--force", "--keep", keep)
            rows = self.project.rows("FROM by_state WHERE state = 'CA'")
            self.assertEqual(rows, ["CA,370248,2725407"])
