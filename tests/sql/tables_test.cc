#include "sql/table_mentions.h"

#include <gtest/gtest.h>

#include "base/text.h"

namespace weir::sql {
namespace {

std::string Tables(std::string_view sql, Dialect dialect = Dialect::kPostgres) {
  std::vector<std::string> names;
  for (const std::vector<std::string>& name : TablesOf(dialect, sql))
    names.push_back(Join(name, "."));
  return Join(names, " ");
}

TEST(TablesOf, FindsThemWhereverOneCanStand) {
  EXPECT_EQ(
      Tables(
          R"(SELECT a, b FROM Shop.Orders o, "Big" JOIN (c LEFT JOIN d USING (x, y)) ON f(1, z), e
                      WHERE x IN (SELECT y FROM ONLY g) ORDER BY a, b)"),
      "shop.orders Big c d e g");
  EXPECT_EQ(Tables("SELECT 1 FROM a UNION SELECT x, y FROM a, LATERAL (SELECT 1 FROM b) c"), "a b");
  EXPECT_EQ(Tables("SELECT 1 FROM [dbo].[Orders] WITH (NOLOCK), t", Dialect::kSqlServer),
            "dbo.Orders t");
  EXPECT_EQ(Tables("select 1 from hr.staff", Dialect::kOracle), "HR.STAFF");
  EXPECT_EQ(Tables("SELECT 1 FROM `A b` offset, start, f(TABLE s.t)", Dialect::kBigQuery),
            "A b start s.t");
}

TEST(TablesOf, TakesNothingElseForOne) {
  EXPECT_EQ(Tables("SELECT extract(year FROM d), a IS DISTINCT FROM b, 'FROM x' -- FROM y\n"
                   "FROM generate_series(1, 2) s(i), (VALUES (1), (2)) v"),
            "");
  EXPECT_EQ(Tables("SELECT 1 FROM t ARRAY JOIN tags", Dialect::kClickHouse), "t");
  EXPECT_EQ(Tables("SELECT 1 FROM (t"), "");
}

TEST(TablesOf, KnowsWhereACommonTableExpressionIsSeen) {
  EXPECT_EQ(Tables("WITH a AS (SELECT 1 FROM a), b(x) AS MATERIALIZED (SELECT 1 FROM a, c) "
                   "SELECT 1 FROM b"),
            "a c");
  EXPECT_EQ(Tables("WITH RECURSIVE a AS (SELECT 1 FROM a) SELECT 1 FROM a"), "");
  EXPECT_EQ(Tables("SELECT 1 FROM (WITH a AS (SELECT 1) SELECT 1 FROM a) s, a"), "a");
}

}  // namespace
}  // namespace weir::sql
