#include "plan/selection.h"

#include <fmt/core.h>
#include <fnmatch.h>

#include <functional>
#include <optional>
#include <set>
#include <string_view>

#include "base/files.h"
#include "base/text.h"
#include "graph/graph.h"

namespace weir::plan {
namespace {

using NodeMatcher = std::function<bool(const graph::Node&)>;

std::vector<bool> NodesWhere(const graph::Flow& flow, const NodeMatcher& matches) {
  std::vector<bool> marked(flow.nodes.size());
  for (size_t i = 0; i < marked.size(); ++i) marked[i] = matches(flow.nodes[i]);
  return marked;
}

void AddMarks(const std::vector<bool>& more, std::vector<bool>& marked) {
  for (size_t i = 0; i < marked.size(); ++i) marked[i] = marked[i] || more[i];
}

// Whether `name` is what the pattern names, or is inside that.
bool IsOrIsInside(const std::string& name, const std::string& pattern) {
  return (name + "/").starts_with(pattern + "/") ||
         (Contains(pattern, '*') && fnmatch(pattern.c_str(), name.c_str(), FNM_LEADING_DIR) == 0);
}

std::vector<bool> NodesWithTag(const graph::Flow& flow, const std::string& tag,
                               Problems& problems) {
  const std::vector<bool> marked =
      NodesWhere(flow, [&](const graph::Node& node) { return Contains(node.tags, tag); });
  if (Contains(marked, true)) return marked;
  std::set<std::string> tags;
  for (const graph::Node& node : flow.nodes) tags.insert(node.tags.begin(), node.tags.end());
  problems.AddError("unknown-tag", {}, fmt::format("no node has the tag '{}'", tag),
                    Suggest(tag, {tags.begin(), tags.end()}));
  return marked;
}

std::vector<bool> NodesInPath(const graph::Flow& flow, const std::string& written) {
  std::string path =
      NormalPath(written.starts_with('/') ? RelativePath(flow.file.folder, written) : written);
  if (path.ends_with('/')) path.pop_back();
  return NodesWhere(flow, [&](const graph::Node& node) {
    return path == "." || (!path.empty() && IsOrIsInside(NormalPath(node.Path()), path));
  });
}

std::vector<bool> NodesNamed(const graph::Flow& flow, const std::string& name, Problems& problems) {
  if (name.starts_with("tag:"))
    return NodesWithTag(flow, name.substr(name.find(':') + 1), problems);
  const bool is_path = name.starts_with("path:");
  const std::string path = is_path ? name.substr(name.find(':') + 1) : name;
  std::vector<bool> marked = NodesWhere(
      flow, [&](const graph::Node& node) { return !is_path && IsOrIsInside(node.id, name); });
  if (Contains(marked, true) || graph::NodeIndex(flow).FindInstance(name) != nullptr) return marked;
  marked = NodesInPath(flow, path);
  if (Contains(marked, true)) return marked;
  if (is_path ||
      (Contains(name, '/') && StatFile(JoinPath(flow.file.folder, Split(name, '/')[0])))) {
    problems.AddError("unknown-node", {}, fmt::format("no node has its file in '{}'", path));
  } else if (Contains(name, '*')) {
    problems.AddError("unknown-node", {}, fmt::format("no node matches '{}'", name));
  } else {
    graph::NodeIndex(flow).FindNode(Value::Text(name), problems);
  }
  return marked;
}

// A workbook is written whole, so its sheets come and go together.
void MarkOtherSheets(const graph::Flow& flow, std::vector<bool>& marked) {
  for (size_t i = 0; i < marked.size(); ++i) {
    if (!marked[i]) continue;
    for (const size_t sheet : flow.nodes[i].sheets) marked[sheet] = true;
  }
}

// Extends the excluded nodes by all that cannot do without them.
std::vector<bool> WithDependants(const graph::Flow& flow, std::vector<bool> out) {
  for (std::vector<bool> before; before != out;) {
    before = out;
    const std::vector<std::optional<size_t>> obstacles =
        FindObstacles(flow, [&](size_t node) { return !before[node]; });
    for (size_t i = 0; i < out.size(); ++i) {
      const graph::Node& node = flow.nodes[i];
      if (obstacles[i] && (node.code.exported || node.table)) out[i] = true;
    }
    graph::MarkDescendants(flow, out);
    MarkOtherSheets(flow, out);
  }
  return out;
}

}  // namespace

std::vector<bool> MatchNodes(const graph::Flow& flow, const std::vector<std::string>& selectors) {
  std::vector<bool> all(flow.nodes.size());
  Problems problems;
  for (const std::string& selector : selectors) {
    std::string_view name = Trim(selector);
    const bool with_ancestors = name.starts_with('+');
    if (with_ancestors) name.remove_prefix(1);
    const bool with_descendants = name.ends_with('+');
    if (with_descendants) name.remove_suffix(1);
    std::vector<bool> up = NodesNamed(flow, std::string(name), problems);
    std::vector<bool> down = up;
    if (with_ancestors) graph::MarkAncestors(flow, up);
    if (with_descendants) graph::MarkDescendants(flow, down);
    AddMarks(up, all);
    AddMarks(down, all);
  }
  if (problems.HasErrors()) throw Error(Error::Kind::kRefused, problems.Sorted());
  return all;
}

Selection Select(const graph::Flow& flow, const std::vector<std::string>& select,
                 const std::vector<std::string>& exclude, const NodeTest& can_run) {
  const size_t size = flow.nodes.size();
  std::vector<std::string> names;
  for (const std::string& selector : select) {
    std::string_view name = Trim(selector);
    name.remove_prefix(name.starts_with('+') ? 1 : 0);
    names.emplace_back(name.substr(0, name.size() - (name.ends_with('+') ? 1 : 0)));
  }
  Selection selection{MatchNodes(flow, names),
                      select.empty() ? std::vector(size, true) : MatchNodes(flow, select),
                      std::vector<bool>(size)};
  const std::vector<bool> excluded = MatchNodes(flow, exclude);
  const std::vector<bool> out = exclude.empty() ? excluded : WithDependants(flow, excluded);
  for (size_t i = 0; i < size; ++i) {
    selection.stranded[i] = selection.included[i] && out[i] && !excluded[i];
    selection.included[i] = selection.included[i] && !out[i];
  }
  MarkOtherSheets(flow, selection.included);
  selection.included = WithGuards(flow, std::move(selection.included),
                                  [&](size_t node) { return !out[node] && can_run(node); });
  return selection;
}

}  // namespace weir::plan
