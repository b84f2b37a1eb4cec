"""What each mode of an accumulated table must hold, as plainly as it can be said.

A row is a dict without its NULLs. `take` returns False for a batch that must be refused.
"""

import itertools


def repeats(values):
    return len(set(values)) < len(values)


class Model:
    def __init__(self):
        self.rows = []

    def visible(self):
        return self.rows


class Append(Model):
    def __init__(self):
        super().__init__()
        self.last = []

    def take(self, batch, _columns, _now):
        if sorted(map(repr, map(sorted, map(dict.items, batch)))) != self.last:
            self.rows += batch
        self.last = sorted(map(repr, map(sorted, map(dict.items, batch))))
        return True


class Merge(Model):
    is_timed = False

    def is_ambiguous(self, batch):
        return repeats([(row.get("id"), self.is_timed and row["t"]) for row in batch])

    def take(self, batch, columns, _now):
        if self.is_ambiguous(batch):
            return False
        by_key = {row.get("id"): row for row in self.rows}
        for row in sorted(batch, key=lambda it: it["t"]):
            old = by_key.get(row.get("id"), {})
            if not self.is_timed or old.get("t", 0) <= row["t"]:
                gone = {name: value for name, value in old.items() if name not in columns}
                by_key[row.get("id")] = gone | row
        self.rows = list(by_key.values())
        return True


class TimedMerge(Merge):
    is_timed = True


class History(Merge):
    """By the time of the run. A version's `since` and `until` are the numbers of runs."""

    def take(self, batch, columns, now):
        current = {row.get("id"): row for row in self.rows if "until" not in row}
        keys = {row.get("id") for row in batch}
        if self.is_ambiguous(batch) or (current and not keys & current.keys()):
            return False
        for row in batch:
            old = current.pop(row.get("id"), None)
            if old and all(old.get(name) == row.get(name) for name in columns):
                continue
            if old:
                old["until"] = now
            self.rows.append(row | {"since": now})
        for old in current.values():
            old["until"] = now
        return True


class TimedHistory(TimedMerge):
    """By `changed_at`, with `deletes: keep`. Versions may come in any order, and again."""

    def take(self, batch, columns, _now):
        if self.is_ambiguous(batch):
            return False
        before = list(self.rows)
        for row in batch:
            own = [old for old in before if old.get("id") == row.get("id")]
            newest = max(reversed(own), key=lambda it: it["t"], default=None)
            if newest and row["t"] == newest["t"]:
                is_known = all(newest.get(name) == row.get(name) for name in columns)
            else:
                is_known = any(old["t"] == row["t"] for old in own)
            self.rows += [] if is_known else [row]
        return True

    def visible(self):
        rows = []
        ordered = sorted(self.rows, key=lambda row: (row.get("id", -1), row["t"]))
        for _, versions in itertools.groupby(ordered, lambda row: row.get("id")):
            for row, later in itertools.pairwise([*versions, None]):
                rows.append(row | {"since": row["t"]} | ({"until": later["t"]} if later else {}))
        return rows


class Periods(Model):
    """The batch is all that the source has. `asked` are the days of a backfill."""

    LOOKBACK = 2

    def __init__(self):
        super().__init__()
        self.days = 0

    def take(self, batch, _columns, _now, days=0, asked=()):
        due = {*range(max(0, self.days - self.LOOKBACK), max(days, self.days)), *asked}
        fresh = [row for row in batch if row["t"] in due]
        if {row["t"] for row in self.rows if row["t"] in due} - {row["t"] for row in fresh}:
            return False
        self.rows = [row for row in self.rows if row["t"] not in due] + fresh
        self.days = max(days, self.days)
        return True


class Mirror(Model):
    """An incremental load. The batch is all that the source has."""

    def take(self, batch, _columns, _now):
        gone = {row.get("id") for row in self.rows} - {row.get("id") for row in batch}
        if 2 * len(gone) > len(self.rows):
            return False
        self.rows = batch
        return True
