#pragma once

#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "worker/readers/reading.h"
#include "worker/readers/values/numbers.h"

namespace weir::worker {

constexpr size_t kMostJsonKeys = 10'000;  // Of the records.

// All that was seen at one position of many JSON values.
struct JsonShape {
  bool has_boolean = false;
  bool has_number = false;
  bool has_string = false;
  std::string no_value;  // The first string such as n/a, which `has_string` does not count.
  bool has_object = false;
  bool has_array = false;
  bool has_null_value = false;  // One of the option null_values.
  bool has_respelled_key = false;
  bool has_twin_keys = false;  // One object has two keys that differ only in letter case.
  NumberShape numbers;
  std::vector<std::string> keys;   // In the order and the spelling first seen.
  std::vector<JsonShape> members;  // For each key.
  std::vector<JsonShape> element;  // One, once an array had an item.
  std::map<std::string, size_t, std::less<>> positions;  // By KeyOf.
  WEIR_FIELDS(has_boolean, has_number, has_string, no_value, has_object, has_array, has_null_value,
              has_respelled_key, has_twin_keys, numbers, keys, members, element, positions)

  // As if the values of `later` had been added to this.
  void Add(const JsonShape& later);
  // The DuckDB type that holds every value: VARCHAR for mixed scalars, JSON for other mixes.
  std::string Type() const;
  bool HasScalar() const { return has_boolean || has_number || has_string || !no_value.empty(); }
  bool StaysJson() const;
  // Whether strings such as n/a are NULL here, since all else is a number or a boolean.
  bool DropsNoValues() const;
  // Whether DuckDB would take some key or value in it otherwise than Weir does.
  bool NeedsRewriting() const;
  // Whether some fraction in it has more digits than the DOUBLE that DuckDB parses it to.
  bool NeedsQuotedNumbers() const;
  // Whether some part of it stays JSON and holds a fraction.
  bool HasFractionInJson() const;
};

// What is the same in all spellings of a key.
std::string KeyOf(std::string_view name);
// Whether null_values has the number, with or without decimals that are 0.
bool IsNullNumber(std::string_view text, const ReadOptions& options);

// Told of each key of a record, without text, and then of its value if that is a scalar.
using FieldVisitor = std::function<void(size_t key, std::string_view text, bool is_string)>;

// Adds one record to `shape`. Returns why it cannot be read, or nothing.
std::string AddJson(std::string_view record, JsonShape& shape, const ReadOptions& options,
                    const FieldVisitor& visit);

}  // namespace weir::worker
