#include "graph/value_fields.h"

#include <fmt/core.h>

#include <charconv>

#include "base/text.h"
#include "lang/literal.h"

namespace weir::graph {

Fields::Fields(const Value& map, std::string_view what, std::string_view keys, Problems& problems)
    : map_(map), what_(what), problems_(problems) {
  if (!map.IsMap()) {
    problems.AddError("invalid-value", map.location,
                      fmt::format("{} is a mapping, not {}", what, lang::Describe(map)));
  }
  for (const Value& key : map.keys) {
    if (IsOneOf(key.text, keys) && key.text == Lower(key.text)) continue;
    problems.AddError("unknown-key", key.location,
                      fmt::format("unknown key '{}' in {}", key.text, what),
                      Suggest(key.text, Split(keys, ' ')));
  }
}

void Fields::Mismatch(std::string_view key, std::string_view wanted) const {
  problems_.AddError("invalid-value", Any(key)->location,
                     fmt::format("'{}' takes {}, not {}", key, wanted, lang::Describe(*Any(key))));
}

const Value* Fields::Scalar(std::string_view key) const {
  const Value* value = Any(key);
  if (value == nullptr || value->IsScalar()) return value;
  Mismatch(key, "a single value");
  return nullptr;
}

const Value* Fields::RequiredScalar(std::string_view key) const {
  if (map_.IsMap() && Any(key) == nullptr) {
    problems_.AddError("missing-key", map_.location, fmt::format("{} needs '{}'", what_, key));
  }
  return Scalar(key);
}

std::optional<bool> Fields::Boolean(std::string_view key) const {
  const Value* value = Any(key);
  if (value == nullptr) return std::nullopt;
  if (lang::Coerce(*value, Value::Kind::kBoolean)) return SameWord(Trim(value->text), "true");
  Mismatch(key, lang::Describe(Value::Kind::kBoolean));
  return std::nullopt;
}

std::optional<int64_t> Fields::Integer(std::string_view key, int64_t least) const {
  const Value* value = Any(key);
  if (value == nullptr) return std::nullopt;
  int64_t number = 0;
  const char* end = value->text.data() + value->text.size();
  const auto [stop, error] = std::from_chars(value->text.data(), end, number);
  if (error == std::errc() && stop == end && number >= least) return number;
  Mismatch(key, fmt::format("a whole number from {} up", least));
  return std::nullopt;
}

const Value& Fields::Collection(std::string_view key, Value::Kind kind) const {
  static const Value empty;
  const Value* value = Any(key);
  if (value != nullptr && value->kind == kind) return *value;
  if (value != nullptr) Mismatch(key, lang::Describe(kind));
  return empty;
}

const Value& Fields::Map(std::string_view key) const {
  return Collection(key, Value::Kind::kMap);
}

const Value& Fields::List(std::string_view key) const {
  return Collection(key, Value::Kind::kList);
}

std::vector<std::string> Fields::Names(std::string_view key) const {
  if (const Value* one = Any(key); one != nullptr && one->IsScalar()) return {one->text};
  std::vector<std::string> names;
  for (const Value& name : List(key).items) names.push_back(name.text);
  return names;
}

Value SlotsOfList(const Value& list) {
  Value slots = Value::Map();
  for (const Value& item : list.items) {
    slots.keys.push_back(Value::Text(item.text.substr(item.text.rfind('.') + 1), item.location));
    slots.items.push_back(item);
  }
  return slots;
}

}  // namespace weir::graph
