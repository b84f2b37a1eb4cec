#pragma once

#include <string>

#include "base/value.h"

namespace weir::editor {

// In double quotes, with escapes that TOML shares.
std::string QuotedYaml(const std::string& text);
// A value on one line, valid wherever YAML takes one. Text is quoted unless it can only be text.
std::string InlineYaml(const Value& value);
// A map's entries on lines of their own. The first is not indented, and the last is not ended.
std::string BlockYaml(const Value& map, size_t indent);

// Regardless of the order of keys, and with a key whose value is null counting as absent.
bool SameValue(const Value& a, const Value& b);

}  // namespace weir::editor
