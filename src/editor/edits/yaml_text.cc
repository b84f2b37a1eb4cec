#include "editor/edits/yaml_text.h"

#include <fmt/core.h>
#include <utf8cpp/utf8.h>

#include "base/text.h"

namespace weir::editor {
namespace {

bool IsControl(char32_t c) {
  return c < 0x20 || (c >= 0x7F && c <= 0xA0) || c == 0x2028 || c == 0x2029 || c == 0xFEFF ||
         c == 0xFFFE || c == 0xFFFF;
}

std::string Scalar(const std::string& text) {
  const std::u32string characters = utf8::utf8to32(text);
  // Other readers of YAML take more words for booleans than Weir does.
  const bool is_plain =
      !text.empty() && Trim(text) == text && !IsNumber(text) &&
      !IsOneOf(text, "null true false yes no on off") &&
      (std::isalnum(static_cast<unsigned char>(text[0])) != 0 || text[0] == '_') &&
      text.find_first_of(",[]{}:#?\"'") == std::string::npos &&
      std::ranges::none_of(characters, IsControl);
  return is_plain ? text : QuotedYaml(text);
}

std::vector<std::string> Entries(const Value& map) {
  std::vector<std::string> entries;
  for (size_t i = 0; i < map.keys.size(); ++i) {
    if (map.items[i].IsNull()) continue;
    entries.push_back(Scalar(map.keys[i].text) + ": " + InlineYaml(map.items[i]));
  }
  return entries;
}

}  // namespace

std::string QuotedYaml(const std::string& text) {
  std::string quoted = "\"";
  for (const char32_t c : utf8::utf8to32(text)) {
    if (c == '"' || c == '\\') quoted += '\\';
    if (IsControl(c)) {
      quoted += c == '\n' ? "\\n" : fmt::format("\\u{:04X}", static_cast<uint32_t>(c));
    } else {
      utf8::append(c, quoted);
    }
  }
  return quoted + '"';
}

std::string InlineYaml(const Value& value) {
  if (value.IsNull()) return "null";
  if (value.IsMap()) return "{" + Join(Entries(value), ", ") + "}";
  if (value.kind == Value::Kind::kText) return Scalar(value.text);
  if (value.IsScalar()) return value.text;
  std::vector<std::string> items;
  for (const Value& item : value.items) items.push_back(InlineYaml(item));
  return "[" + Join(items, ", ") + "]";
}

std::string BlockYaml(const Value& map, size_t indent) {
  const std::vector<std::string> entries = Entries(map);
  return entries.empty() ? "{}" : Join(entries, "\n" + std::string(indent, ' '));
}

bool SameValue(const Value& a, const Value& b) {
  if (a.kind != b.kind) return false;
  if (a.IsList()) return std::ranges::equal(a.items, b.items, SameValue);
  if (!a.IsMap()) return a.IsNull() || a.text == b.text;
  return std::ranges::all_of(
             a.keys, [&](const Value& key) { return SameValue(a[key.text], b[key.text]); }) &&
         std::ranges::all_of(b.keys, [&](const Value& key) {
           return b[key.text].IsNull() || !a[key.text].IsNull();
         });
}

}  // namespace weir::editor
