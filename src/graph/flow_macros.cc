#include "graph/flow_macros.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>
#include <string>

#include "base/files.h"
#include "base/text.h"

namespace weir::graph {
namespace {

// Puts each macro after those that it calls, which DuckDB needs.
class MacroSorter {
 public:
  MacroSorter(std::map<std::string, lang::Macro> macros, Problems& problems)
      : macros_(std::move(macros)), problems_(problems) {}

  std::vector<lang::Macro> Sort() && {
    while (!macros_.empty()) Place(macros_.begin()->first);
    return std::move(sorted_);
  }

 private:
  void Place(const std::string& name) {
    constexpr size_t kDeepest = 100;
    auto entry = macros_.extract(name);
    const lang::Macro& macro = entry.mapped();
    path_.push_back(entry.key());
    for (const sql::MappedSql& query : macro.queries) {
      for (const std::string& called : lang::CalledNames(query.text())) {
        if (Contains(path_, called) || (macros_.contains(called) && path_.size() == kDeepest)) {
          problems_.AddError("cycle", macro.location,
                             "macros form a cycle, or nest deeper than 100: " +
                                 Join(path_, " -> ") + " -> " + called);
        } else if (macros_.contains(called)) {
          Place(called);
        }
      }
    }
    path_.pop_back();
    sorted_.push_back(std::move(entry.mapped()));
  }

  std::map<std::string, lang::Macro> macros_;
  Problems& problems_;
  std::vector<std::string> path_;
  std::vector<lang::Macro> sorted_;
};

std::map<std::string, lang::Macro> ReadMacroFiles(Flow& flow, Problems& problems) {
  const auto is_sql = [](const std::string& name) { return ExtensionOf(name) == "sql"; };
  std::map<std::string, lang::Macro> macros;
  std::set<std::string> ambiguous;
  for (const std::string& path : flow.sources.List(flow.file.folder, kMacroFolder, is_sql)) {
    const SourceFile* file = flow.sources.Read(flow.file.folder, path, {}, problems);
    if (file == nullptr) continue;
    for (const lang::Macro& macro : lang::ParseMacros(*file, problems)) {
      const auto [first, is_new] = macros.try_emplace(Lower(macro.name), macro);
      if (is_new) continue;
      ambiguous.insert(first->first);
      problems.AddError("duplicate-name", macro.location,
                        fmt::format("{} has a macro '{}' already",
                                    first->second.location.file->name, macro.name));
    }
  }
  for (const std::string& name : ambiguous) macros.erase(name);
  return macros;
}

}  // namespace

void ReadMacros(Flow& flow, Problems& problems) {
  Problems own;
  flow.macros = MacroSorter(ReadMacroFiles(flow, own), own).Sort();
  flow.uses_macro.assign(flow.macros.size(), flow.found.has_value());
  for (Diagnostic problem : own.all()) {
    if (!flow.found) problem.severity = Severity::kWarning;
    problems.Add(std::move(problem));
  }
}

const lang::Macro* FindMacro(const Flow& flow, std::string_view name) {
  const auto found = std::ranges::find_if(
      flow.macros, [&](const lang::Macro& macro) { return SameWord(macro.name, name); });
  return found == flow.macros.end() ? nullptr : &*found;
}

std::vector<size_t> MacrosCalledBy(const Flow& flow, const Node& node) {
  if (flow.macros.empty() || node.kind_traits().code != KindTraits::Code::kDuckDbSql) return {};
  std::set<std::string> names;
  const auto add = [&](const sql::MappedSql& sql) {
    for (std::string& name : lang::CalledNames(sql.text())) names.insert(std::move(name));
  };
  for (const lang::Query& query : node.code.queries) add(query.sql);
  std::vector<size_t> called;
  for (size_t i = flow.macros.size(); i-- > 0;) {
    if (!names.contains(Lower(flow.macros[i].name))) continue;
    called.insert(called.begin(), i);
    std::ranges::for_each(flow.macros[i].queries, add);
  }
  return called;
}

}  // namespace weir::graph
