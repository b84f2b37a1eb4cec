#include "worker/drivers/sqlserver/sqlserver_types.h"

#include <fmt/core.h>
#include <iconv.h>

#include <cmath>

#include "base/text.h"
#include "worker/drivers/decimal_shape.h"
#include "worker/drivers/driver.h"

namespace weir::worker {
namespace {

// Microsoft's type codes, which FreeTDS also uses.
constexpr SQLSMALLINT kUserDefined = -151;
constexpr SQLSMALLINT kSqlServerTime = -154;
constexpr SQLSMALLINT kDateTimeOffset = -155;
constexpr int kMostScale = 9;

constexpr std::string_view kDuckDbToSqlServer =
    "boolean=bit;utinyint=tinyint;tinyint smallint=smallint;usmallint integer=int;"
    "uinteger bigint=bigint;ubigint=decimal(20,0);hugeint uhugeint=decimal(38,0);float=real;"
    "double=float;decimal=decimal{};varchar enum json list array struct map=nvarchar(max);"
    "blob=varbinary(max);date=date;time=time(6);timestamp timestamp_s timestamp_ms=datetime2(6);"
    "timestamp_ns=datetime2(7);timestamp_with_time_zone=datetimeoffset(6);uuid=uniqueidentifier";

// Such a column has at most 28 whole digits, so rounding cannot overflow.
class RoundedFit : public TypeFit {
 public:
  explicit RoundedFit(int scale) : scale_(scale) {}

  void See(std::string_view text) override {
    DecimalShape shape;
    shape.Add(text);
    changed_ += shape.needed_scale > kMostScale ? 1 : 0;
  }

  Choice Choose(const std::string& /*before*/) const override {
    return {.type = "DECIMAL(38,9)",
            .warning = fmt::format("has scale {} and is rounded to DECIMAL(38,9), which changed {}",
                                   scale_, Counted(changed_, "value"))};
  }

 private:
  int scale_;
  uint64_t changed_ = 0;
};

OdbcColumn MapDecimal(const OdbcField& field, bool to_write) {
  OdbcColumn mapped = MapOdbcType(field, /*to_write=*/true);
  if (field.type_name.ends_with("money")) {
    mapped.column.source_type = field.size > 10 ? "money" : "smallmoney";
  } else if (field.digits > kMostScale && !to_write) {
    AsDecimal(mapped.column, 38, kMostScale);
    mapped.column.fit = std::make_shared<RoundedFit>(field.digits);
  }
  return mapped;
}

[[noreturn]] void Refuse(const SourceColumn& column, const std::string& value) {
  throw JobError(fmt::format("column '{}' is {}, which cannot hold '{}' exactly", column.name,
                             column.source_type, value));
}

std::string FloatConstant(const SourceColumn& column, const std::string& value) {
  const bool is_real = column.type == "FLOAT";
  const float single = std::strtof(value.c_str(), nullptr);
  const double number = is_real ? single : std::strtod(value.c_str(), nullptr);
  // The server reads a subnormal number as 0.
  if (number != 0 && !(is_real ? std::isnormal(single) : std::isnormal(number))) {
    Refuse(column, value);
  }
  return fmt::format("{:.16e}", number);
}

// datetime counts in 300ths of a second, and smalldatetime in minutes.
void CheckOldTimestamp(const SourceColumn& column, const std::string& value) {
  constexpr size_t kSeconds = 17;
  constexpr size_t kMilliseconds = 22;
  const bool is_held =
      column.source_type == "smalldatetime"
          ? value.size() <= kSeconds || value.substr(kSeconds) == "00"
          : value.size() <= kMilliseconds || IsOneOf(value.substr(kMilliseconds), "0 3 7");
  if (!is_held) Refuse(column, value);
}

// A NUL would end the statement's text.
std::string TextWithNul(const std::string& value) {
  std::string hex;
  for (const char16_t unit : ToUtf16(value)) {
    hex += fmt::format("{:02X}{:02X}", unit & 0xFFU, static_cast<unsigned>(unit) >> 8U);
  }
  return fmt::format("CAST(0x{} AS nvarchar(max))", hex);
}

}  // namespace

OdbcColumn MapSqlServerType(const OdbcField& field, bool to_write) {
  OdbcField standard = field;
  switch (field.code) {
    case SQL_DECIMAL:
    case SQL_NUMERIC:
      return MapDecimal(field, to_write);
    case SQL_GUID:
      standard.code = SQL_CHAR;
      break;
    case SQL_TINYINT:
      standard.is_unsigned = true;
      break;
    case SQL_TYPE_TIMESTAMP:
      // FreeTDS calls both datetime.
      if (field.type_name == "datetime" && field.digits == 0) standard.type_name = "smalldatetime";
      break;
    case kUserDefined:
      standard.code = SQL_LONGVARBINARY;
      break;
    case kSqlServerTime:
      standard.code = SQL_TYPE_TIME;
      break;
    case kDateTimeOffset:
      standard.code = SQL_TYPE_TIMESTAMP;
      break;
    default:
      if (field.type_name == "timestamp") standard.type_name = "rowversion";
  }
  return MapOdbcType(standard, to_write);
}

bool IsRounded(const SourceColumn& column) {
  return dynamic_cast<const RoundedFit*>(column.fit.get()) != nullptr;
}

std::string SqlServerTypeFor(const lang::Type& type) {
  return LookUpType(kDuckDbToSqlServer, type);
}

std::string SqlServerConstant(const SourceColumn& column, const std::string& value) {
  if (IsOneOf(column.type, "FLOAT DOUBLE")) return FloatConstant(column, value);
  if (IsOneOf(column.source_type, "datetime smalldatetime")) CheckOldTimestamp(column, value);
  if (Contains(value, '\0')) return TextWithNul(value);
  return sql::Constant(sql::Dialect::kSqlServer, KindOf(column.type), value);
}

bool FitsCodePage(std::string text, const std::string& code_page) {
  if (code_page == "65001") return true;  // UTF-8
  iconv_t opened = iconv_open(("CP" + code_page).c_str(), "UTF-8");
  if (reinterpret_cast<intptr_t>(opened) == -1) return false;
  const std::unique_ptr<void, int (*)(iconv_t)> converter(opened, iconv_close);
  std::string converted(text.size() * 2, '\0');
  char* from = text.data();
  char* to = converted.data();
  size_t from_left = text.size();
  size_t to_left = converted.size();
  return iconv(converter.get(), &from, &from_left, &to, &to_left) == 0;
}

}  // namespace weir::worker
