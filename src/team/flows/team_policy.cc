#include "team/flows/team_policy.h"

#include <fmt/core.h>

#include "base/files.h"
#include "base/text.h"
#include "graph/flow.h"
#include "team/auth/authorized_session.h"

namespace weir::team {

TeamPolicy::TeamPolicy(const Caller& caller, const std::string& item, FlowGrants grants)
    : WorkerSandbox(caller.team, caller.user.id + "-" + item),
      caller_(caller),
      grants_(std::move(grants)) {}

std::optional<graph::Denial> TeamPolicy::DenyFile(const std::string& path,
                                                  const graph::ConnectionEntry* through) const {
  // A connection's binding has kept the path inside it.
  const bool is_allowed = through != nullptr ? path.starts_with(EscapeGlob(through->root) + "/") &&
                                                   path.find("/../") == std::string::npos
                          : IsUrl(path) ? caller_.team.settings.allow_urls
                                        : IsPlainPath(path);
  if (is_allowed) return std::nullopt;
  if (path.starts_with("http://") || path.starts_with("https://"))
    return graph::Denial{"this server's flows may not read URLs",
                         "an administrator can allow it with --allow-urls"};
  return graph::Denial{fmt::format("'{}' is not one of this flow's files", path),
                       "upload it, or read it through a connection"};
}

std::optional<graph::Denial> TeamPolicy::DenyLanguage(const lang::Language& language) const {
  if (caller_.team.interpreters.contains(std::string(language.kind))) return std::nullopt;
  return graph::Denial{
      fmt::format("this server runs no {} nodes", language.label),
      fmt::format("an administrator can allow them with --interpreter {}=PATH", language.kind)};
}

std::optional<graph::Denial> TeamPolicy::DenyDownloadedExtensions() const {
  return graph::Denial{"a team server loads no extension that has to be downloaded"};
}

std::optional<graph::Denial> TeamPolicy::DenyOwnConnections() const {
  return graph::Denial{"on a team server an extract has no [[sources]]",
                       "grant it a connection, and name that as a query's source"};
}

std::optional<graph::Denial> TeamPolicy::DenyConnection(const std::string& name) const {
  if (grants_.connections.Find(name) != nullptr) return std::nullopt;
  if (grants_.withheld.contains(name))
    return graph::Denial{fmt::format("you do not have Connect on '{}'", name)};
  return graph::Denial{fmt::format("no connection '{}' is granted here", name),
                       "grant it under Connections"};
}

void TeamPolicy::RequireConnect(const std::string& name) const {
  if (grants_.withheld.contains(name))
    throw Error::Coded(kForbidden, "that needs Connect on the connection's folder");
}

graph::InterpreterPaths TeamPolicy::ChooseInterpreters(graph::InterpreterPaths /*written*/) const {
  return caller_.team.interpreters;
}

graph::StoredTable TeamPolicy::FindDatasource(const std::string& reference) const {
  return grants_.find_datasource(reference);
}

std::string TeamPolicy::PlacePublishedFile(const std::string& written,
                                           const std::string& environment) const {
  const std::string name = weir::NameOf(written);
  return JoinPath(graph::ExportFolder(environment),
                  IsPlainPath(name) && name.size() > 1 ? name : "published.duckdb");
}

graph::SourceSet TeamPolicy::SourcesOf(const graph::Node& node) const {
  graph::SourceSet sources = SourcesOfConnection(node.kind_traits().connection);
  // The error for one that was not found may suggest any name that the user sees.
  for (const auto& [name, table] : node.datasources)
    sources.insert(table.item.empty() ? caller_.user.id : table.item);
  for (const lang::Binding& binding : node.code.bindings)
    sources.merge(SourcesOfConnection(binding.connection));
  for (const lang::DatabaseRead& read : node.code.reads)
    sources.merge(SourcesOfConnection(read.connection));
  if (node.code.exported) sources.merge(SourcesOfConnection(node.code.exported->connection));
  return sources;
}

graph::SourceSet TeamPolicy::SourcesOfConnection(const std::string& name) const {
  if (name.empty()) return {};
  const auto id = grants_.connection_ids.find(name);
  return {id != grants_.connection_ids.end() ? id->second : caller_.user.id};
}

bool TeamPolicy::IsDeleted(const std::string& source) const {
  return !FindItem(AuthorizedSession(caller_).records(), source);
}

// It asks once for each list, since a flow's results have only a few.
std::function<bool(const std::string& sources)> TeamPolicy::MakeSourceCheck() const {
  return [caller = caller_,
          known = std::map<std::string, bool>{{"", true}}](const std::string& sources) mutable {
    if (!known.contains(sources))
      known[sources] = AuthorizedSession(caller).MayReadAll(Split(sources, ' '));
    return known[sources];
  };
}

}  // namespace weir::team
