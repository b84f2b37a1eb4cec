#pragma once

#include <map>
#include <string>

#include "graph/flow.h"

namespace weir::graph {

// The built-in template for the path's extension; empty when there is none.
std::string LoaderOf(const std::string& path);

// The file for this id, if there is one. Reports when there are several.
std::optional<std::string> OnlyFile(const FoundFiles::ById& files, const std::string& id,
                                    const Location& wanted_at, Problems& problems);

// The same for an entry that does not say what it runs: its code, or else its data. `kind` is as
// written. Empty when there is no such file.
std::string FileOfEntry(const FoundFiles& found, const std::string& id, const std::string& kind,
                        const Location& wanted_at, Problems& problems);

// Finds the definitions that nodes name, and reads each once. Every method reports why it cannot,
// and returns null.
class Library {
 public:
  Library(Flow& flow, Problems& problems) : flow_(flow), problems_(problems) {}

  const lang::Definition* FromFile(const std::string& path, const Location& wanted_at);
  // Code in another language. `outputs` is empty for the one named `default`.
  const lang::Definition* FromProgram(const std::string& path, const lang::Language& language,
                                      const std::vector<std::string>& outputs,
                                      const Location& wanted_at);
  // templates/NAME.sql, or else the built-in of that name.
  const lang::Definition* FromTemplate(const Value& name);
  // The built-in loader for the path's extension, with its output named `default`.
  const lang::Definition* ForSource(const Value& path);

  bool IsBuiltIn(const lang::Definition* definition) const;
  // The built-in templates and the project's own, sorted.
  std::vector<std::string> TemplateNames() const;

 private:
  const lang::Definition* BuiltIn(const std::string& name, bool as_source);

  Flow& flow_;
  Problems& problems_;
  std::map<std::string, const lang::Definition*> files_;
  std::map<std::pair<std::string, bool>, const lang::Definition*> built_ins_;
};

}  // namespace weir::graph
