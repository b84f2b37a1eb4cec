#include "commands/watch.h"

#include <algorithm>

#include <fmt/core.h>

#include "base/hash.h"
#include "commands/flow_session.h"
#include "commands/housekeeping.h"
#include "load/folder/found_nodes.h"

namespace weir::commands {

std::string Watch::Stamp() const {
  std::string all;
  const auto add = [&](const std::string& path) { all += path + FileIdentity(path); };
  try {
    for (const std::string& file : files_) add(file);
    for (const std::string& pattern : patterns_)
      std::ranges::for_each(FindFiles("/", pattern), add);
    if (runs_ == Runs::kIgnored) return Digest(all);
    for (const store::RunRecord& last : RunHistory(options_, 1)) all += std::to_string(last.id);
  } catch (const Error& error) {
    all += error.what();
  }
  return Digest(all);
}

void Watch::FindPatterns() {
  try {
    const FlowSession session({.flow = options_, .pool = &pool_});
    const std::string& folder = session.flow.file.folder;
    files_ = session.flow.sources.Names();
    files_.insert(files_.end(),
                  {session.flow.file.name, graph::kLayoutFile, graph::kConnectionsFile});
    for (std::string& file : files_) file = JoinPath(folder, file);
    patterns_ = {EscapeGlob(folder) + "/templates/*.sql", EscapeGlob(folder) + "/components/*.yaml",
                 EscapeGlob(folder) + "/macros/**/*.sql"};
    if (session.flow.found) {
      for (const char* name : load::kDataFolders)
        patterns_.push_back(fmt::format("{}/{}/**", EscapeGlob(session.flow.resources), name));
      for (const char* name : load::kCodeFolders) {
        for (const char* extension : {"sql", "py", "[rR]", "js"})
          patterns_.push_back(fmt::format("{}/{}/**/*.{}", EscapeGlob(folder), name, extension));
      }
    }
    for (const plan::SqlTraits& traits : session.checked.traits()) {
      for (const plan::FileRead& file : traits.files) {
        if (!IsUrl(file.pattern))
          patterns_.push_back(JoinPath(EscapeGlob(session.flow.resources), file.pattern));
      }
    }
  } catch (const Error&) {
    // The flow is gone for now, and the stamp changes when it is back.
  }
}

bool Watch::HasChanged() {
  if (Stamp() == stamp_) return false;
  FindPatterns();
  stamp_ = Stamp();
  return true;
}

}  // namespace weir::commands
