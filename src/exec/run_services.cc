#include "exec/run_services.h"

#include <fmt/core.h>

#include "base/hash.h"
#include "base/text.h"
#include "exec/worker_settings.h"

namespace weir::exec {
namespace {

// Its worker can load its libraries while the store is being made.
bool IsFirstRun(const graph::Flow& flow, const ServiceOptions& options) {
  return options.opens_store && options.access == store::Store::Access::kWrite &&
         options.pool == nullptr && flow.host == graph::HostPolicy::OwnMachine() &&
         !StatFile(flow.file.folder + "/.weir");
}

}  // namespace

RunServices::RunServices(const graph::Flow& flow, const ServiceOptions& options)
    : flow_(flow),
      started_worker_(IsFirstRun(flow, options) ? Worker::StartProgram() : nullptr),
      store_(flow.file.folder, options.opens_store ? options.access : store::Store::Access::kNone,
             options.on_wait, flow.host->TemporaryFolder(), flow.host->MakeSourceCheck()),
      settings_(FlowSettings(flow, store_, options.access, options.memory_limit)),
      pool_(options.pool),
      last_(flow.nodes.size()),
      departed_(store_.CurrentResults(flow_id())) {
  for (size_t i = 0; i < flow.nodes.size(); ++i) {
    auto found = departed_.extract(flow.nodes[i].id);
    if (!found.empty()) last_[i] = std::move(found.mapped());
  }
  tables_.ShowIn(last_, options.access != store::Store::Access::kWrite);
}

Worker& RunServices::worker() {
  if (!worker_)
    worker_ = pool_ != nullptr ? pool_->Lease(settings_)
                               : std::make_shared<Worker>(settings_, std::move(started_worker_));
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
