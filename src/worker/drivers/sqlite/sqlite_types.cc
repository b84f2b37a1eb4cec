#include "worker/drivers/sqlite/sqlite_types.h"

#include <fmt/core.h>
#include <sqlite3.h>
#include <utf8cpp/utf8.h>

#include "base/text.h"
#include "lang/literal.h"
#include "sql/tokens.h"

namespace weir::worker {
namespace {

// By SQLite's rules of affinity, with the usual names for what it has no affinity for.
std::string DeclaredType(const std::string& declared) {
  const std::string name = Lower(declared);
  const auto has = [&](const char* part) { return name.find(part) != std::string::npos; };
  if (has("int")) return "BIGINT";
  if (has("char") || has("clob") || has("text")) return "VARCHAR";
  if (has("blob")) return "BLOB";
  if (has("real") || has("floa") || has("doub")) return "DOUBLE";
  if (has("bool")) return "BOOLEAN";
  if (has("datetime") || name == "timestamp") return "TIMESTAMP";
  if (name == "date") return "DATE";
  const std::vector<sql::Token> tokens = sql::Lex(name);
  const auto number = [&](size_t at) {
    const sql::Token& token = sql::At(tokens, at);
    return token.kind == sql::Token::Kind::kNumber && token.text.size() < 3
               ? std::stoi(token.Name())
               : 0;
  };
  const bool is_decimal = sql::At(tokens, 0).Is("decimal numeric") && number(2) > 0 &&
                          number(2) <= 38 && number(4) <= number(2);
  return is_decimal ? fmt::format("DECIMAL({},{})", number(2), number(4)) : "";
}

bool IsLocalTime(const std::string& text) {
  constexpr size_t kWithMicroseconds = 26;
  return text.size() <= kWithMicroseconds && Trim(text) == text &&
         text.find_first_of("Z+-", 10) == std::string::npos &&
         lang::Coerce(Value::Text(text), Value::Kind::kTimestamp).has_value();
}

}  // namespace

SqliteFit::SqliteFit(const std::string& declared) : declared_(DeclaredType(declared)) {}

void SqliteFit::See(std::string_view text) {
  if (storage_ == SQLITE_INTEGER || storage_ == SQLITE_FLOAT) {
    (storage_ == SQLITE_INTEGER ? integers_ : reals_) = true;
    all_flags_ &= text == "0" || text == "1";
    all_finite_ &= !text.ends_with("inf");
    if (all_finite_) shape_.Add(text);
    if (storage_ == SQLITE_INTEGER && text.size() > 15) {
      constexpr int64_t kExact = int64_t{1} << 53;
      const int64_t value = std::stoll(std::string(text));
      all_doubles_ &= value >= -kExact && value <= kExact;
    }
  } else if (storage_ == SQLITE_TEXT && utf8::is_valid(text.begin(), text.end())) {
    texts_ = true;
    all_times_ = all_times_ && IsLocalTime(std::string(text));
    all_dates_ &= all_times_ && text.size() == 10;
  } else {
    bytes_ = true;
  }
}

bool SqliteFit::Holds(const std::string& type) const {
  if (type == "BLOB") return true;
  if (bytes_ || type.empty()) return false;
  if (type == "VARCHAR") return true;
  if (type == "DATE" || type == "TIMESTAMP") {
    return !integers_ && !reals_ && (type == "DATE" ? all_dates_ : all_times_);
  }
  if (texts_) return false;
  if (type == "BOOLEAN") return all_flags_ && !reals_;
  if (type == "BIGINT") return !reals_;
  if (type == "DOUBLE") return all_doubles_;
  return type.starts_with("DECIMAL(") && all_finite_ &&
         shape_.Fits(std::stoi(type.substr(8)), ScaleOf(type));
}

TypeFit::Choice SqliteFit::Choose(const std::string& before) const {
  const bool numbers = integers_ || reals_;
  const std::vector<std::string> candidates = {
      before,
      declared_,
      declared_ == "DATE" ? "TIMESTAMP" : "",
      numbers ? "BIGINT" : "",
      numbers ? "DOUBLE" : "",
      numbers && shape_.needed_scale <= 38 ? fmt::format("DECIMAL(38,{})", shape_.needed_scale)
                                           : "",
      "VARCHAR",
      "BLOB"};
  Choice choice{*std::ranges::find_if(candidates, [&](const auto& type) { return Holds(type); })};
  if (choice.type != "BLOB") choice.convert = "CAST(decode({}) AS " + choice.type + ")";
  if (choice.type == "BLOB" && (numbers || texts_ || declared_ == "VARCHAR")) {
    choice.warning = "is BLOB, since some of its values are bytes that are not UTF-8 text";
  } else if (choice.type == "VARCHAR" && numbers) {
    choice.warning = "is text, since no number type holds all of its values";
  }
  return choice;
}

}  // namespace weir::worker
