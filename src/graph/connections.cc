#include "graph/connections.h"

#include <fmt/core.h>

#include <cstdlib>

#include "base/files.h"
#include "base/observed_files.h"
#include "base/text.h"
#include "base/yaml.h"
#include "graph/endpoints.h"
#include "graph/value_fields.h"
#include "sql/dialect_traits.h"

namespace weir::graph {
namespace {

constexpr std::string_view kEntryKeys = "capabilities timeout_secs";
constexpr std::string_view kS3Keys =
    "url endpoint region access_key_id secret_access_key "
    "session_token";

void ReadCapabilities(const Fields& fields, ConnectionEntry& connection, Problems& problems) {
  if (fields.Any("capabilities") != nullptr) connection.can_read = false;
  for (const Value& capability : fields.List("capabilities").items) {
    connection.can_read |= capability.text == "read";
    connection.can_write |= capability.text == "write";
    if (capability.text == "read" || capability.text == "write") continue;
    problems.AddError("invalid-value", capability.location, "a capability is read or write");
  }
}

void ReadBucket(const Fields& fields, const Location& where, ConnectionEntry& connection,
                Problems& problems) {
  const auto without_slash = [](std::string text) {
    return text.erase(text.find_last_not_of('/') + 1);
  };
  connection.root = without_slash(ExpandSecrets(fields.RequiredScalar("url"), problems));
  connection.region = ExpandSecrets(fields.Scalar("region"), problems);
  if (connection.region.empty()) connection.region = "us-east-1";
  connection.service = without_slash(ExpandSecrets(fields.Scalar("endpoint"), problems));
  if (connection.service.empty())
    connection.service = "https://s3." + connection.region + ".amazonaws.com";
  connection.key_id = ExpandSecrets(fields.Scalar("access_key_id"), problems);
  connection.secret = ExpandSecrets(fields.Scalar("secret_access_key"), problems);
  connection.session_token = ExpandSecrets(fields.Scalar("session_token"), problems);
  if (problems.HasErrors()) return;
  const auto refuse = [&](const char* message) {
    problems.AddError("invalid-value", where, message);
  };
  if (!connection.root.starts_with("s3://") ||
      connection.root.find_first_of("@*?[") != std::string::npos) {
    refuse("'url' is s3://BUCKET or s3://BUCKET/PREFIX");
  }
  if (!connection.service.starts_with("http://") && !connection.service.starts_with("https://")) {
    refuse("'endpoint' starts with https:// or http://");
  }
  if (connection.key_id.empty() != connection.secret.empty()) {
    refuse("access_key_id and secret_access_key go together");
  }
  if ((connection.key_id + connection.session_token).find_first_of("\r\n") != std::string::npos) {
    refuse("a key or token holds a line break");
  }
}

bool CanBeEngine(std::optional<sql::Dialect> dialect) {
  return dialect && sql::TraitsOf(*dialect).connection.can_be_cluster;
}

std::string ReadWorkingSchema(const Fields& fields, Problems& problems) {
  const Value* name = fields.Scalar("working_schema");
  if (name == nullptr) return "weir_work";
  if (!IsIdentifier(name->text)) {
    problems.AddError("invalid-value", name->location,
                      "'working_schema' is a name of letters, digits and underscores");
  }
  return name->text;
}

std::optional<ConnectionEntry> ReadEntry(const Value& entry, const std::string& folder,
                                         std::string_view other_keys, Problems& problems) {
  const Value* type = entry.Find("type");
  ConnectionEntry connection{.type = type != nullptr ? type->text : ""};
  const std::optional<sql::Dialect> dialect = sql::FindDialect(connection.type);
  if (!dialect && connection.type != "s3" && connection.type != "folder") {
    problems.AddError("invalid-connection", (type != nullptr ? *type : entry).location,
                      type != nullptr ? fmt::format("unknown type '{}'", type->text)
                                      : "a connection needs 'type'",
                      Suggest(connection.type, ConnectionTypes()));
    return std::nullopt;
  }
  const Fields fields(
      entry, "a connection",
      fmt::format("type description {} {}", ConnectionKeys(connection.type), other_keys), problems);
  if (CanBeEngine(dialect)) connection.working_schema = ReadWorkingSchema(fields, problems);
  ReadCapabilities(fields, connection, problems);
  if (dialect) {
    connection.endpoint = ReadEndpoint(*dialect, fields, folder, problems);
    connection.timeout_secs = fields.Integer("timeout_secs", 1).value_or(0);
  } else if (connection.type == "s3") {
    ReadBucket(fields, entry.location, connection, problems);
  } else {
    connection.root =
        NormalPath(JoinPath(folder, ExpandSecrets(fields.RequiredScalar("path"), problems)));
  }
  return problems.HasErrors() ? std::nullopt : std::optional(std::move(connection));
}

// A line of a connection may hold a secret.
void AddWithoutLines(const Problems& own, const Location& harmless, Problems& problems) {
  for (Diagnostic& problem : own.Sorted()) {
    if (harmless.file == nullptr || problem.file != harmless.file->name)
      problem.source_line.clear();
    problems.Add(std::move(problem));
  }
}

}  // namespace

std::vector<std::string> ConnectionTypes() {
  std::vector<std::string> types = sql::DialectNames();
  types.insert(types.end(), {"s3", "folder"});
  return types;
}

std::string ConnectionKeys(const std::string& type) {
  const std::optional<sql::Dialect> dialect = sql::FindDialect(type);
  if (!dialect) return std::string(type == "s3" ? kS3Keys : "path");
  return fmt::format("{}{}", EndpointKeys(*dialect), CanBeEngine(dialect) ? " working_schema" : "");
}

Value ForEnvironment(const Value& entry, const std::string& environment) {
  Value merged{.kind = entry.kind, .location = entry.location};
  const Value* environments = entry.Find("environments");
  const Value* own = environments != nullptr ? environments->Find(environment) : nullptr;
  for (const Value* layer : {own, &entry}) {
    for (size_t i = 0; layer != nullptr && i < layer->keys.size(); ++i) {
      if (layer->keys[i].text == "environments") continue;
      merged.keys.push_back(layer->keys[i]);
      merged.items.push_back(layer->items[i]);
    }
  }
  return merged;
}

std::string ExpandSecrets(const Value* value, Problems& problems) {
  if (value == nullptr) return {};
  if (value->verbatim) return value->text;
  std::string expanded;
  std::string_view rest = value->text;
  for (size_t open = rest.find("${"); open != std::string_view::npos; open = rest.find("${")) {
    const size_t close = rest.find('}', open);
    if (close == std::string_view::npos) break;
    const std::string name(rest.substr(open + 2, close - open - 2));
    const char* text = ReadEnvironment(name.c_str());
    if (text == nullptr) {
      problems.AddError("missing-secret", value->location,
                        fmt::format("the environment variable {} is not set", name));
    }
    expanded.append(rest.substr(0, open)).append(text != nullptr ? text : "");
    rest.remove_prefix(close + 1);
  }
  return expanded.append(rest);
}

const Value& Connections::Document(const Location& wanted_at, Problems& problems) const {
  if (const Value* given = host_->GivenConnections()) return *given;
  if (document_) return *document_;
  const SourceFile* file = StatFile(JoinPath(folder_, kConnectionsFile))
                               ? sources_.Read(folder_, kConnectionsFile, wanted_at, problems)
                               : nullptr;
  return document_.emplace(file != nullptr ? ParseYaml(*file, problems).value_or(Value())
                                           : Value());
}

std::map<std::string, std::string> Connections::Types() const {
  Problems unused;
  const Value& document = Document({}, unused);
  std::map<std::string, std::string> types;
  for (const Value& key : document.keys) {
    types[key.text] = ForEnvironment(document[key.text], environment_)["type"].text;
  }
  return types;
}

std::vector<std::string> Connections::Names(Problems& problems) const {
  Problems own;
  std::vector<std::string> names;
  for (const Value& key : Document({}, own).keys) names.push_back(key.text);
  AddWithoutLines(own, {}, problems);
  return names;
}

std::optional<ConnectionEntry> Connections::Read(const Value& name, Problems& problems) const {
  const Value* written = Document(name.location, problems).Find(name.text);
  if (problems.HasErrors()) return std::nullopt;
  if (const std::optional<Denial> denial = host_->DenyConnection(name.text)) {
    problems.AddError("unknown-connection", name.location, denial->message, denial->hint);
    return std::nullopt;
  }
  if (written == nullptr) {
    const std::vector<std::string> names = Names(problems);
    problems.AddError("unknown-connection", name.location,
                      fmt::format("{} has no connection '{}'", kConnectionsFile, name.text),
                      Contains(names, "connections")
                          ? "its top-level keys are the names, so remove the line 'connections:'"
                          : Suggest(name.text, names));
    return std::nullopt;
  }
  if (!written->IsMap()) {
    problems.AddError("invalid-connection", written->location,
                      "a connection is a mapping with a type");
    return std::nullopt;
  }
  return ReadEntry(ForEnvironment(*written, environment_), folder_, kEntryKeys, problems);
}

ConnectionEntry ReadConnection(const Value& entry, const std::string& folder) {
  Problems problems;
  std::optional<ConnectionEntry> connection = ReadEntry(entry, folder, kEntryKeys, problems);
  if (!connection) throw Error(Error::Kind::kRefused, problems.Sorted());
  return std::move(*connection);
}

void Connections::Add(const std::string& name, const Value& entry, std::string_view other_keys,
                      Problems& problems) {
  Problems own;
  used_[name] = ReadEntry(ForEnvironment(entry, environment_), folder_, other_keys, own);
  AddWithoutLines(own, {}, problems);
}

const ConnectionEntry* Connections::Find(const Value& name, Problems& problems) const {
  const auto [entry, is_new] = used_.try_emplace(name.text);
  std::optional<ConnectionEntry>& connection = entry->second;
  if (is_new) {
    Problems own;
    connection = Read(name, own);
    AddWithoutLines(own, name.location, problems);
  }
  return connection ? &*connection : nullptr;
}

const ConnectionEntry* Connections::Use(const Value& name, bool to_write,
                                        Problems& problems) const {
  const ConnectionEntry* connection = Find(name, problems);
  if (connection == nullptr || (to_write ? connection->can_write : connection->can_read))
    return connection;
  const char* wanted = to_write ? "write" : "read";
  problems.AddError(
      "missing-capability", name.location,
      fmt::format("connection '{}' may not {}", name.text, wanted),
      fmt::format("add {} to its capabilities{}", wanted,
                  host_->GivenConnections() != nullptr ? "" : " in connections.yaml"));
  return nullptr;
}

}  // namespace weir::graph
