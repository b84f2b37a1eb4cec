#include "team/scripts/saved_scripts.h"

#include <fmt/core.h>

#include "team/connections/shared_connections.h"
#include "team/datasources/datasource_records.h"
#include "team/flow_groups/flow_groups.h"
#include "team/schedules/schedules.h"
#include "team/scripts/script_sql.h"

namespace weir::team {
namespace {

Script DescribeScript(const AuthorizedSession& session, const Item& item) {
  Script script{session.Show(item), CurrentVersion(session.records(), item.id),
                ListVersions(session.records(), item.id)};
  const ScriptContent& content = script.current.content;
  if (const std::optional<Item> connection = session.FindVisible(content.sql.connection))
    script.connection_name = connection->name;
  if (session.access().CanSeeFolder(content.target_folder))
    script.target_path = session.access().PathOf(content.target_folder);
  script.last_run = session.LastRun(item.id);
  return script;
}

// Only what is chosen anew needs the right to it.
void Save(AuthorizedSession& session, Item& item, ScriptVersion version, const char* event) {
  ScriptContent& content = version.content;
  const ScriptVersion before = CurrentVersion(session.records(), item.id);
  content.sql = Checked(session.team(), std::move(content.sql));
  if (!content.target_folder.empty() || !content.target_name.empty())
    content.target_name = CheckedName(content.target_name);
  if (before.number > 0 && content == before.content) return;
  if (!content.sql.connection.empty() && content.sql.connection != before.content.sql.connection)
    RequireDatabase(session, content.sql.connection);
  if (!content.target_name.empty() && (content.target_folder != before.content.target_folder ||
                                       content.target_name != before.content.target_name)) {
    FindTarget(session, content);
  }
  if (content.target_name.empty() && !GroupsOf(session, item.id).empty())
    throw Error::Conflict("a flow group runs it, so it must write a datasource",
                          "take it out of the group first");
  if (content.sql.text != before.content.sql.text) {
    SwitchOffSchedules(session, item, "changed the SQL of");
  } else if (content.sql.connection != before.content.sql.connection) {
    SwitchOffSchedules(session, item, "changed the connection of");
  } else if (content.target_folder != before.content.target_folder) {
    SwitchOffSchedules(session, item, "changed the target folder of");
  }
  session.Touch(item);
  AddVersion(session.records(), item.id,
             {before.number + 1, item.updated, item.updated_by, content, version.tables},
             session.team().settings.versions_kept);
  if (event != nullptr)
    session.Audit(event, &item,
                  {{"version", std::to_string(before.number + 1)}, {"sql", content.sql.text}});
}

ScriptVersion RequireVersion(const AuthorizedSession& session, const Item& script, int64_t number) {
  const std::optional<ScriptVersion> version = FindVersion(session.records(), script.id, number);
  if (!version) throw Error::NotFound(fmt::format("version {} is not kept", number));
  return *version;
}

}  // namespace

std::optional<Item> WriterOf(SqliteDatabase& records, const Item& datasource) {
  const Origin origin = FindDatasource(records, datasource.id).value_or(DatasourceRecord()).origin;
  const ScriptContent content = CurrentVersion(records, origin.item).content;
  if (origin.kind != Origin::Kind::kScript || content.target_folder != datasource.folder ||
      Folded(content.target_name) != Folded(datasource.name))
    return std::nullopt;
  return FindItem(records, origin.item);
}

std::optional<Item> FindTarget(const AuthorizedSession& session, const ScriptContent& content) {
  if (content.target_name.empty())
    throw Error::Refused("the saved script names no datasource to write");
  if (!session.access().CanSeeFolder(content.target_folder))
    throw Error::Coded(kForbidden, "that needs Edit on the datasource's folder");
  session.Require(content.target_folder, ItemKind::kFolder, Level::kEdit);
  std::optional<Item> target = FindItem(session.records(), content.target_folder,
                                        ItemKind::kDatasource, content.target_name);
  if (!target) return target;
  const Origin origin = FindDatasource(session.records(), target->id).value().origin;
  if (origin.kind != Origin::Kind::kScript && origin.kind != Origin::Kind::kFlow) {
    throw Error::Conflict(
        fmt::format(
            "the datasource '{}' comes from a file or a database, so a script cannot overwrite it",
            target->name),
        "choose another name");
  }
  return target;
}

Script CreateScript(const Caller& caller, const Item& wanted, const ScriptContent& content) {
  const ScriptVersion first{.content = content, .tables = TablesNamedBy(caller, content.sql)};
  AuthorizedSession session(caller, kToChange);
  Item item = session.Create(ItemKind::kScript, wanted.folder, wanted.name, wanted.description,
                             {{"sql", content.sql.text}});
  Save(session, item, first, nullptr);
  session.Commit();
  return DescribeScript(session, item);
}

Script GetScript(const Caller& caller, const std::string& id) {
  const AuthorizedSession session(caller);
  return DescribeScript(session, session.Require(id, ItemKind::kScript, Level::kView));
}

Script SaveScript(const Caller& caller, const std::string& id, int64_t version,
                  const ScriptContent& content) {
  const ScriptVersion next{.content = content, .tables = TablesNamedBy(caller, content.sql)};
  AuthorizedSession session(caller, kToChange);
  Item item = session.Require(id, ItemKind::kScript, Level::kEdit);
  if (const ScriptVersion current = CurrentVersion(session.records(), id);
      current.number != version) {
    throw Error::Conflict(fmt::format("{} has saved version {} meanwhile, so yours was not saved",
                                      current.saved_by, current.number));
  }
  Save(session, item, next, "script.update");
  session.Commit();
  return DescribeScript(session, item);
}

ScriptContent GetScriptVersion(const Caller& caller, const std::string& id, int64_t version) {
  const AuthorizedSession session(caller);
  return RequireVersion(session, session.Require(id, ItemKind::kScript, Level::kView), version)
      .content;
}

Script RestoreScript(const Caller& caller, const std::string& id, int64_t version,
                     bool keep_target) {
  AuthorizedSession session(caller, kToChange);
  Item item = session.Require(id, ItemKind::kScript, Level::kEdit);
  ScriptVersion restored = RequireVersion(session, item, version);
  if (keep_target) {
    const ScriptContent current = CurrentVersion(session.records(), id).content;
    restored.content.target_folder = current.target_folder;
    restored.content.target_name = current.target_name;
  }
  Save(session, item, std::move(restored), "script.restore");
  session.Commit();
  return DescribeScript(session, item);
}

}  // namespace weir::team
