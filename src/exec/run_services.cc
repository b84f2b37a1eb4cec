#include "exec/run_services.h"

#include <fmt/core.h>

#include "base/hash.h"
#include "base/text.h"

namespace weir::exec {

RunServices::RunServices(const graph::Flow& flow, Backend& backend)
    : flow_(flow),
      backend_(backend),
      last_(flow.nodes.size()),
      departed_(store_.CurrentResults(flow_id())) {
  for (size_t i = 0; i < flow.nodes.size(); ++i) {
    auto found = departed_.extract(flow.nodes[i].id);
    if (!found.empty()) last_[i] = std::move(found.mapped());
  }
  tables_.ShowIn(last_, backend.options().access != store::Store::Access::kWrite);
}

Worker& RunServices::worker() {
  if (worker_ == nullptr) worker_ = &backend_.WorkerFor(settings_);
  return *worker_;
}

bool RunServices::IsWithheld(size_t node) {
  if (!withheld_) withheld_ = store_.WithheldNodes(flow_id());
  if (flow_.nodes[node].table && last_[node]) return false;
  return tables_.IsWithheld(node) || Contains(*withheld_, flow_.nodes[node].id);
}

protocol::Relation RunServices::RowsOf(const store::Output& output) {
  if (output.table() != nullptr) return clusters_.Fetch(output);
  if (const auto* table = std::get_if<store::GenerationTable>(&output.place))
    return {.path = table->path, .table = table->name};
  return RelationOf(output, store_.objects());
}

std::optional<std::string> RunServices::Recall(const std::string& key) {
  const std::optional<std::string> known = pool() != nullptr ? pool()->Recall(key) : std::nullopt;
  return known ? known : store_.Recall(key);
}

void RunServices::Remember(const std::string& key, const std::string& value) {
  if (pool() != nullptr) pool()->Remember(key, value);
  store_.Remember(key, value);
}

std::string RunServices::IdentityOf(const plan::FileRead& file) {
  const std::string& pattern = file.pattern;
  if (IsUrl(pattern)) return remote_files_.IdentityOf(file);
  const std::vector<std::string> paths = FindFiles(flow_.resources, pattern);
  if (paths.empty() && !file.may_be_absent) {
    const std::string folder = FolderOf(pattern);
    std::vector<std::string> neighbours =
        Glob(flow_.resources, JoinPath(folder == "." ? "" : folder, "*"));
    const std::string hint = Suggest(pattern, neighbours);
    throw Error(Error::Kind::kFailed, {Diagnose("missing-file", file.location,
                                                fmt::format("no file matches '{}'", file.pattern),
                                                hint.starts_with("did") ? hint : "")});
  }
  std::string identity;
  for (const std::string& path : paths) {
    identity += path + '\0' + FileIdentity(JoinPath(flow_.resources, path)) + '\0';
  }
  return Digest(identity);
}

}  // namespace weir::exec
