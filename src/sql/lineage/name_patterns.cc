#include "sql/lineage/name_patterns.h"

#include <fnmatch.h>

#include <algorithm>
#include <regex>

#include "base/text.h"

namespace weir::sql::lineage {
namespace {

// Nothing where this library and DuckDB's may read it differently.
std::optional<std::regex> Compile(std::string pattern, const std::string& name) {
  constexpr size_t kLongest = 1000;
  // Without backtracking, which a pattern can make last for ever.
  auto flags = std::regex::ECMAScript | std::regex_constants::__polynomial;
  if (pattern.starts_with("(?i)")) {
    if (!IsAscii(pattern)) return std::nullopt;
    pattern.erase(0, 4);
    flags |= std::regex::icase;
  }
  if (pattern.size() > kLongest || name.size() > kLongest) return std::nullopt;
  for (const char* escape : {"\\A", "\\z", "\\p", "\\P", "\\Q", "\\C", "\\x"}) {
    if (pattern.find(escape) != std::string::npos) return std::nullopt;
  }
  // It counts bytes, not characters.
  const std::string counted = ReplaceAll(ReplaceAll(pattern, ".*", ""), ".+", "");
  if (!IsAscii(name) && counted.find_first_of(".[{?*+\\") != std::string::npos) return std::nullopt;
  try {
    return std::regex(pattern, flags);
  } catch (const std::regex_error&) {
    return std::nullopt;
  }
}

std::optional<bool> IsLike(const std::string& name, const std::string& pattern) {
  std::string glob;
  for (const char c : pattern) {
    glob += c == '%' ? "*" : c == '_' ? (IsAscii(name) ? "?" : "\\_") : std::string{'\\', c};
  }
  if (fnmatch(glob.c_str(), name.c_str(), 0) == 0) return true;
  if (!IsAscii(name) && Contains(pattern, '_')) return std::nullopt;
  return false;
}

std::optional<std::string> TextOf(const Tree& expression, const std::string& name) {
  if (expression["class"].Is("COLUMN_REF STAR")) return name;
  if (expression.IsString()) return expression.Literal();
  if (!expression["function_name"].Is("lower lcase")) return std::nullopt;
  const std::optional<std::string> text = TextOf(expression.Argument(0), name);
  return text && IsAscii(*text) ? std::optional(Lower(*text)) : std::nullopt;
}

std::optional<bool> Not(std::optional<bool> value) {
  return value ? std::optional(!*value) : std::nullopt;
}

std::optional<bool> Call(const std::string& function, const std::string& text,
                         const std::string& pattern) {
  if (function.starts_with('!')) return Not(Call(function.substr(1), text, pattern));
  if (function == "~~") return IsLike(text, pattern);
  if (function == "~~*" && IsAscii(pattern)) return IsLike(Lower(text), Lower(pattern));
  if (function == "~~~" && IsAscii(text)) return fnmatch(pattern.c_str(), text.c_str(), 0) == 0;
  if (IsOneOf(function, "starts_with prefix ^@")) return text.starts_with(pattern);
  if (IsOneOf(function, "ends_with suffix")) return text.ends_with(pattern);
  if (function == "contains") return text.find(pattern) != std::string::npos;
  if (function == "regexp_matches") return HasMatch(pattern, text);
  if (function != "regexp_full_match") return std::nullopt;
  const std::optional<std::regex> regex = Compile(pattern, text);
  return regex ? std::optional(std::regex_match(text, *regex)) : std::nullopt;
}

// Whether the first equals any of the others.
std::optional<bool> IsAmong(const std::vector<Tree>& operands, const std::string& name) {
  std::vector<std::string> texts;
  for (const Tree& operand : operands) {
    const std::optional<std::string> text = TextOf(operand, name);
    if (!text) return std::nullopt;
    texts.push_back(*text);
  }
  return std::ranges::count(texts, texts.at(0)) > 1;
}

}  // namespace

std::optional<bool> Holds(const Tree& condition, const std::string& name) {
  const Tree type = condition["type"];
  const std::vector<Tree> children = condition["children"].Items();
  if (type.Is("OPERATOR_NOT")) return Not(Holds(children.at(0), name));
  if (type.Is("COMPARE_IN")) return IsAmong(children, name);
  if (type.Is("COMPARE_NOT_IN")) return Not(IsAmong(children, name));
  if (type.Is("COMPARE_EQUAL")) return IsAmong({condition["left"], condition["right"]}, name);
  if (type.Is("COMPARE_NOTEQUAL"))
    return Not(IsAmong({condition["left"], condition["right"]}, name));
  if (type.Is("CONJUNCTION_AND CONJUNCTION_OR")) {
    const bool decisive = type.Is("CONJUNCTION_OR");
    for (const Tree& child : children) {
      const std::optional<bool> holds = Holds(child, name);
      if (holds != !decisive) return holds;
    }
    return !decisive;
  }
  const std::optional<std::string> text = TextOf(condition.Argument(0), name);
  const std::optional<std::string> pattern = TextOf(condition.Argument(1), name);
  if (!text || !pattern || condition.Argument(2)) return std::nullopt;
  return Call(Lower(condition["function_name"].Text()), *text, *pattern);
}

std::optional<bool> HasMatch(const std::string& regex, const std::string& name) {
  const std::optional<std::regex> compiled = Compile(regex, name);
  return compiled ? std::optional(std::regex_search(name, *compiled)) : std::nullopt;
}

std::string FillAlias(const std::string& alias, const std::string& regex, const std::string& name) {
  std::smatch groups;
  if (const std::optional<std::regex> compiled = Compile(regex, name))
    std::regex_search(name, groups, *compiled);
  std::string filled;
  for (size_t i = 0; i < alias.size(); ++i) {
    const char next = alias[i] == '\\' && i + 1 < alias.size() ? alias[++i] : '\0';
    if (next < '0' || next > '9') {
      filled += alias[i];
    } else if (next == '0') {
      filled += name;
    } else if (groups.ready()) {
      filled += groups.str(static_cast<size_t>(next - '0'));
    }
  }
  return filled;
}

}  // namespace weir::sql::lineage
