#pragma once

#include <string>

#include "exec/run_services.h"
#include "store/node_report.h"

// An export is first written to a staged file, which only the commit lets out.

namespace weir::exec {

struct StagedExport {
  StagedFile file;
  std::string schema;  // These two are of the rows for a table.
  std::string digest;
};

// As a report gives it: a table, a URL, or a file from the flow's folder.
std::string ExportPath(const graph::Flow& flow, const lang::Export& exported);
StagedFile StageExport(RunServices& services, const lang::Export& exported);
// Adds an error to the report unless this flow may replace what is at the file's destination.
void CheckDestination(RunServices& services, const graph::Node& node, const StagedFile& file,
                      store::NodeReport& report);

}  // namespace weir::exec
