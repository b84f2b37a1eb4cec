#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/value.h"
#include "sql/tokens.h"

// The only place where a user's value becomes SQL text.

namespace weir::lang {

std::string QuoteText(std::string_view text);
std::string QuoteName(std::string_view name);

// A constant of the value's kind. The value must have come from Coerce or from YAML.
std::string Literal(const Value& value);

// The same in the place of the token `at`. Where that is one whole side of a comparison, the bound
// of a period is a local date or time, which means the same there. Beside a TIMESTAMPTZ, DuckDB
// would convert each value of a column without a zone, and could skip no part of a file.
std::string LiteralAt(sql::Tokens tokens, size_t at, const Value& value);

// `value` as a scalar of `kind`; nothing when it is not one.
std::optional<Value> Coerce(const Value& value, Value::Kind kind);
// "a number", "a date (YYYY-MM-DD)".
std::string_view Describe(Value::Kind kind);
// A value as a message quotes it.
std::string Describe(const Value& value);

// A list's items, or the trimmed parts of comma-separated text.
std::vector<Value> ListItems(const Value& value);

}  // namespace weir::lang
