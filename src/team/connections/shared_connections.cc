#include "team/connections/shared_connections.h"

#include <fmt/core.h>

#include <filesystem>
#include <nlohmann/json.hpp>

#include "base/text.h"
#include "commands/code_help.h"
#include "commands/connections.h"
#include "editor/connection_settings.h"
#include "sql/dialect_traits.h"
#include "team/flows/team_policy.h"
#include "team/runs/queue_slot.h"

namespace weir::team {
namespace {

using Json = nlohmann::ordered_json;

Value Verbatim(std::string text) {
  return {.kind = Value::Kind::kText, .text = std::move(text), .verbatim = true};
}

// Every value is stored as text, or as a list of texts.
Json Stored(const Value& settings) {
  Json json = Json::object();
  for (size_t i = 0; i < settings.keys.size(); ++i) {
    const Value& value = settings.items[i];
    if (value.IsMap()) throw Error::Refused("a team's connection has no values by environment");
    if (value.IsScalar() && !value.text.empty()) json[settings.keys[i].text] = value.text;
    if (value.IsList()) json[settings.keys[i].text] = Json::array();
    for (const Value& item : value.items) json[settings.keys[i].text].push_back(item.text);
  }
  return json;
}

Value Loaded(const Json& json) {
  Value settings = Value::Map();
  for (const auto& [key, stored] : json.items()) {
    Value& value = settings.Put(key) = stored.is_array() ? Value::List() : Verbatim(stored);
    for (size_t i = 0; stored.is_array() && i < stored.size(); ++i)
      value.items.push_back(Verbatim(stored[i]));
    if (key == "timeout_secs" && IsNumber(value.text)) value.kind = Value::Kind::kNumber;
  }
  return settings;
}

// A worker is let into the folder of a connection's file.
void CheckPlace(const AuthorizedSession& session, const Value& settings,
                const graph::ConnectionEntry& entry) {
  const sql::Endpoint endpoint = entry.endpoint.value_or(sql::Endpoint());
  const bool has_file = entry.endpoint && sql::TraitsOf(endpoint.dialect).IsFile();
  if (settings.Find("path") != nullptr && !settings["path"].text.starts_with('/'))
    throw Error::Refused("'path' is an absolute path on the server");
  if (!endpoint.tls_ca.empty() && endpoint.tls_ca != sql::kSystemAuthorities &&
      !session.user().is_admin)
    throw Error::Coded(kForbidden, "only an administrator can name a file for tls_ca");
  for (const std::string& path : {entry.type == "folder" ? entry.root : "",
                                  has_file ? FolderOf(endpoint.database) : "", endpoint.tls_ca}) {
    std::error_code unreadable;
    const std::string real = std::filesystem::weakly_canonical(path, unreadable);
    const std::string& data = session.team().data_folder.folder();
    if (!path.empty() && (IsWithin(data, real) || IsWithin(real, data))) {
      throw Error::Refused(fmt::format("{} is in the server's data folder, or holds it", path),
                           "give a connection's files a folder of their own");
    }
  }
}

void StoreSettings(AuthorizedSession& session, const Item& item, const Json& stored) {
  session.Require(item, Level::kManage);
  session.RequireConnect(item);
  const Value settings = Loaded(stored);
  const std::string& type = settings["type"].text;
  if (Contains(graph::ConnectionTypes(), type) &&
      !Contains(ConnectionTypesFor(session.user()), type))
    throw Error::Coded(kForbidden,
                       fmt::format("only an administrator can set up a {} connection", type));
  CheckPlace(session, settings, graph::ReadConnection(settings, "/"));
  SetDefinition(session.records(), item.id,
                session.team().data_folder.vault().Seal(item.id, stored.dump()));
}

// Otherwise a secret could be sent to another server, by one who does not know it.
Json WithKeptSecrets(Json given, const Value& before) {
  const Json secret = Stored(before);
  Json shown = Stored(editor::Masked(before));
  if (given.dump().find(editor::kMask) == std::string::npos) return given;
  Json merged = secret;
  for (const char* key : {"capabilities", "timeout_secs"}) {
    merged.erase(key);
    if (given.contains(key)) merged[key] = given[key];
    given.erase(key);
    shown.erase(key);
  }
  const auto is_kept = [&](const auto& entry) {
    return shown.value(entry.key(), Json()) == entry.value();
  };
  const auto entries = given.items();
  if (given.size() == shown.size() && std::all_of(entries.begin(), entries.end(), is_kept))
    return merged;
  throw Error::Refused(
      "the address or the login changes, so each hidden value must be typed again");
}

// Nothing for a kind of connection that has no such key.
std::optional<sql::Endpoint> EndpointWithTls(const Value& settings) {
  if (!IsOneOf("tls", graph::ConnectionKeys(settings["type"].text))) return std::nullopt;
  return graph::ReadConnection(settings, "/").endpoint;
}

SharedConnection DescribeShared(const AuthorizedSession& session, const Item& item) {
  const Value settings = OpenSettings(session, item);
  SharedConnection connection{session.Show(item), settings["type"].text};
  if (connection.shown.rights.connect) connection.settings = editor::Masked(settings);
  const std::optional<sql::Endpoint> endpoint = EndpointWithTls(settings);
  connection.is_unverified = endpoint && endpoint->tls != sql::Tls::kVerify &&
                             !(endpoint->tls_is_default && sql::IsOnThisMachine(endpoint->host));
  return connection;
}

// A project that has nothing but this connection, under the returned name.
std::pair<graph::FlowOptions, std::string> ProjectWith(const Caller& caller,
                                                       const std::string& id) {
  const AuthorizedSession session(caller);
  const Item item = session.Require(id, ItemKind::kConnection, Level::kNone);
  session.RequireConnect(item);
  FlowGrants grants;
  grants.connections.Put(item.name) = OpenSettings(session, item);
  return {{.path = "/", .host = std::make_shared<TeamPolicy>(caller, id, std::move(grants))},
          item.name};
}

// Bare where that is sure to mean the same.
std::string Spelt(sql::Dialect dialect, const std::string& name,
                  const ide::Vocabulary& vocabulary) {
  const sql::NameTraits& names = sql::TraitsOf(dialect).names;
  const bool is_keyword =
      std::ranges::binary_search(vocabulary.keywords, Lower(name), {}, &ide::SqlKeyword::name) ||
      IsOneOf(name, "user date rank keys condition usage size number level div mod") ||
      (names.is_reserved != nullptr && names.is_reserved(name));
  const bool has_lower = std::ranges::any_of(name, [](char c) { return c >= 'a' && c <= 'z'; });
  const bool is_folded =
      names.folding == sql::NameTraits::Folding::kBareToUpper ? !has_lower : name == Lower(name);
  const bool is_bare = IsIdentifier(name) && is_folded && !is_keyword && !names.are_always_quoted;
  return is_bare ? name : sql::QuoteName(dialect, name);
}

}  // namespace

std::vector<std::string> ConnectionTypesFor(const User& user) {
  std::vector<std::string> types = graph::ConnectionTypes();
  std::erase_if(types, [&](const std::string& type) {
    if (user.is_admin) return false;
    const std::optional<sql::Dialect> dialect = sql::FindDialect(type);
    if (!dialect) return type == "folder";
    return sql::TraitsOf(*dialect).IsFile() || sql::TraitsOf(*dialect).HasConnectionString();
  });
  return types;
}

Value OpenSettings(const AuthorizedSession& session, const Item& connection) {
  const std::optional<std::string> text = session.team().data_folder.vault().Open(
      connection.id, DefinitionOf(session.records(), connection.id));
  if (!text) throw Error::Failed(fmt::format("the connection '{}' is damaged", connection.name));
  return Loaded(Json::parse(*text));
}

std::pair<Item, graph::ConnectionEntry> RequireDatabase(const AuthorizedSession& session,
                                                        const std::string& id) {
  const Item item = session.Require(id, ItemKind::kConnection, Level::kNone);
  session.RequireConnect(item);
  graph::ConnectionEntry entry = graph::ReadConnection(OpenSettings(session, item), "/");
  if (!entry.endpoint) throw Error::Refused(fmt::format("'{}' is not a database", item.name));
  if (!entry.can_read) throw Error::Refused(fmt::format("connection '{}' may not read", item.name));
  return {item, std::move(entry)};
}

void MigrateConnections(DataFolder& data_folder) {
  const std::shared_ptr<SqliteDatabase> records = data_folder.Connect();
  const std::vector<std::string> ids =
      records->Query("SELECT item FROM connections_of_format_1").All([](const Cursor& row) {
        return row.Text(0);
      });
  if (ids.empty()) return;
  Transaction transaction(*records, Transaction::Kind::kWrite);
  for (const std::string& id : ids) {
    const std::optional<std::string> text =
        data_folder.vault().Open(id, DefinitionOf(*records, id));
    if (!text) continue;
    Json stored = Json::parse(*text);
    if (!EndpointWithTls(Loaded(stored)).value_or(sql::Endpoint()).tls_is_default) continue;
    stored["tls"] = "prefer";
    SetDefinition(*records, id, data_folder.vault().Seal(id, stored.dump()));
  }
  records->Run("DELETE FROM connections_of_format_1");
  transaction.Commit();
}

void CheckConnectionNames(const AuthorizedSession& session, const std::string& flow) {
  const std::vector<Item> used = UsedBy(session.records(), flow);
  const auto twin = std::ranges::adjacent_find(used, [](const Item& a, const Item& b) {
    return a.kind == b.kind && SameWord(a.name, b.name) && a.kind == ItemKind::kConnection;
  });
  if (twin != used.end()) throw Error::Conflict("a flow would have two connections of one name");
  for (const Item& item : used) {
    if (item.kind == ItemKind::kConnection && item.name.find("{{") != std::string::npos &&
        FindItem(session.records(), flow).value().kind == ItemKind::kFlow)
      throw Error::Refused("a flow would take the {{ in a connection's name for a variable");
  }
}

std::vector<SharedConnection> ListSharedConnections(const Caller& caller) {
  const AuthorizedSession session(caller);
  std::vector<SharedConnection> connections;
  SearchItems(session.records(), ItemKind::kConnection, "", [&](const Item& item, bool) {
    if (session.access().In(item.folder).connect)
      connections.push_back(DescribeShared(session, item));
  });
  return connections;
}

SharedConnection GetSharedConnection(const Caller& caller, const std::string& id) {
  const AuthorizedSession session(caller);
  return DescribeShared(session, session.Require(id, ItemKind::kConnection, Level::kNone));
}

SharedConnection CreateSharedConnection(const Caller& caller, const Item& wanted,
                                        const Value& settings) {
  AuthorizedSession session(caller, kToChange);
  session.RequireConnect(session.Require(wanted.folder, ItemKind::kFolder, Level::kManage));
  const Item item = session.Create(ItemKind::kConnection, wanted.folder, wanted.name,
                                   wanted.description, {{"type", settings["type"].text}});
  StoreSettings(session, item, WithKeptSecrets(Stored(settings), Value::Map()));
  session.Commit();
  return DescribeShared(session, item);
}

SharedConnection UpdateSharedConnection(const Caller& caller, const std::string& id,
                                        const Value& settings) {
  AuthorizedSession session(caller, kToChange);
  Item item = session.Require(id, ItemKind::kConnection, Level::kManage);
  session.RequireConnect(item);
  StoreSettings(session, item, WithKeptSecrets(Stored(settings), OpenSettings(session, item)));
  session.Touch(item);
  session.Audit("connection.update", &item, {{"type", settings["type"].text}});
  session.Commit();
  return DescribeShared(session, item);
}

void TestSharedConnection(const Caller& caller, const std::string& id) {
  const auto project = ProjectWith(caller, id);
  const commands::ConnectionInfo info = WithQueueSlot(caller.team.queries, caller, [&] {
    return commands::ListConnections(project.first, true, project.second).at(0);
  });
  if (!info.problems.empty()) throw Error(Error::Kind::kFailed, info.problems);
}

std::vector<SqlName> BrowseSharedConnection(const Caller& caller, const std::string& id,
                                            const std::vector<std::string>& path) {
  const sql::Dialect dialect =
      RequireDatabase(AuthorizedSession(caller), id).second.endpoint.value().dialect;
  const auto project = ProjectWith(caller, id);
  std::vector<std::string> full = {project.second};
  full.insert(full.end(), path.begin(), path.end());
  const protocol::Catalog catalog = WithQueueSlot(caller.team.questions, caller, [&] {
    return commands::BrowseConnection(project.first, full);
  });
  const ide::Vocabulary& vocabulary = commands::VocabularyOf(*caller.team.pool);
  const std::string schema =
      path.size() == 1 && !path[0].empty() ? Spelt(dialect, path[0], vocabulary) + "." : "";
  std::vector<SqlName> names;
  for (const protocol::LoadedColumn& entry : catalog.entries) {
    names.push_back({entry.name, schema + Spelt(dialect, entry.name, vocabulary),
                     entry.source_type.empty() ? entry.type : entry.source_type});
  }
  return names;
}

}  // namespace weir::team
