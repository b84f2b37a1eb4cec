#include "ide/missing_column.h"

#include <array>
#include <string_view>
#include <utility>
#include <vector>

#include "base/text.h"

namespace weir::ide {
namespace {

// DuckDB lists them as "name" or "table.name". They include the columns of subqueries.
std::vector<std::string> CandidateBindings(std::string_view message) {
  const size_t start = message.find("Candidate bindings: ");
  if (start == std::string_view::npos) return {};
  const std::vector<std::string> parts =
      Split(message.substr(start, message.find('\n', start) - start), '"');
  std::vector<std::string> names;
  for (size_t i = 1; i < parts.size(); i += 2)
    names.push_back(parts[i].substr(parts[i].rfind('.') + 1));
  return names;
}

}  // namespace

std::string MissingColumn(const Diagnostic& problem) {
  using Around = std::pair<std::string_view, std::string_view>;
  constexpr std::array kMessages = {
      Around{"Referenced column \"", "\" not found"},
      Around{"does not have a column named \"", "\""}, Around{"Column \"", "\" in EXCLUDE list"},
      Around{"Column \"", "\" in REPLACE list"}, Around{"Column \"", "\" does not exist on"}};
  if (problem.code != "query-failed") return {};
  for (const auto& [before, after] : kMessages) {
    const size_t found = problem.message.find(before);
    if (found == std::string_view::npos) continue;
    const size_t start = found + before.size();
    const size_t end = problem.message.find(after, start);
    if (end != std::string_view::npos) return problem.message.substr(start, end - start);
  }
  return {};
}

std::string SuggestColumn(const Diagnostic& problem, const NodeContext& context,
                          const Vocabulary& vocabulary) {
  const std::string missing = MissingColumn(problem);
  std::vector<std::string> names = CandidateBindings(problem.message);
  for (const KnownTable& input : context.inputs) {
    for (const KnownColumn& column : input.columns) names.push_back(column.name);
  }
  std::erase_if(names, [&](const std::string& name) { return SameWord(name, missing); });
  const std::string hint = Suggest(missing, names);
  for (const std::string& name : names) {
    if (hint == "did you mean '" + name + "'?")
      return "did you mean '" + NameInSql(name, vocabulary) + "'?";
  }
  return {};
}

}  // namespace weir::ide
