#pragma once

#include <optional>
#include <span>

#include "lang/definition.h"

namespace weir::lang {

struct Directive {
  std::string_view name;
  Location name_location;
  std::string_view argument;
  Location argument_location;
};

struct DirectiveRule {
  std::string_view name;
  std::string_view argument;  // An example of what follows the name.
  std::string_view summary;
};

struct TypeRule {
  // What the type's brackets hold.
  enum class Argument { kNone, kChoices, kConnection, kInput, kSchemaName };

  std::string_view name;
  ParameterType type;
  std::string_view summary;
  Argument argument = Argument::kNone;
  bool may_be_listed = false;
};

std::span<const DirectiveRule> DirectiveRules();
std::span<const TypeRule> TypeRules();

Directive SplitDirective(const sql::Token& token, const SourceFile& file);
// A directive counts only when nothing precedes it on its line.
bool StartsLine(const sql::Token& token, std::string_view text);

// The declared names that the brackets of this type can hold.
std::vector<std::string> TypeArguments(const TypeRule& rule, const Definition& definition);

// Parses `name: type = default`, the text after `-- @param`. Nothing when it has no usable name.
std::optional<Parameter> ParseParameter(const Location& text, Problems& problems);

// Checks that a type such as `column(source)` names a declaration of the right kind.
void CheckTypeArgument(const Parameter& parameter, const Definition& definition,
                       Problems& problems);

}  // namespace weir::lang
