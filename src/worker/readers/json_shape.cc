#include "worker/readers/json_shape.h"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "base/text.h"
#include "lang/literal.h"
#include "worker/readers/json_handler.h"
#include "worker/readers/values/amounts.h"

namespace weir::worker {
namespace {

using Json = nlohmann::json;

constexpr size_t kDeepestNesting = 100;
// An object with more keys than this is a lookup table rather than a record.
constexpr size_t kMostStructFields = 200;

class ShapeBuilder : public JsonHandler {
 public:
  ShapeBuilder(JsonShape& root, const ReadOptions& options, const FieldVisitor& visit)
      : next_(&root), options_(options), visit_(visit) {}

  bool null() override { return true; }
  bool boolean(bool value) override {
    Next().has_boolean = true;
    return Visit(value ? "true" : "false", false);
  }
  bool string(string_t& value) override {
    const std::string_view text = Trim(value);
    if (options_.IsNullValue(text)) return Next().has_null_value = true;
    if (text.empty() || !IsNoValue(text)) {
      Next().has_string = true;
    } else if (Next().no_value.empty()) {
      Next().no_value = text;
    }
    return Visit(value, true);
  }
  bool start_object(size_t /*size*/) override { return Open(false); }
  bool start_array(size_t /*size*/) override { return Open(true); }
  bool end_object() override { return Close(); }
  bool end_array() override { return Close(); }

  bool key(string_t& name) override {
    Level& level = open_.back();
    JsonShape& object = *level.shape;
    const bool is_record = open_.size() == 1;
    const std::string key = KeyOf(name);
    if (is_record && key.empty()) return Stop("a key is empty, so it cannot name a column");
    // Past the limit, the values of all further keys share one shape.
    if (object.keys.size() > (is_record ? kMostJsonKeys : kMostStructFields) &&
        !object.positions.contains(key)) {
      if (is_record) return Stop("the records have more than 10,000 different keys");
      next_ = &object.members.back();
      return true;
    }
    const auto [entry, is_new] = object.positions.try_emplace(key, object.keys.size());
    if (is_new) {
      object.keys.push_back(name);
      object.members.emplace_back();
    }
    key_ = entry->second;
    const bool is_respelled = name != object.keys[key_];
    object.has_respelled_key |= is_respelled;
    level.seen.resize(object.keys.size());
    // Inside a record, "a" beside "A" are two keys, and keep their object from being a struct.
    if (is_respelled ? Contains(level.respelled, name) : level.seen[key_])
      return Stop(fmt::format("an object has the key '{}' twice", name));
    const bool is_twin = level.seen[key_] || std::ranges::any_of(level.respelled, [&](auto& other) {
                           return KeyOf(other) == key;
                         });
    if (is_twin && is_record)
      return Stop(fmt::format("an object has the key '{}' twice, in different spellings", name));
    object.has_twin_keys |= is_twin;
    if (is_respelled) level.respelled.push_back(name);
    if (!is_respelled) level.seen[key_] = true;
    next_ = &object.members[key_];
    return Visit({}, false);
  }

  bool parse_error(size_t /*at*/, const std::string& /*token*/,
                   const Json::exception& error) override {
    const std::string_view message = error.what();
    return Stop("invalid JSON: " + std::string(message.substr(message.find(": ") + 2)));
  }

  std::string problem() && { return std::move(problem_); }

 private:
  struct Level {
    JsonShape* shape;
    bool is_array;
    std::vector<bool> seen;  // For each key, in its first spelling.
    std::vector<std::string> respelled;
  };

  JsonShape& Next() {
    if (open_.empty() || !open_.back().is_array) return *next_;
    open_.back().shape->element.resize(1);
    return open_.back().shape->element[0];
  }

  bool Number(const std::string& text) override {
    if (IsNullNumber(text, options_)) return Next().has_null_value = true;
    const std::optional<NumberShape> number = ReadNumber(text, '.');
    if (!number) return Stop(fmt::format("the number {} is out of range", text));
    Next().has_number = true;
    Next().numbers.Add(*number);
    return Visit(text, false);
  }

  bool Visit(std::string_view text, bool is_string) {
    if (open_.size() == 1 && !open_[0].is_array) visit_(key_, text, is_string);
    return true;
  }

  bool Open(bool is_array) {
    JsonShape& shape = Next();
    (is_array ? shape.has_array : shape.has_object) = true;
    open_.push_back({&shape, is_array, {}});
    return open_.size() <= kDeepestNesting || Stop("JSON is nested deeper than 100 levels");
  }

  bool Close() {
    open_.pop_back();
    return true;
  }

  bool Stop(std::string problem) {
    problem_ = std::move(problem);
    return false;
  }

  JsonShape* next_;
  const ReadOptions& options_;
  const FieldVisitor& visit_;
  std::vector<Level> open_;
  size_t key_ = 0;
  std::string problem_;
};

bool HasFraction(const JsonShape& shape) {
  return shape.numbers.has_mark || shape.numbers.has_exponent;
}

template <class Predicate>
bool Anywhere(const JsonShape& shape, const Predicate& holds) {
  const auto below = [&](const JsonShape& inner) { return Anywhere(inner, holds); };
  return holds(shape) || std::ranges::any_of(shape.members, below) ||
         std::ranges::any_of(shape.element, below);
}

}  // namespace

std::string KeyOf(std::string_view name) {
  return Lower(Trim(name));
}

bool IsNullNumber(std::string_view text, const ReadOptions& options) {
  const auto shortest = [](std::string_view number) {
    if (number.find('.') == std::string_view::npos || !ReadNumber(number, '.') ||
        number.find_first_of("eE") != std::string_view::npos)
      return number;
    number = number.substr(0, number.find_last_not_of('0') + 1);
    return number.ends_with('.') ? number.substr(0, number.size() - 1) : number;
  };
  return std::ranges::any_of(options.null_values,
                             [&](auto& null) { return shortest(null) == shortest(text); });
}

bool JsonShape::StaysJson() const {
  if (has_array) return HasScalar() || has_object;
  return has_object && (HasScalar() || keys.empty() || keys.size() > kMostStructFields ||
                        has_twin_keys || positions.contains(""));
}

bool JsonShape::DropsNoValues() const {
  return !no_value.empty() && !has_string && has_number != has_boolean && !StaysJson();
}

bool JsonShape::NeedsRewriting() const {
  return Anywhere(*this, [](const JsonShape& s) {
    return s.has_null_value || s.has_respelled_key || s.DropsNoValues();
  });
}

void JsonShape::Add(const JsonShape& later) {
  has_boolean |= later.has_boolean;
  has_number |= later.has_number;
  has_string |= later.has_string;
  has_object |= later.has_object;
  has_array |= later.has_array;
  has_null_value |= later.has_null_value;
  has_respelled_key |= later.has_respelled_key;
  has_twin_keys |= later.has_twin_keys;
  if (no_value.empty()) no_value = later.no_value;
  numbers.Add(later.numbers);
  for (size_t i = 0; i < later.keys.size(); ++i) {
    const auto [entry, is_new] = positions.try_emplace(KeyOf(later.keys[i]), keys.size());
    if (is_new) {
      keys.push_back(later.keys[i]);
      members.emplace_back();
    }
    has_respelled_key |= keys[entry->second] != later.keys[i];
    members[entry->second].Add(later.members[i]);
  }
  if (later.element.empty()) return;
  element.resize(1);
  element[0].Add(later.element[0]);
}

std::string JsonShape::Type() const {
  if (StaysJson()) return "JSON";
  if (has_array) return (element.empty() ? "VARCHAR" : element[0].Type()) + "[]";
  if (has_object) {
    std::vector<std::string> fields;
    for (size_t i = 0; i < keys.size(); ++i)
      fields.push_back(lang::QuoteName(keys[i]) + " " + members[i].Type());
    return "STRUCT(" + Join(fields, ", ") + ")";
  }
  if (has_string || has_boolean == has_number) return "VARCHAR";
  if (has_boolean) return "BOOLEAN";
  if (HasFraction(*this) && !numbers.beyond_double) return "DOUBLE";
  if (numbers.whole_digits + numbers.scale > 38) return "VARCHAR";
  if (HasFraction(*this)) return fmt::format("DECIMAL(38,{})", numbers.scale);
  return numbers.beyond_bigint ? "HUGEINT" : "BIGINT";
}

bool JsonShape::NeedsQuotedNumbers() const {
  return Anywhere(*this,
                  [](const JsonShape& s) { return HasFraction(s) && s.numbers.beyond_double; });
}

bool JsonShape::HasFractionInJson() const {
  return Anywhere(*this,
                  [](const JsonShape& s) { return s.StaysJson() && Anywhere(s, HasFraction); });
}

std::string AddJson(std::string_view record, JsonShape& shape, const ReadOptions& options,
                    const FieldVisitor& visit) {
  ShapeBuilder builder(shape, options, visit);
  Json::sax_parse(record, &builder);
  return std::move(builder).problem();
}

}  // namespace weir::worker
