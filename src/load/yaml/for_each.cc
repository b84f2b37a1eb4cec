#include "load/yaml/for_each.h"

#include <fmt/core.h>

#include <algorithm>
#include <optional>
#include <set>

#include "base/text.h"

namespace weir::load {
namespace {

// A value as part of an id, and so of a folder's name.
std::string AsIdPart(const std::string& text) {
  std::string part;
  for (const char c : text) part += graph::IsId(std::string("x") + c) ? c : '_';
  if (part.empty() || part[0] == '-') part.insert(0, "_");
  return part;
}

// Nothing after reporting why it is no list of values.
std::optional<Value> ReadEachList(const Value& key, Value written,
                                  lang::VariableResolver& variables, Problems& problems) {
  if (written.kind == Value::Kind::kText && written.text.find("{{") == std::string::npos) {
    const char* start = lang::NamesVariable(written.text) ? "{{ " : "{{ var.";
    written.text = start + written.text + " }}";
  }
  std::optional<Value> list = variables.Resolve(written);
  if (!list) return std::nullopt;
  const auto is_fit = [](const Value& item) { return item.IsScalar() && !item.pending; };
  if (IsIdentifier(key.text) && list->IsList() && std::ranges::all_of(list->items, is_fit)) {
    // Beside 00501, 12345 is a code too.
    if (std::ranges::count(list->items, Value::Kind::kText, &Value::kind) > 0)
      for (Value& item : list->items) item.kind = Value::Kind::kText;
    return list;
  }
  problems.AddError("invalid-value", key.location,
                    "'for_each' gives a name a list of values that are known before the run",
                    R"(write for_each: {firm: [North, South]}, or {firm: "{{ var.firms }}"})");
  return std::nullopt;
}

}  // namespace

graph::Members ExpandForEach(const Value& for_each, const std::string& id,
                             lang::VariableResolver& variables, Problems& problems) {
  constexpr size_t kMostMembers = 10'000;
  if (for_each.keys.empty()) {
    problems.AddError("invalid-value", for_each.location, "'for_each' names its values",
                      "write for_each: {firm: [North, South]}");
    return {};
  }
  graph::Members members = {{id + "/", {}}};
  for (size_t i = 0; i < for_each.keys.size(); ++i) {
    const Value& key = for_each.keys[i];
    const std::optional<Value> list = ReadEachList(key, for_each.items[i], variables, problems);
    if (!list) return {};
    if (members.size() * list->items.size() > kMostMembers) {
      problems.AddError("limit", key.location, "'for_each' makes at most 10,000 nodes");
      return {};
    }
    for (const auto& [start, values] : std::exchange(members, {})) {
      for (const Value& item : list->items) {
        members.emplace_back(start + (i > 0 ? "-" : "") + AsIdPart(item.text), values);
        members.back().second[key.text] = item;
      }
    }
  }
  std::set<std::string> ids;
  for (const auto& [member, values] : members) {
    const bool is_id = graph::IsId(member.substr(id.size() + 1));
    if (is_id && ids.insert(Lower(member)).second) continue;
    problems.AddError("duplicate-id", for_each.keys[0].location,
                      is_id ? fmt::format("two values of 'for_each' would both be '{}'", member)
                            : "a value of 'for_each' is too long to be part of an id");
    return {};
  }
  return members;
}

}  // namespace weir::load
