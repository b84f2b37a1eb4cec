#include "worker/tables/ranges.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/clock.h"
#include "base/text.h"
#include "lang/literal.h"
#include "worker/tables/increments.h"

namespace weir::worker {
namespace {

constexpr size_t kMostRanges = 200;
constexpr size_t kMostListed = 1000;  // Oracle takes no longer list.
constexpr int kRowsPerChecksum = 512;
constexpr int64_t kForNull = -7'046'029'254'386'353'131;
// Among the ranges, times outside these years, and NULL, count as the nearer end.
constexpr int64_t kEarliest = -30'610'224'000;  // 1000-01-01
constexpr int64_t kLatest = 253'402'214'400;    // 9999-12-31

// PostgreSQL reads it as DuckDB does.
std::string TimeConstant(sql::ConstantKind kind, int64_t seconds,
                         const std::string& fraction = "") {
  const std::string text = UtcText(std::clamp(seconds, kEarliest, kLatest) * 1000);
  return sql::Constant(sql::Dialect::kDuckDb,
                       kind == sql::ConstantKind::kInstant ? kind : sql::ConstantKind::kTimestamp,
                       text.substr(0, 10) + " " + text.substr(11, 8) + fraction);
}

// Both ends are in it. A time counts in seconds since 1970.
struct Range {
  int64_t first = 0;
  int64_t last = 0;
};

// It also keeps the values that have no place of their own among the ranges.
std::string Within(const std::vector<Range>& ranges, sql::ConstantKind kind,
                   const std::string& value) {
  const auto spell = [&](int64_t end, const char* fraction = "") {
    return IsTime(kind) ? TimeConstant(kind, end, fraction) : std::to_string(end);
  };
  std::string condition = value + " IS NULL";
  if (IsTime(kind))
    condition += fmt::format(" OR {0} < {1} OR {0} > {2}", value, spell(kEarliest), spell(kLatest));
  for (const Range& range : ranges) {
    condition += fmt::format(" OR {} BETWEEN {} AND {}", value, spell(range.first),
                             spell(range.last, ".999999"));
  }
  return "(" + condition + ")";
}

// `blocks` is a query for the numbers of blocks of 2 ^ `bits` values. The widest gaps stay.
std::vector<Range> RangesOfBlocks(Connection& connection, const std::string& blocks, int bits) {
  std::vector<Range> ranges;
  for (const Row& row : connection.Fetch(fmt::format(
           "SELECT n::VARCHAR, coalesce(lead(before) OVER (ORDER BY n), highest)::VARCHAR FROM ("
           "SELECT n, lag(n) OVER (ORDER BY n) AS before, max(n) OVER () AS highest "
           "FROM (SELECT DISTINCT n FROM ({}) t(n) WHERE n IS NOT NULL) "
           "QUALIFY before IS NULL OR n - 1 > before "
           "ORDER BY n::HUGEINT - before DESC NULLS FIRST LIMIT {}) t ORDER BY t.n",
           blocks, kMostRanges))) {
    const int64_t width = int64_t{1} << bits;
    ranges.push_back(
        {std::stoll(row[0].value()) * width, std::stoll(row[1].value()) * width + (width - 1)});
  }
  return ranges;
}

// A timestamp hashes as its microseconds since 2000, and an infinite one as an end of their range.
MirroredSql HashOfTime(const MirroredSql& value, sql::ConstantKind kind, const MirroredSql& seed) {
  constexpr int64_t kYear2000 = 946'684'800;
  constexpr int64_t kOddMicros = 135'797;  // NULL hashes as a time this long after the earliest.
  const std::string timestamp = kind == sql::ConstantKind::kInstant
                                    ? "timezone(interval '0', " + value.there + ")"
                                    : value.there;
  const std::string for_null =
      TimeConstant(sql::ConstantKind::kTimestamp, kEarliest, fmt::format(".{}", kOddMicros));
  return {
      fmt::format("timestamp_hash_extended(coalesce({}, {}), {})", timestamp, for_null, seed.there),
      fmt::format("weir_hash_integer(CASE WHEN isfinite({0}) THEN epoch_us({0}) - {1}000000 "
                  "WHEN {0} IS NULL THEN {2} WHEN {0} = 'infinity' THEN {3} ELSE ~{3} END, {4})",
                  value.here, kYear2000, (kEarliest - kYear2000) * 1'000'000 + kOddMicros,
                  INT64_MAX, seed.here)};
}

MirroredSql AsInteger(const MirroredSql& value) {
  return {fmt::format("coalesce({}::int8, {})", value.there, kForNull),
          fmt::format("coalesce({}::BIGINT, {})", value.here, kForNull)};
}

// Nothing for a type that the two do not hash alike.
std::optional<MirroredSql> Hash(const MirroredSql& value, const std::string& type,
                                const MirroredSql& seed) {
  if (IsInteger(type)) {
    const MirroredSql integer = AsInteger(value);
    return MirroredSql{fmt::format("hashint8extended({}, {})", integer.there, seed.there),
                       fmt::format("weir_hash_integer({}, {})", integer.here, seed.here)};
  }
  if (IsTime(KindOf(type))) return HashOfTime(value, KindOf(type), seed);
  if (!IsOneOf(type, "VARCHAR UUID")) return std::nullopt;
  return MirroredSql{fmt::format(R"(hashtextextended(coalesce({}::text, '{}') COLLATE "C", {}))",
                                 value.there, kForNull, seed.there),
                     fmt::format("weir_hash_text(coalesce({}::VARCHAR, '{}'), {})", value.here,
                                 kForNull, seed.here)};
}

MirroredSql Position(const MirroredSql& value, sql::ConstantKind kind) {
  if (!IsTime(kind))
    return {"coalesce(" + value.there + "::int8, 0)", "coalesce(" + value.here + "::BIGINT, 0)"};
  return {fmt::format("floor(date_part('epoch', least(greatest({}, {}), {})))::int8", value.there,
                      TimeConstant(kind, kEarliest), TimeConstant(kind, kLatest)),
          fmt::format("floor(least(greatest(epoch_us({}), {}000000), {}000000) / 1e6)::BIGINT",
                      value.here, kEarliest, kLatest)};
}

// The median gap in a sample is not led astray by a few far values.
int BitsPerBlock(Connection& connection, const std::string& table, const std::string& position) {
  return std::stoi(connection.FetchValue(fmt::format(
      "SELECT least(coalesce(round(log2(median(gap) FILTER (gap > 0))), 8), 60)::INTEGER::VARCHAR "
      "FROM (SELECT p - lag(p) OVER (ORDER BY p) AS gap FROM "
      "(SELECT ({})::DOUBLE AS p, row_number() OVER () AS n FROM {}) WHERE n % {} = 1)",
      position, table, kRowsPerChecksum)));
}

}  // namespace

std::string ConditionAround(SourceReader& reader, const NestedQuery& source,
                            const std::vector<protocol::LoadedColumn>& columns,
                            const std::string& rows) {
  for (const size_t column : IdentifyingColumns(columns, reader.job().increment)) {
    if (!IsInteger(columns[column].type)) continue;
    const std::string test = reader.connection().FetchValue(fmt::format(
        "SELECT CASE WHEN count(v) <= {} THEN 'IN (' || coalesce(string_agg(v, ', '), '0') || ')' "
        "ELSE 'BETWEEN ' || min(v) || ' AND ' || max(v) END FROM (SELECT DISTINCT {} AS v FROM {})",
        kMostListed, lang::QuoteName(columns[column].name), rows));
    return fmt::format("({0} IS NULL OR {0} {1})", source.columns[column], test);
  }
  return {};
}

std::optional<MirroredSql> FindDifferingRanges(SourceReader& reader, const NestedQuery& source,
                                               const std::vector<protocol::LoadedColumn>& columns,
                                               const std::vector<size_t>& compared) {
  const auto value_of = [&](size_t column) {
    return MirroredSql{source.columns[column], lang::QuoteName(columns[column].name)};
  };
  std::optional<MirroredSql> hash = MirroredSql{"0", "0"};
  std::optional<size_t> ranged;
  for (const size_t column : compared) {
    const std::string& type = columns[column].type;
    // Each hash seeds the next. A first integer is a seed as it is, which spares the source a call.
    const bool is_seed = IsInteger(type) && column == compared.front() && column != compared.back();
    if (hash) hash = is_seed ? AsInteger(value_of(column)) : Hash(value_of(column), type, *hash);
    if (!ranged && (IsInteger(type) || IsTime(KindOf(type)))) ranged = column;
  }
  if (!hash || !ranged ||
      !reader.driver_thread().Ask([](Driver& driver) { return driver.HasPostgresHashes(); })) {
    return MirroredSql();
  }

  Connection& connection = reader.connection();
  const sql::ConstantKind kind = KindOf(columns[*ranged].type);
  const MirroredSql value = value_of(*ranged);
  const MirroredSql position = Position(value, kind);
  const int bits = BitsPerBlock(connection, reader.target().Rows(), position.here);
  const MirroredSql block = {fmt::format("({} >> {})", position.there, bits),
                             fmt::format("({} >> {})", position.here, bits)};
  // The planner expects a group for each row, and so would not share the work among its workers.
  // Behind a UNION, here with nothing, it expects few.
  const FetchedRows sums = reader.ReadColumns(
      fmt::format("SELECT b, count(*), sum(h) FROM ({} UNION ALL SELECT 0::int8, 0 FROM "
                  "pg_catalog.pg_am WHERE oid = 0) weir_hashes(b, h) GROUP BY b",
                  source.Select(fmt::format("{}, ({} >> 32)::int4", block.there, hash->there))),
      {{"block"}, {"n"}, {"total"}});
  const std::string differing = connection.Materialize(
      fmt::format("SELECT block FROM (SELECT {}, count(*), sum({} >> 32) FROM {} GROUP BY 1) "
                  "a(block, n, total) FULL JOIN {} b USING (block) "
                  "WHERE a.n IS DISTINCT FROM b.n OR a.total IS DISTINCT FROM b.total",
                  block.here, hash->here, reader.target().Rows(), sums.table));
  const uint64_t count = connection.Count("(" + differing + ")");
  if (count == 0) return std::nullopt;
  if (count > kMostListed && 2 * count > sums.rows) return MirroredSql();
  // The blocks decide. The ranges around them let the source use an index.
  return MirroredSql{
      fmt::format("{} = ANY ('{{{}}}'::int8[]) AND {}", block.there,
                  connection.FetchValue("SELECT string_agg(block, ',') " + differing),
                  Within(RangesOfBlocks(connection, differing, bits), kind, value.there)),
      fmt::format("{} IN ({})", block.here, differing)};
}

}  // namespace weir::worker
