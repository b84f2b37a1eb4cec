#include "app/team/scripts.h"

#include <fmt/core.h>

#include "app/team/flow_groups.h"
#include "app/team/reading.h"
#include "app/team/schedules.h"
#include "app/team/shared_connections.h"
#include "base/text.h"
#include "workspace/datasources.h"

namespace weir {
namespace {

Script DescribeScript(const Desk& desk, const Item& item) {
  Script script{desk.Show(item), CurrentVersion(desk.records(), item.id),
                ListVersions(desk.records(), item.id)};
  const ScriptContent& content = script.current.content;
  if (const std::optional<Item> connection = desk.FindVisible(content.sql.connection))
    script.connection_name = connection->name;
  if (desk.access().CanSeeFolder(content.target_folder))
    script.target_path = desk.access().PathOf(content.target_folder);
  script.last_run = desk.LastRun(item.id);
  return script;
}

// Only what is chosen anew needs the right to it.
void Save(Desk& desk, Item& item, ScriptVersion version, const char* event) {
  ScriptContent& content = version.content;
  const ScriptVersion before = CurrentVersion(desk.records(), item.id);
  content.sql = Checked(desk.team(), std::move(content.sql));
  if (!content.target_folder.empty() || !content.target_name.empty())
    content.target_name = CheckedName(content.target_name);
  if (before.number > 0 && content == before.content) return;
  if (!content.sql.connection.empty() && content.sql.connection != before.content.sql.connection)
    RequireDatabase(desk, content.sql.connection);
  if (!content.target_name.empty() && (content.target_folder != before.content.target_folder ||
                                       content.target_name != before.content.target_name)) {
    FindTarget(desk, content);
  }
  if (content.target_name.empty() && !GroupsOf(desk, item.id).empty())
    throw Error::Conflict("a flow group runs it, so it must write a datasource",
                          "take it out of the group first");
  if (content.sql.text != before.content.sql.text) {
    SwitchOffSchedules(desk, item, "changed the SQL of");
  } else if (content.sql.connection != before.content.sql.connection) {
    SwitchOffSchedules(desk, item, "changed the connection of");
  } else if (content.target_folder != before.content.target_folder) {
    SwitchOffSchedules(desk, item, "changed the target folder of");
  }
  desk.Touch(item);
  AddVersion(desk.records(), item.id,
             {before.number + 1, item.updated, item.updated_by, content, version.tables},
             desk.team().settings.versions_kept);
  if (event != nullptr)
    desk.Audit(event, &item,
               {{"version", std::to_string(before.number + 1)}, {"sql", content.sql.text}});
}

ScriptVersion RequireVersion(const Desk& desk, const Item& script, int64_t number) {
  const std::optional<ScriptVersion> version = FindVersion(desk.records(), script.id, number);
  if (!version) throw Error::NotFound(fmt::format("version {} is not kept", number));
  return *version;
}

}  // namespace

std::optional<Item> WriterOf(StateDatabase& records, const Item& datasource) {
  const Origin origin = FindDatasource(records, datasource.id).value_or(DatasourceRecord()).origin;
  const ScriptContent content = CurrentVersion(records, origin.item).content;
  if (origin.kind != "script" || content.target_folder != datasource.folder ||
      Folded(content.target_name) != Folded(datasource.name))
    return std::nullopt;
  return FindItem(records, origin.item);
}

std::optional<Item> FindTarget(const Desk& desk, const ScriptContent& content) {
  if (content.target_name.empty())
    throw Error::Refused("the saved script names no datasource to write");
  if (!desk.access().CanSeeFolder(content.target_folder))
    throw Error::Coded(kForbidden, "that needs Edit on the datasource's folder");
  desk.Require(content.target_folder, "folder", Level::kEdit);
  std::optional<Item> target =
      FindItem(desk.records(), content.target_folder, "datasource", content.target_name);
  if (target &&
      !IsOneOf(FindDatasource(desk.records(), target->id).value().origin.kind, "script flow")) {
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
  Desk desk(caller, kToChange);
  Item item = desk.Create("script", wanted.folder, wanted.name, wanted.description,
                          {{"sql", content.sql.text}});
  Save(desk, item, first, nullptr);
  desk.Commit();
  return DescribeScript(desk, item);
}

Script GetScript(const Caller& caller, const std::string& id) {
  const Desk desk(caller);
  return DescribeScript(desk, desk.Require(id, "script", Level::kView));
}

Script SaveScript(const Caller& caller, const std::string& id, int64_t version,
                  const ScriptContent& content) {
  const ScriptVersion next{.content = content, .tables = TablesNamedBy(caller, content.sql)};
  Desk desk(caller, kToChange);
  Item item = desk.Require(id, "script", Level::kEdit);
  if (const ScriptVersion current = CurrentVersion(desk.records(), id); current.number != version) {
    throw Error::Conflict(fmt::format("{} has saved version {} meanwhile, so yours was not saved",
                                      current.saved_by, current.number));
  }
  Save(desk, item, next, "script.update");
  desk.Commit();
  return DescribeScript(desk, item);
}

ScriptContent GetScriptVersion(const Caller& caller, const std::string& id, int64_t version) {
  const Desk desk(caller);
  return RequireVersion(desk, desk.Require(id, "script", Level::kView), version).content;
}

Script RestoreScript(const Caller& caller, const std::string& id, int64_t version,
                     bool keep_target) {
  Desk desk(caller, kToChange);
  Item item = desk.Require(id, "script", Level::kEdit);
  ScriptVersion restored = RequireVersion(desk, item, version);
  if (keep_target) {
    const ScriptContent current = CurrentVersion(desk.records(), id).content;
    restored.content.target_folder = current.target_folder;
    restored.content.target_name = current.target_name;
  }
  Save(desk, item, std::move(restored), "script.restore");
  desk.Commit();
  return DescribeScript(desk, item);
}

}  // namespace weir
