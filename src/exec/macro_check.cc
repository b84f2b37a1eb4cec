#include "exec/macro_check.h"

#include <fmt/core.h>

#include <algorithm>
#include <optional>
#include <vector>

#include "base/bytes.h"
#include "base/hash.h"
#include "exec/engine_name.h"
#include "graph/flow_macros.h"
#include "sql/functions.h"

namespace weir::exec {

void CheckMacros(RunServices& services, Problems& problems) {
  const protocol::Settings& settings = services.worker_settings();
  const std::string key =
      Digest(std::string(EngineName()) + ToBytes(settings.macros) + ToBytes(settings.extensions));
  std::optional<std::string> known = services.Recall(key);
  if (!known) {
    const SideJobs::Answer& answer =
        services.side_jobs().Get(key, [] { return protocol::MacroJob(); });
    if (const protocol::Failure* failure = answer.failure())
      throw Error::Failed("cannot check the macros: " + failure->message);
    services.Remember(key, known.emplace(ToBytes(answer.rows)));
  }
  // Checking loads no extension, since that may need the network.
  const bool lacks_extension =
      settings.extensions.empty() &&
      !std::ranges::all_of(services.flow().extensions, sql::IsProvidedExtension);
  for (const Row& row : FromBytes<std::vector<Row>>(std::move(*known))) {
    const lang::Macro* macro = graph::FindMacro(services.flow(), row.at(0).value_or(""));
    const std::string why = row.at(1).value_or("");
    if (macro == nullptr || (lacks_extension && why.find("with name") != std::string::npos))
      continue;
    problems.AddError("invalid-macro", macro->location,
                      fmt::format("the macro {}() cannot be used: {}", macro->name, why));
  }
}

std::string DigestOfMacros(const graph::Flow& flow, const graph::Node& node) {
  std::string text;
  for (const size_t macro : node.macros)
    text += flow.macros[macro].name + flow.macros[macro].fingerprint;
  return text.empty() ? text : Digest(text);
}

}  // namespace weir::exec
