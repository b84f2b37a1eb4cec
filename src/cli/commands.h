#pragma once

#include "cli/argument_parser.h"

// The function that adds each command, in the order of `weir --help`. It is in the command's file.
// clang-format off
#define WEIR_EACH_COMMAND(each) \
  each(AddInitCommand) \
  each(AddRunCommand) \
  each(AddCheckCommand) \
  each(AddStatusCommand) \
  each(AddListCommand) \
  each(AddServeCommand) \
  each(AddBackupCommand) \
  each(AddRestoreCommand) \
  each(AddLspCommand) \
  each(AddRefreshCommand) \
  each(AddRollbackCommand) \
  each(AddTablesCommand) \
  each(AddConnectionsCommand) \
  each(AddShowCommand) \
  each(AddQueryCommand) \
  each(AddTestCommand) \
  each(AddDiffCommand) \
  each(AddLineageCommand) \
  each(AddReportCommand) \
  each(AddCompileCommand) \
  each(AddLogCommand) \
  each(AddTemplatesCommand) \
  each(AddGcCommand)
// clang-format on

namespace weir::cli {

#define WEIR_DECLARE(add) void add(ArgumentParser& parser);
WEIR_EACH_COMMAND(WEIR_DECLARE)
#undef WEIR_DECLARE

}  // namespace weir::cli
