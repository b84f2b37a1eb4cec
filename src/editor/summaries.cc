#include "editor/summaries.h"

#include <fmt/core.h>

#include "base/text.h"
#include "lang/literal.h"
#include "protocol/schema.h"

namespace weir::editor {
namespace {

constexpr size_t kBins = 20;
constexpr size_t kMostCommon = 10;

std::string Short(const std::string& text) {
  constexpr size_t kLongest = 200;
  return CountCharacters(text) > kLongest ? std::string(Head(text, kLongest)) + "…" : text;
}

// Each range is named by the least and the greatest value in it, which are exact.
std::vector<Bin> Histogram(Browser& browser, const Column& column) {
  const std::string name = "t." + lang::QuoteName(column.name);
  // Halved, so that no difference overflows.
  const std::string number =
      protocol::IsTemporal(column) ? "epoch(" + name + ")" : "CAST(" + name + " AS DOUBLE) / 2";
  const Rows found = browser.Ask(
      fmt::format("WITH points AS NOT MATERIALIZED (SELECT {0} AS value, {1} AS at FROM t WHERE "
                  "isfinite({1})), "
                  "ends AS (SELECT min(points.at) AS low, max(points.at) AS high FROM points) "
                  "SELECT if(high = low, 0, least({2} - 1, floor((points.at - low) / (high - low) "
                  "* {2})))::INTEGER, "
                  "count(*), min(value), max(value) FROM points, ends GROUP BY 1",
                  name, number, kBins));
  std::vector<Bin> bins;
  for (size_t i = 1; i <= kBins; ++i) bins.push_back({fmt::format("none in range {}", i)});
  for (const Row& row : found.rows) {
    const std::string low = row[2].value_or("");
    bins.at(CountIn(row[0])) = {row[2] == row[3] ? low : low + " – " + row[3].value_or(""),
                                CountIn(row[1])};
  }
  return bins;
}

}  // namespace

ColumnSummary ProfileColumn(Browser& browser, const std::string& name) {
  constexpr uint64_t kMostCountedExactly = 1'000'000;
  const Column& column = browser.Find(name);
  const std::string value = "t." + lang::QuoteName(name);
  ColumnSummary profile{.distinct_is_exact = browser.unfiltered_rows() <= kMostCountedExactly};
  const Row row =
      browser
          .Ask(fmt::format(
              "SELECT count(*), count(*) - count({0}), {1}{0}), min({0}), max({0}), {2} FROM t",
              value, profile.distinct_is_exact ? "count(DISTINCT " : "approx_count_distinct(",
              protocol::IsNumeric(column) ? "avg(CAST(" + value + " AS DOUBLE))" : "NULL"))
          .rows.at(0);
  profile.rows = CountIn(row[0]);
  profile.nulls = CountIn(row[1]);
  profile.distinct = std::min(CountIn(row[2]), profile.rows - profile.nulls);
  if (row[3]) profile.min = Short(row[3].value_or(""));
  if (row[4]) profile.max = Short(row[4].value_or(""));
  profile.mean = row[5];
  profile.is_histogram = (protocol::IsNumeric(column) || protocol::IsTemporal(column)) &&
                         profile.distinct > kMostCommon;
  if (profile.is_histogram) {
    profile.bins = Histogram(browser, column);
    return profile;
  }
  for (const Row& common : browser
                               .Ask(fmt::format("SELECT {0}, count(*) FROM t WHERE {0} IS NOT NULL "
                                                "GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT {1}",
                                                value, kMostCommon))
                               .rows) {
    profile.bins.push_back({Short(common[0].value_or("")), CountIn(common[1])});
  }
  return profile;
}

Page Chart(Browser& browser, const std::string& x, const std::string& y,
           const std::string& aggregate) {
  if (!IsOneOf(aggregate, "count sum avg min max") || (y.empty() && aggregate != "count")) {
    throw Error::Refused("a chart shows a count, or the sum, avg, min or max of a column");
  }
  const Column& across = browser.Find(x);
  Page page{browser.Ask(fmt::format(
      "SELECT t.{} AS x, {}({}) AS y, count(*) OVER () FROM t GROUP BY 1 ORDER BY {} LIMIT 1000",
      lang::QuoteName(x), aggregate, y.empty() ? "*" : "t." + lang::QuoteName(browser.Find(y).name),
      protocol::IsNumeric(across) || protocol::IsTemporal(across) ? "1" : "2 DESC, 1"))};
  page.rows.columns.pop_back();
  for (Row& row : page.rows.rows) {
    page.total = CountIn(row.back());
    row.pop_back();
  }

  return page;
}

}  // namespace weir::editor
