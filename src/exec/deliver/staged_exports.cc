#include "exec/deliver/staged_exports.h"

#include "store/ownership.h"

namespace weir::exec {

std::string ExportPath(const graph::Flow& flow, const lang::Export& exported) {
  if (!exported.connection.empty()) return exported.destination;
  return graph::ExportFolder(flow.environment) + "/" + exported.destination;
}

StagedFile StageExport(RunServices& services, const lang::Export& exported) {
  store::Store& store = services.store();
  if (exported.table) return StagedFile(store.objects().NewStagingPath());
  return store.Stage(
      IsUrl(exported.destination)
          ? store.objects().NewStagingPath() + "/" + NameOf(exported.destination)
          : JoinPath(services.flow().file.folder, ExportPath(services.flow(), exported)));
}

void CheckDestination(RunServices& services, const graph::Node& node, const StagedFile& file,
                      store::NodeReport& report) try {
  store::CheckReplaceable(services.store(), services.flow_id().flow, file.staged(),
                          file.destination());
} catch (const Error& error) {
  report.errors.push_back(Diagnose("export-refused",
                                   node.Blame(node.code.exported.value().location),
                                   error.diagnostics().at(0).message, error.diagnostics()[0].hint));
}

}  // namespace weir::exec
