#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/diagnostic.h"

namespace weir {

// A value that a user wrote, with its position. A scalar keeps its spelling, so `007` and `1.10`
// are still whole when a text parameter takes them.
struct Value {
  enum class Kind { kNull, kText, kNumber, kBoolean, kDate, kTimestamp, kList, kMap };

  Kind kind = Kind::kNull;
  std::string text;
  std::vector<Value> items;  // A list's items, or a map's values.
  std::vector<Value> keys;   // A map's keys, in the order of `items`.
  Location location;
  // Of a period's start or end, whose text is the local date or time: the same with its offset.
  std::string instant;
  bool is_local_time_unique = false;  // The clocks neither skip nor repeat that text.
  // A stand-in for what only a run can compute.
  bool pending = false;
  // A ${NAME} in it is only text.
  bool verbatim = false;
  // How YAML wrote it, and all of the bytes that it takes there.
  enum class Form : uint8_t { kBlock, kFlow, kAlias };
  Form form = Form::kBlock;
  uint32_t begin = 0;
  uint32_t end = 0;

  static Value Text(std::string text, const Location& location = {});
  static Value List(std::vector<Value> items = {});
  static Value Map() { return {.kind = Kind::kMap}; }

  bool IsNull() const { return kind == Kind::kNull; }
  bool IsList() const { return kind == Kind::kList; }
  bool IsMap() const { return kind == Kind::kMap; }
  bool IsScalar() const { return !IsNull() && !IsList() && !IsMap(); }

  // A map's value under `key`; null when it is absent or empty.
  const Value* Find(std::string_view key) const;
  // The same, as a null value when it is absent.
  const Value& operator[](std::string_view key) const;
  // All of its texts, for a digest. Accumulated tables store such digests, so it must not change.
  std::string Texts() const;
  // Makes this a map if it is none, and adds the key if it is new.
  Value& Put(std::string_view key);
};

// Decimal notation, with an optional sign, fraction and exponent.
bool IsNumber(std::string_view text);
// As a code such as 00501 is, which no number would keep.
bool IsZeroPadded(std::string_view text);

}  // namespace weir
