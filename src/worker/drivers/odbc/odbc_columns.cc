#include "worker/drivers/odbc/odbc_columns.h"

#include <fmt/core.h>
#include <utf8cpp/utf8.h>

#include <charconv>

#include "base/text.h"
#include "worker/drivers/decimal_shape.h"

namespace weir::worker {
namespace {

// Drivers make up a precision for a number that has none.
class DoubtfulFit : public TypeFit {
 public:
  DoubtfulFit(std::string declared, int precision, int scale)
      : declared_(std::move(declared)), precision_(precision), scale_(scale) {
    AsDecimal(unbounded_, 0, 0);
  }

  void See(std::string_view text) override {
    shape_.Add(text);
    unbounded_.fit->See(text);
  }

  Choice Choose(const std::string& before) const override {
    if ((before.empty() || before == declared_) && shape_.Fits(precision_, scale_)) {
      return {declared_};
    }
    return unbounded_.fit->Choose(before);
  }

 private:
  std::string declared_;
  int precision_;
  int scale_;
  DecimalShape shape_;
  SourceColumn unbounded_;
};

// Where the offset of a time or timestamp starts; npos without one.
size_t FindOffset(const std::string& value) {
  return value.find_first_of("+-Z", value.find(':'));
}

// Only a column with a fit counts the digits past a microsecond that it loses.
void CheckFraction(const SourceColumn& column, const std::string& value) {
  const size_t point = value.find('.');
  if (column.fit || point == std::string::npos) return;
  const size_t end = std::min(value.find_first_not_of("0123456789", point + 1), value.size());
  if (value.find_first_not_of('0', point + 7) >= end) return;
  throw JobError(fmt::format("column '{}' holds '{}', which is finer than the ODBC driver declared",
                             column.name, value),
                 "in the query, cast it to a precision, or to text");
}

void MapAsInteger(OdbcColumn& mapped, const OdbcField& field, const std::string& type) {
  mapped.column.type = (field.is_unsigned ? "U" : "") + type;
  mapped.column.wire = mapped.column.type == "UBIGINT" ? DUCKDB_TYPE_VARCHAR : DUCKDB_TYPE_BIGINT;
}

void AsMoment(OdbcColumn& mapped, const OdbcField& field, const std::string& type) {
  const bool is_zoned = IsZoned(field.type_name);
  AsTime(mapped.column, type + (is_zoned ? "TZ" : ""), field.digits);
  mapped.tidy = is_zoned ? TidyInstant : TidyTimestamp;
}

template <class T>
bool ReadFixed(OdbcStatement& statement, size_t index, SQLSMALLINT c_type, RowSink& sink) {
  T value{};
  if (!statement.GetFixed(index, c_type, &value, sizeof value)) return false;
  sink.Fixed(value);
  return true;
}

bool ReadText(OdbcStatement& statement, size_t index, const OdbcColumn& mapped, std::string& text) {
  if (mapped.column.wire == DUCKDB_TYPE_BLOB) return statement.GetBytes(index, SQL_C_BINARY, text);
  if (mapped.is_ascii) return statement.GetBytes(index, SQL_C_CHAR, text);
  try {
    return statement.GetText(index, text);
  } catch (const utf8::exception&) {
    throw JobError(fmt::format("column '{}' holds text that is not Unicode, such as half an emoji",
                               mapped.column.name),
                   "in the query, repair it or cast it to a binary type");
  }
}

// False for NULL. `text` is only space to work in.
bool ReadValue(OdbcStatement& statement, size_t index, const OdbcColumn& mapped, std::string& text,
               RowSink& sink) {
  switch (mapped.column.wire) {
    case DUCKDB_TYPE_BIGINT:
      return ReadFixed<int64_t>(statement, index, SQL_C_SBIGINT, sink);
    case DUCKDB_TYPE_FLOAT:
      return ReadFixed<float>(statement, index, SQL_C_FLOAT, sink);
    case DUCKDB_TYPE_DOUBLE:
      return ReadFixed<double>(statement, index, SQL_C_DOUBLE, sink);
    default:
      if (!ReadText(statement, index, mapped, text)) return false;
      if (mapped.tidy != nullptr) mapped.tidy(mapped.column, text);
      sink.Text(text);
      return true;
  }
}

}  // namespace

bool IsZoned(const std::string& type_name) {
  return type_name.ends_with("tz") || type_name.ends_with("with time zone") ||
         type_name.ends_with("offset");
}

OdbcColumn TextColumn(const OdbcField& field) {
  return {{.name = field.name, .source_type = field.type_name}};
}

OdbcColumn MapOdbcType(const OdbcField& field, bool to_write) {
  OdbcColumn mapped = TextColumn(field);
  SourceColumn& column = mapped.column;
  mapped.is_ascii = true;
  switch (IsOneOf(field.type_name, "bool boolean") ? SQL_BIT : field.code) {
    case SQL_BIT:
      column.type = "BOOLEAN";
      break;
    case SQL_TINYINT:
      MapAsInteger(mapped, field, "TINYINT");
      break;
    case SQL_SMALLINT:
      MapAsInteger(mapped, field, "SMALLINT");
      break;
    case SQL_INTEGER:
      MapAsInteger(mapped, field, "INTEGER");
      break;
    case SQL_BIGINT:
      MapAsInteger(mapped, field, "BIGINT");
      break;
    case SQL_REAL:
      column.type = "FLOAT";
      column.wire = DUCKDB_TYPE_FLOAT;
      break;
    case SQL_FLOAT:
    case SQL_DOUBLE:
      column.type = "DOUBLE";
      column.wire = DUCKDB_TYPE_DOUBLE;
      break;
    case SQL_DECIMAL:
    case SQL_NUMERIC:
      AsDoubtfulDecimal(mapped, field, to_write);
      break;
    case SQL_TYPE_DATE:
      column.type = "DATE";
      break;
    case SQL_TYPE_TIME:
      AsMoment(mapped, field, "TIME");
      break;
    case SQL_TYPE_TIMESTAMP:
      AsMoment(mapped, field, "TIMESTAMP");
      break;
    case SQL_GUID:
      column.type = "UUID";
      break;
    case SQL_BINARY:
    case SQL_VARBINARY:
    case SQL_LONGVARBINARY:
      column.type = "BLOB";
      column.wire = DUCKDB_TYPE_BLOB;
      break;
    default:
      mapped.is_ascii = false;
  }
  return mapped;
}

void AsDoubtfulDecimal(OdbcColumn& mapped, const OdbcField& field, bool to_write) {
  SourceColumn& column = mapped.column;
  const int precision = static_cast<int>(std::clamp<int64_t>(field.size, 0, 1000));
  AsDecimal(column, precision, field.digits);
  if (precision > 0) column.source_type += fmt::format("({},{})", precision, field.digits);
  if (!column.fit && !to_write) {
    column.fit = std::make_shared<DoubtfulFit>(column.type, precision, field.digits);
  }
  mapped.is_ascii = true;
  mapped.tidy = TidyNumber;
}

void TidyNumber(const SourceColumn& column, std::string& value) {
  const size_t first = value.starts_with('-') ? 1 : 0;
  const size_t end = std::min(value.find_first_not_of("0123456789.", first), value.size());
  bool is_number = value.find_first_of("0123456789") < end;
  int exponent = 0;
  if (is_number && end < value.size()) {
    const char* start = value.data() + end + (value[end + 1] == '+' ? 2 : 1);
    const char* last = value.data() + value.size();
    const auto read = std::from_chars(start, last, exponent);
    is_number = (value[end] == 'e' || value[end] == 'E') && read.ec == std::errc() &&
                read.ptr == last && std::abs(exponent) < 1000;
  }
  if (!is_number) {
    throw JobError(fmt::format("column '{}' holds '{}', which no DECIMAL does", column.name, value),
                   "in the query, cast it to text or to a floating-point type");
  }
  if (end == value.size() && value[first] != '.') return;
  std::string digits = value.substr(first, end - first);
  int point = static_cast<int>(std::min(digits.find('.'), digits.size())) + exponent;
  std::erase(digits, '.');
  digits.insert(0, static_cast<size_t>(std::max(0, 1 - point)), '0');
  point = std::max(point, 1);
  digits.resize(std::max(digits.size(), static_cast<size_t>(point)), '0');
  if (static_cast<size_t>(point) < digits.size()) digits.insert(static_cast<size_t>(point), ".");
  value = value.substr(0, first) + digits;
}

void TidyInstant(const SourceColumn& column, std::string& value) {
  CheckFraction(column, value);
  const size_t offset = FindOffset(value);
  if (offset == std::string::npos) {
    throw JobError(
        fmt::format("the ODBC driver gives column '{}' without its time zone", column.name),
        "in the query, convert it to a timestamp in UTC, or to text");
  }
  if (value[offset - 1] == ' ') value.erase(offset - 1, 1);
}

void TidyTimestamp(const SourceColumn& column, std::string& value) {
  CheckFraction(column, value);
  if (FindOffset(value) == std::string::npos) return;
  throw JobError(
      fmt::format("column '{}' has a time zone that the ODBC driver did not declare", column.name),
      "in the query, convert it to a timestamp in UTC, or to text");
}

void ReadRows(OdbcStatement& statement, const std::vector<OdbcColumn>& mapped, RowSink& sink) {
  std::string text;
  while (statement.NextRow()) {
    for (size_t i = 0; i < mapped.size(); ++i) {
      if (!ReadValue(statement, i, mapped[i], text, sink)) sink.Null();
    }
    sink.EndRow();
  }
  statement.Finish();
}

}  // namespace weir::worker
