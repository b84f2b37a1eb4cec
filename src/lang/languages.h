#pragma once

#include <array>
#include <string>
#include <string_view>
#include <vector>

#include "base/text.h"

namespace weir::lang {

// One that a node can be written in, besides SQL.
struct Language {
  std::string_view kind;
  std::string_view label;
  std::string_view extension;
  std::string_view interpreter;  // Unless the flow names another.
  std::string_view runner;
  std::string_view to_install;
  std::string_view first_code;
  std::string_view function_head;  // What the line that defines the node's function starts with.

  // Those of the node's function that have no default, where it is written in the usual way.
  std::vector<std::string> RequiredArguments(const std::string& code) const;
};

inline constexpr std::array<Language, 3> kLanguages = {{
    {"python", "Python", "py", "python3", "runner.py",
     "Python 3.10 or later, with pyarrow and pandas", "def run(source):\n    return source\n",
     "def run"},
    {"r", "R", "R", "Rscript", "runner.R", "R 4, with the package arrow",
     "run <- function(source) {\n  source\n}\n", "run"},
    {"javascript", "JavaScript", "js", "node", "runner.mjs", "Node.js 20.6 or later",
     "export default function ({ source }) {\n  return source;\n}\n", "export default"},
}};

// `extension` is in lower case. Null for that of any other file.
inline const Language* LanguageOfExtension(std::string_view extension) {
  for (const Language& language : kLanguages) {
    if (SameWord(language.extension, extension)) return &language;
  }
  return nullptr;
}

// Null for any other kind.
constexpr const Language* FindLanguage(std::string_view kind) {
  for (const Language& language : kLanguages) {
    if (language.kind == kind) return &language;
  }
  return nullptr;
}

}  // namespace weir::lang
