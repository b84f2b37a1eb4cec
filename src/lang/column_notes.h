#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/diagnostic.h"
#include "lang/rule.h"

namespace weir::lang {

// A rule as in `range(0..100): warning`.
struct WrittenRule {
  Rule rule;
  std::string word;  // "range"
  std::string text;  // All of it.
  Location location;
};

// What a `-- @column` line, or an entry of a node's `columns`, says of a column.
struct ColumnNote {
  std::string output;  // Empty for the first.
  std::string name;
  std::string description;
  std::vector<WrittenRule> rules;
  Location location;
};

struct RuleForm {
  std::string_view word;
  Rule::Kind kind;
  std::string_view example;
  std::string_view summary;
};

std::span<const RuleForm> RuleForms();

// Parses `name: rule, rule "description"`, the text after `-- @column`. Nothing without a name.
std::optional<ColumnNote> ParseColumnNote(const Location& text, Problems& problems);
// Adds the rules of `text`, which commas separate, to the note. Problems are reported at `where`.
void ParseRules(std::string_view text, const Location& where, ColumnNote& note, Problems& problems);
// What ParseColumnNote reads. A description is put on one line.
std::string WriteColumnNote(const std::string& name, const std::vector<std::string>& rules,
                            const std::string& description);

}  // namespace weir::lang
