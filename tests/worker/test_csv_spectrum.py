"""Max Ogden's csv-spectrum files, from the folder that WEIR_CSV_SPECTRUM names."""

import json
import os
from pathlib import Path

from tests.support.project import ProjectTest


class CsvSpectrum(ProjectTest):
    def test_files_read_as_text_give_their_json(self):
        if "WEIR_CSV_SPECTRUM" not in os.environ:
            self.skipTest("WEIR_CSV_SPECTRUM is not set")
        folder = Path(os.environ["WEIR_CSV_SPECTRUM"]).resolve()
        files = sorted(folder.glob("csvs/*.csv"))
        self.assertGreaterEqual(len(files), 11)
        load = {"template": "load_csv"}
        self.project.write_flow(
            [load | {"id": f.stem, "params": {"path": str(f), "all_varchar": True}} for f in files]
        )
        self.project.run()
        for file in files:
            expected = json.loads((folder / "json" / f"{file.stem}.json").read_text())
            rows = json.loads(self.project.weir("show", file.stem, "--format", "json"))
            self.assertEqual(rows, expected, file.name)
