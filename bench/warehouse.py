"""Warehouse: eight text files of about 1 GB in the shape of TPC-H, and twenty reports on them."""

import json
import re
from pathlib import Path

from measure import BARE, WEIR, Ratio, Work, compare, run_sql, write

MACROS = """
CREATE MACRO pick(i, salt, n) AS (hash(i, salt) % n)::BIGINT;
CREATE MACRO money(i, salt, most) AS (pick(i, salt, most * 100) / 100)::DECIMAL(12, 2);
CREATE MACRO one_of(i, salt, words) AS words[1 + pick(i, salt, len(words))];
CREATE MACRO remark(i, words) AS array_to_string(list_transform(range(words), lambda w: one_of(i, w,
  ['quick', 'final', 'regular', 'special', 'pending', 'express', 'ironic', 'bold', 'deposits',
   'requests', 'accounts', 'packages', 'about', 'above', 'sleep', 'wake', 'along'])), ' ');
CREATE MACRO placed(o) AS DATE '1992-01-01' + pick(o, 9, 2400)::INTEGER;
"""
# Each table with its number of rows and its columns.
TABLES = {
    "region": (5, "i AS r_key, 'region ' || chr(65 + i::INT) AS r_name, remark(i, 8) AS r_note"),
    "nation": (25, "i AS n_key, 'nation ' || chr(65 + i::INT) AS n_name, i % 5 AS r_key"),
    "supplier": (
        10_000,
        "i AS s_key, 'Supplier#' || i AS s_name, pick(i, 1, 25) AS s_nation,"
        " money(i, 2, 9999) AS s_balance, remark(i, 8) AS s_note",
    ),
    "customer": (
        150_000,
        "i AS c_key, 'Customer#' || i AS c_name, pick(i, 1, 25) AS c_nation,"
        " money(i, 2, 9999) AS c_balance, remark(i, 10) AS c_note,"
        " one_of(i, 3, ['BUILDING', 'MACHINERY', 'FURNITURE', 'HOUSEHOLD']) AS segment",
    ),
    "part": (
        200_000,
        "i AS p_key, remark(i, 5) AS p_name, 'Brand#' || pick(i, 1, 25) AS brand,"
        " one_of(i, 2, ['PROMO TIN', 'SMALL BRASS', 'LARGE STEEL', 'ECONOMY COPPER']) AS p_type,"
        " 1 + pick(i, 3, 50) AS size, money(i, 4, 2000) AS retail",
    ),
    "partsupp": (
        800_000,
        "i // 4 AS p_key, (i // 4 + i % 4 * 2500) % 10000 AS s_key, pick(i, 1, 9999) AS stock,"
        " money(i, 2, 1000) AS cost, remark(i, 16) AS ps_note",
    ),
    "orders": (
        1_500_000,
        "i AS o_key, pick(i, 1, 100000) AS c_key, one_of(i, 2, ['F', 'O', 'P']) AS status,"
        " money(i, 3, 400000) AS o_price, placed(i) AS placed, remark(i, 7) AS o_note,"
        " one_of(i, 4, ['1-URGENT', '2-HIGH', '3-MEDIUM', '5-LOW']) AS priority,"
        " 'Clerk#' || pick(i, 5, 1000) AS clerk",
    ),
    "lineitem": (
        6_000_000,
        "i // 4 AS o_key, pick(i, 1, 200000) AS p_key, (p_key + i % 4 * 2500) % 10000 AS s_key,"
        " i % 4 + 1 AS line, 1 + pick(i, 2, 50) AS quantity, money(i, 3, 100000) AS price,"
        " (pick(i, 4, 11) / 100)::DECIMAL(4, 2) AS discount,"
        " (pick(i, 5, 9) / 100)::DECIMAL(4, 2) AS tax, one_of(i, 6, ['A', 'N', 'R']) AS flag,"
        " placed(i // 4) + pick(i, 7, 120)::INTEGER AS shipped,"
        " placed(i // 4) + 30 + pick(i, 8, 60)::INTEGER AS promised,"
        " shipped + pick(i, 10, 30)::INTEGER AS received,"
        " one_of(i, 11, ['DELIVER IN PERSON', 'COLLECT COD', 'TAKE BACK RETURN']) AS instruction,"
        " one_of(i, 12, ['AIR', 'MAIL', 'SHIP', 'TRUCK', 'RAIL']) AS mode, remark(i, 4) AS note",
    ),
}
NET = "sum(price * (1 - discount))"
SOLD = "lineitem JOIN orders USING (o_key)"
REPORTS = [
    f"SELECT flag, sum(quantity), {NET}, avg(price), count(*) FROM lineitem GROUP BY ALL",
    "SELECT p_key, min(cost) FROM partsupp JOIN part USING (p_key) WHERE size = 15 GROUP BY ALL",
    f"SELECT o_key, {NET} AS net FROM {SOLD} JOIN customer USING (c_key)"
    " WHERE segment = 'BUILDING' AND placed < '1995-03-15' AND shipped > '1995-03-15'"
    " GROUP BY ALL ORDER BY net DESC LIMIT 10",
    "SELECT priority, count(*) FROM orders WHERE year(placed) = 1993"
    " AND o_key IN (SELECT o_key FROM lineitem WHERE promised < received) GROUP BY ALL",
    f"SELECT n_name, {NET} FROM {SOLD} JOIN customer USING (c_key) JOIN supplier USING (s_key)"
    " JOIN nation ON n_key = s_nation JOIN region USING (r_key)"
    " WHERE c_nation = s_nation AND r_name = 'region C' GROUP BY ALL",
    "SELECT sum(price * discount) FROM lineitem WHERE year(shipped) = 1994 AND quantity < 24",
    f"SELECT s_nation, c_nation, year(shipped), {NET} FROM {SOLD} JOIN customer USING (c_key)"
    " JOIN supplier USING (s_key) WHERE s_nation < 2 AND c_nation < 2 GROUP BY ALL",
    f"SELECT year(placed), {NET} FROM {SOLD} JOIN part USING (p_key)"
    " WHERE p_type = 'LARGE STEEL' AND size = 7 GROUP BY ALL",
    f"SELECT s_nation, year(placed), {NET} - sum(cost * quantity) FROM {SOLD}"
    " JOIN partsupp USING (p_key, s_key) JOIN supplier USING (s_key) JOIN part USING (p_key)"
    " WHERE p_name LIKE 'bold%' GROUP BY ALL",
    f"SELECT c_name, {NET} AS net FROM {SOLD} JOIN customer USING (c_key) WHERE flag = 'R'"
    " AND year(placed) = 1994 GROUP BY ALL ORDER BY net DESC LIMIT 20",
    "SELECT p_key, sum(cost * stock) FROM partsupp JOIN supplier USING (s_key)"
    " WHERE s_nation = 7 GROUP BY ALL",
    f"SELECT mode, priority, count(*) FROM {SOLD} WHERE promised < received GROUP BY ALL",
    "SELECT n, count(*) FROM (SELECT c_key, count(o_key) AS n FROM customer LEFT JOIN"
    " (FROM orders WHERE o_note NOT LIKE '%special%requests%') USING (c_key) GROUP BY ALL)"
    " GROUP BY ALL",
    f"SELECT p_type, {NET} FROM lineitem JOIN part USING (p_key)"
    " WHERE shipped BETWEEN '1995-09-01' AND '1995-09-30' GROUP BY ALL",
    f"SELECT s_name, {NET} FROM lineitem JOIN supplier USING (s_key)"
    " WHERE year(shipped) = 1996 GROUP BY ALL",
    "SELECT brand, size, count(DISTINCT s_key) FROM partsupp JOIN part USING (p_key) GROUP BY ALL",
    "SELECT p_key, avg(quantity) FROM lineitem JOIN part USING (p_key)"
    " WHERE brand = 'Brand#23' GROUP BY ALL",
    "SELECT c_name, o_key, o_price FROM orders JOIN customer USING (c_key) WHERE o_key IN"
    " (SELECT o_key FROM lineitem GROUP BY o_key HAVING sum(quantity) > 190)",
    f"SELECT brand, {NET} FROM lineitem JOIN part USING (p_key) WHERE mode = 'AIR'"
    " AND instruction = 'COLLECT COD' AND size < 10 GROUP BY ALL",
    "SELECT c_nation, count(*), sum(c_balance) FROM customer ANTI JOIN orders USING (c_key)"
    " GROUP BY ALL",
]


def write_project(folder: Path) -> None:
    nodes: list[object] = []
    script = ""
    for name in TABLES:
        nodes.append({"id": name, "template": "load_csv", "params": {"path": f"{name}.csv"}})
        script += f"COPY (FROM '{name}.csv') TO 'bare-{name}.parquet';"
        script += f"CREATE VIEW {name} AS FROM 'bare-{name}.parquet';\n"
    for number, sql in enumerate(REPORTS):
        wires = {name: name for name in TABLES if re.search(rf"(FROM|JOIN) {name}\b", sql)}
        nodes.append({"id": f"q{number}", "in": wires})
        write(folder, {f"nodes/q{number}.sql": sql})
        script += f"COPY ({sql}) TO 'bare-q{number}.parquet';\n"
    write(folder, {"flow.yaml": json.dumps({"nodes": nodes}), "bare.sql": script})


def benchmark(folder: Path) -> list[Ratio]:
    copies = [
        f"COPY (SELECT {columns} FROM range({rows}) t(i)) TO '{name}.csv';"
        for name, (rows, columns) in TABLES.items()
    ]
    run_sql(folder, MACROS + "\n".join(copies))
    write_project(folder)
    fresh = [".weir", "outputs", "bare-*"]
    works = [Work([WEIR, "run"], folder, fresh), Work([BARE, "bare.sql"], folder, fresh)]
    ours, bare = compare(works, 5)
    return [Ratio("Warehouse, first run / one script", ours, bare, "s", 1.15)]
