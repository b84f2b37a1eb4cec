#include "commands/connections.h"

#include <fmt/core.h>

#include <filesystem>
#include <map>

#include "base/text.h"
#include "exec/remote_files.h"
#include "exec/worker_settings.h"
#include "load/load_flow.h"
#include "sql/dialect_traits.h"

namespace weir::commands {
namespace {

struct Declared {
  graph::Flow flow;
  std::vector<std::string> names;
};

Declared Declare(const graph::FlowOptions& options) {
  const std::optional<FileStatus> status = StatFile(options.path);
  if (!status) throw Error::Refused(fmt::format("there is no '{}'", options.path));
  const std::string folder =
      std::filesystem::canonical(status->is_folder ? options.path : FolderOf(options.path));
  const bool reads_files = options.host->GivenConnections() == nullptr;
  const bool only_extract = reads_files && status->is_folder &&
                            !StatFile(folder + "/connections.yaml") &&
                            StatFile(JoinPath(folder, graph::kDefaultExtract));
  Problems problems;
  if (only_extract || (reads_files && ExtensionOf(options.path) == "toml")) {
    const std::string path = only_extract ? JoinPath(folder, graph::kDefaultExtract) : options.path;
    Declared declared{load::LoadFlow({path, options.environment}, problems)};
    if (problems.HasErrors()) throw Error(Error::Kind::kRefused, problems.Sorted());
    for (const graph::Node& node : declared.flow.nodes) {
      for (const lang::DatabaseRead& read : node.code.reads) {
        if (!Contains(declared.names, read.connection)) declared.names.push_back(read.connection);
      }
    }
    return declared;
  }
  Declared declared;
  declared.flow.file.folder = folder;
  declared.flow.connections = graph::Connections(folder, options.environment, options.host);
  declared.names = declared.flow.connections.Names(problems);
  if (problems.HasErrors()) throw Error(Error::Kind::kRefused, problems.Sorted());
  return declared;
}

ConnectionInfo Describe(const std::string& name, const graph::ConnectionEntry& entry) {
  ConnectionInfo info{name, entry.type, entry.root};
  if (entry.can_read) info.capabilities.emplace_back("read");
  if (entry.can_write) info.capabilities.emplace_back("write");
  // An ODBC connection string may hold a password under any name.
  if (const std::optional<sql::Endpoint>& at = entry.endpoint;
      at && !sql::TraitsOf(at->dialect).HasConnectionString()) {
    info.address = at->host + (at->port != 0 ? fmt::format(":{}", at->port) : "") +
                   (at->host.empty() ? "" : "/") + at->database;
  }
  return info;
}

}  // namespace

std::vector<ConnectionInfo> ListConnections(const graph::FlowOptions& options, bool test,
                                            const std::optional<std::string>& only) {
  if (only) options.host->RequireConnect(*only);
  Declared declared = Declare(options);
  if (only) declared.names = {*only};
  protocol::Settings settings = exec::ReaderSettings(declared.flow.file.folder, *options.host);
  settings.parallel_jobs = 8;
  exec::Worker worker(settings);
  std::vector<ConnectionInfo> infos;
  std::map<uint64_t, size_t> tests;
  for (const std::string& name : declared.names) {
    Problems problems;
    const graph::ConnectionEntry* entry =
        declared.flow.connections.Find(Value::Text(name), problems);
    infos.push_back(entry != nullptr ? Describe(name, *entry)
                                     : ConnectionInfo{.name = name, .problems = problems.Sorted()});
    if (entry == nullptr || !test) continue;
    if (entry->endpoint) {
      tests[worker.Submit(protocol::CatalogJob{*entry->endpoint})] = infos.size() - 1;
    } else if (entry->type == "s3") {
      tests[worker.Submit(protocol::ListJob{exec::BucketOf(*entry),
                                            entry->root + "/.weir-test*"})] = infos.size() - 1;
    } else if (!StatFile(entry->root).value_or(FileStatus()).is_folder) {
      infos.back().problems = {
          Diagnose("connection-failed", {}, "there is no folder " + entry->root)};
    }
  }
  while (!tests.empty()) {
    const std::optional<protocol::Reply> reply = worker.Receive(std::chrono::seconds(1));
    if (!reply) continue;
    ConnectionInfo& info = infos[tests.extract(reply->id).mapped()];
    if (const auto* failure = std::get_if<protocol::Failure>(&reply->body)) {
      info.problems = {Diagnose("connection-failed", {}, failure->message, failure->hint)};
    }
  }
  return infos;
}

protocol::Catalog BrowseConnection(const graph::FlowOptions& options,
                                   const std::vector<std::string>& path) {
  options.host->RequireConnect(path.at(0));
  Declared declared = Declare(options);
  Problems problems;
  const graph::ConnectionEntry* entry =
      declared.flow.connections.Find(Value::Text(path.at(0)), problems);
  if (entry == nullptr) throw Error(Error::Kind::kRefused, problems.Sorted());
  if (!entry->endpoint)
    throw Error::Refused(fmt::format("connection '{}' is not a database", path[0]));
  exec::Worker worker(exec::ReaderSettings(declared.flow.file.folder, *options.host));
  const protocol::Reply reply =
      worker.Call(protocol::CatalogJob{*entry->endpoint, {path.begin() + 1, path.end()}});
  if (const auto* failure = std::get_if<protocol::Failure>(&reply.body))
    throw Error::Failed(failure->message, failure->hint);
  return std::get<protocol::Catalog>(reply.body);
}

}  // namespace weir::commands
