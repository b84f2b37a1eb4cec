#include "worker/tables/sent_filter.h"

#include <fmt/core.h>

#include "base/text.h"
#include "lang/literal.h"
#include "protocol/schema.h"
#include "sql/dialect_traits.h"
#include "worker/drivers/driver.h"

namespace weir::worker {
namespace {

using sql::ConstantKind;
using Comparisons = sql::FilterTraits::Comparisons;

// "varchar" for VARCHAR(20), and "string" for LowCardinality(Nullable(String)).
std::string BareSourceType(const SourceColumn& column) {
  std::string type = Lower(column.source_type);
  for (const std::string_view wrapper : {"lowcardinality(", "nullable("}) {
    if (type.starts_with(wrapper)) type.erase(0, wrapper.size());
  }
  return type.substr(0, type.find_first_of("() "));
}

// Not a year, a bit string or money, whose comparisons have rules of their own.
bool IsExactNumber(const SourceColumn& column) {
  const std::string source = BareSourceType(column);
  return protocol::IsNumeric({"", column.type}) && !IsOneOf(column.type, "FLOAT DOUBLE") &&
         !column.fit && column.convert.empty() &&
         (source.find("int") != std::string::npos || IsOneOf(source, "decimal numeric number"));
}

bool IsPlainNumber(const std::string& text) {
  constexpr size_t kMostDigits = 18;
  return text.size() <= kMostDigits &&
         text.find_first_not_of("-0123456789.") == std::string::npos && IsDigit(text.back()) &&
         IsDigit(text[text[0] == '-' ? 1 : 0]);
}

class ConditionWriter {
 public:
  ConditionWriter(const std::vector<SourceColumn>& columns, sql::Dialect dialect,
                  Connection& connection)
      : columns_(columns), dialect_(dialect), connection_(connection) {}

  std::string Write(const sql::RowFilter& filter) {
    if (filter.parts.empty()) return filter.Filters() ? OnColumn(filter) : "";
    const bool needs_all = filter.kind == sql::RowFilter::Kind::kOr;
    std::vector<std::string> parts;
    for (const sql::RowFilter& part : filter.parts) {
      std::string condition = Write(part);
      if (condition.empty() && needs_all) return {};
      if (!condition.empty()) parts.push_back(std::move(condition));
    }
    const std::string joined = Join(parts, needs_all ? " OR " : " AND ");
    return parts.size() > 1 ? "(" + joined + ")" : joined;
  }

 private:
  std::string OnColumn(const sql::RowFilter& filter) {
    const auto is_it = [&](const SourceColumn& it) { return SameWord(it.name, filter.column); };
    if (std::ranges::count_if(columns_, is_it) != 1) return {};
    const SourceColumn& column = *std::ranges::find_if(columns_, is_it);
    const std::string name = sql::QuoteName(dialect_, column.name);
    const bool is_number = IsExactNumber(column);
    const bool is_whole = is_number && !column.type.starts_with("DECIMAL");
    if (!is_whole && traits_.comparisons < Comparisons::kAll) return {};
    const bool is_text =
        column.type == "VARCHAR" && IsOneOf(BareSourceType(column), traits_.text_types);
    // A value that Weir cannot hold, such as NaN or 0000-00-00, is NULL only here.
    if (filter.kind == sql::RowFilter::Kind::kIsNull)
      return is_whole || is_text ? name + " IS NULL" : "";
    if (filter.kind == sql::RowFilter::Kind::kIsNotNull)
      return is_number || is_text || protocol::IsTemporal({"", column.type}) ? name + " IS NOT NULL"
                                                                             : "";
    if (protocol::IsTemporal({"", column.type})) return OnTime(name, column.type, filter);
    const std::string constant = is_number                  ? Number(filter)
                                 : is_text                  ? EqualText(filter)
                                 : column.type == "BOOLEAN" ? Boolean(column, filter)
                                                            : "";
    return constant.empty() ? "" : fmt::format("{} {} {}", name, filter.comparison, constant);
  }

  std::string Number(const sql::RowFilter& filter) const {
    const bool is_exact =
        filter.type == "INTEGER" || (filter.type == "NUMERIC" && traits_.has_exact_fractions);
    return is_exact && IsPlainNumber(filter.constant)
               ? sql::Constant(dialect_, ConstantKind::kNumber, filter.constant)
               : "";
  }

  // Any collation finds the same bytes equal, but each has its own order, and its own ideas of what
  // else is equal. A server may refuse a character that the column's encoding lacks.
  std::string EqualText(const sql::RowFilter& filter) const {
    const bool is_printable =
        std::ranges::all_of(filter.constant, [](char c) { return c >= ' ' && c <= '~'; });
    return filter.type == "STRING" && filter.comparison == "=" && !filter.constant.empty() &&
                   is_printable
               ? sql::Constant(dialect_, ConstantKind::kText, filter.constant)
               : "";
  }

  std::string Boolean(const SourceColumn& column, const sql::RowFilter& filter) const {
    return filter.type == "BOOLEAN" && filter.comparison == "=" &&
                   BareSourceType(column).starts_with("bool")
               ? sql::Constant(dialect_, ConstantKind::kBoolean, Lower(filter.constant))
               : "";
  }

  // DuckDB reads the constant, in the flow's time zone. A server may have digits of a second that
  // Weir rounds, so a bound on a timestamp is a second wider.
  std::string OnTime(const std::string& name, const std::string& type,
                     const sql::RowFilter& filter) {
    const ConstantKind kind = KindOf(type);
    const bool is_date = kind == ConstantKind::kDate;
    const char* fitting = is_date                            ? "STRING DATE"
                          : kind == ConstantKind::kTimestamp ? "STRING DATE TIMESTAMP"
                                                             : "STRING DATE TIMESTAMP TIMESTAMPTZ";
    if (!IsOneOf(filter.type, fitting) || filter.comparison == "<>" ||
        (is_date && filter.constant.size() > std::string_view("2024-01-31").size()))
      return {};
    const std::string value =
        fmt::format("TRY_CAST(TRY_CAST({} AS {}) AS {})", lang::QuoteText(filter.constant),
                    filter.type == "STRING" ? type : filter.type, type);
    // Some servers move a constant outside these years to the nearest that they have.
    const std::vector<Row> rows = connection_.Fetch(fmt::format(
        "SELECT strftime(t, '%Y-%m-%d'), strftime(t - INTERVAL 1 SECOND, '{0}'), "
        "strftime(t + INTERVAL 1999999 MICROSECOND, '{0}') FROM (SELECT {1} AS t) "
        "WHERE year(t) BETWEEN 1971 AND 2099",
        "%Y-%m-%d %H:%M:%S",
        kind == ConstantKind::kInstant ? "timezone('UTC', " + value + ")" : value + "::TIMESTAMP"));
    if (rows.empty()) return {};
    const auto compare = [&](std::string_view sign, size_t bound) {
      return fmt::format("{} {} {}", name, sign,
                         sql::Constant(dialect_, kind, rows[0][bound].value()));
    };
    if (is_date) return compare(filter.comparison, 0);
    if (filter.comparison == "=") return "(" + compare(">", 1) + " AND " + compare("<", 2) + ")";
    return filter.comparison[0] == '>' ? compare(">", 1) : compare("<", 2);
  }

  const std::vector<SourceColumn>& columns_;
  sql::Dialect dialect_;
  Connection& connection_;
  const sql::FilterTraits& traits_ = sql::TraitsOf(dialect_).filters;
};

}  // namespace

std::string ConditionToSend(const sql::RowFilter& filter, const std::vector<SourceColumn>& columns,
                            sql::Dialect dialect, Connection& connection) {
  if (sql::TraitsOf(dialect).filters.comparisons == Comparisons::kNone) return {};
  return ConditionWriter(columns, dialect, connection).Write(filter);
}

}  // namespace weir::worker
