#pragma once

#include <optional>
#include <string_view>

#include "base/value.h"

namespace weir::graph {

// Reads the fields of a YAML mapping. It reports unknown keys and values of the wrong kind, and
// treats those as absent.
class Fields {
 public:
  // `keys` are separated by spaces; `what` names the mapping in messages, as in "a node".
  Fields(const Value& map, std::string_view what, std::string_view keys, Problems& problems);

  const Value* Any(std::string_view key) const { return map_.Find(key); }
  const Value* Scalar(std::string_view key) const;
  const Value* RequiredScalar(std::string_view key) const;
  std::optional<bool> Boolean(std::string_view key) const;
  std::optional<int64_t> Integer(std::string_view key, int64_t least) const;
  // Empty when absent.
  const Value& Map(std::string_view key) const;
  const Value& List(std::string_view key) const;
  // One name, or a list of them.
  std::vector<std::string> Names(std::string_view key) const;

 private:
  const Value& Collection(std::string_view key, Value::Kind kind) const;
  void Mismatch(std::string_view key, std::string_view wanted) const;

  const Value& map_;
  std::string_view what_;
  Problems& problems_;
};

// `in: [a, b.rest, params.c]` as the mapping `{a: a, rest: b.rest, c: params.c}` that it is short
// for.
Value SlotsOfList(const Value& list);

}  // namespace weir::graph
