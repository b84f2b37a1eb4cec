// A write's invariants:
//
// 1. A data file is whole and on disk before any record names it, and never changes after that.
// 2. One transaction checks the rights again, names the new file and ends the run. After a kill, a
//    run that has not ended has therefore changed nothing.
// 3. That transaction commits only if it finds the contract that the file was checked against.
// 4. The old file goes once no reader and no backup holds it.

#include "team/datasources/datasource_writes.h"

#include <fmt/core.h>
#include <algorithm>

#include "base/cancellation.h"
#include "base/text.h"
#include "team/connections/shared_connections.h"
#include "team/contracts/contract_checks.h"
#include "team/datasources/datasource_names.h"
#include "team/error_text.h"
#include "team/flows/hosted_flows.h"
#include "team/records/temporary_folder.h"
#include "team/runs/queue_slot.h"
#include "team/schedules/schedules.h"
#include "team/scripts/saved_scripts.h"

namespace weir::team {
namespace {

Origin OriginOf(const AuthorizedSession& session, const Item& datasource) {
  return FindDatasource(session.records(), datasource.id).value().origin;
}

// The user's rights, and what is saved, as they are now.
struct PlannedWrite {
  Item item;
  ScriptContent content;  // Of a script; otherwise only its target is set.
  Origin origin;

  std::string Key() const { return content.target_folder + "/" + Folded(content.target_name); }
};

PlannedWrite PlanWrite(const AuthorizedSession& session, const std::string& id) {
  const Item item = session.Require(id, kWritingKinds, Level::kNone);
  RequireWrite(session, item);
  if (item.kind == ItemKind::kScript)
    return {item, CurrentVersion(session.records(), id).content, {Origin::Kind::kScript, id}};
  return {item, {{}, item.folder, item.name}, OriginOf(session, item)};
}

std::unique_ptr<AuthorizedQuery> Read(const Caller& caller, const PlannedWrite& planned,
                                      const std::string& folder, ActiveRun& run) {
  const Origin& origin = planned.origin;
  if (origin.kind == Origin::Kind::kScript)
    return std::make_unique<AuthorizedQuery>(caller, planned.content.sql, folder);
  if (origin.kind == Origin::Kind::kQuery)
    return std::make_unique<AuthorizedQuery>(caller, ScriptSql{origin.subject, "", origin.item},
                                             folder);
  if (origin.kind == Origin::Kind::kTable)
    return std::make_unique<AuthorizedQuery>(
        caller, origin.item, protocol::TableAddress{origin.scope, origin.subject}, folder);
  const HostedFlow flow = OpenHostedFlow(caller, origin.item, Level::kRun, origin.scope);
  const std::shared_ptr<void> at_end(nullptr, [&](void*) {
    run.sources.insert(run.sources.end(), flow.sources->begin(), flow.sources->end());
  });
  return ReadHostedOutput(caller, flow, origin, folder);
}

Item TargetOf(AuthorizedSession& session, const PlannedWrite& planned) {
  const PlannedWrite now = PlanWrite(session, planned.item.id);
  if (planned.item.kind == ItemKind::kDatasource) {
    if (now.origin.item != planned.origin.item)
      throw Error::Conflict("a script has overwritten it meanwhile");
    return now.item;
  }
  std::optional<Item> target = FindTarget(session, planned.content);
  if (!target) {
    return session.Create(ItemKind::kDatasource, planned.content.target_folder,
                          planned.content.target_name, "", {{"origin", "script"}});
  }
  if (OriginOf(session, *target).kind == Origin::Kind::kFlow)
    SwitchOffDirectSchedules(session, *target, "had a script take over");
  // Earlier releases named the first writer in the description, which a takeover makes untrue.
  if (OriginOf(session, *target).item != planned.item.id && HasFormat1Description(*target))
    target->description.clear();
  return *target;
}

void Write(const Caller& caller, const PlannedWrite& planned, ActiveRun& run) {
  const bool is_script = planned.item.kind == ItemKind::kScript;
  const std::shared_ptr<const std::string> folder = NewWorkFolder(caller.team.data_folder);
  std::unique_ptr<AuthorizedQuery> query;
  const auto audit = [&](const AuthorizedSession& session, Details details) {
    details.merge(DetailsOf(planned.content.sql, query.get()));
    details["datasource"] = planned.content.target_name;
    session.Audit(is_script ? "script.publish" : "datasource.refresh", &planned.item,
                  std::move(details));
  };
  try {
    query = Read(caller, planned, *folder, run);
    std::ranges::copy(query->Sources(), std::back_inserter(run.sources));
    run.trace.inputs = query->Inputs();
    if (caller.team.settings.HasOpenLineage()) run.trace.columns = query->Columns();
    const Written written = StoreRows(*query, *folder);
    Publish(caller, written, planned.origin, run, [&](AuthorizedSession& session) {
      audit(session, {{"rows", std::to_string(written.rows)}});
      return TargetOf(session, planned);
    });
  } catch (const Error& error) {
    const AuthorizedSession session(caller);
    if (!query)
      std::ranges::copy(DatasourcesNamedBy(session, error), std::back_inserter(run.sources));
    audit(session, {{"failed", ErrorInOneLine(error)}});
    throw;
  }
}

// Notes each warning, and throws for an error.
void CheckContract(const Caller& caller, const std::string& path, const Written& written,
                   const std::string& contract, ActiveRun& run) {
  ConfinedTable data(caller, path, written.schema);
  const std::vector<Finding> findings = CheckRules(data, ReadContract(contract), caller.team.now());
  run.log.findings = ToJson(findings);
  const auto errors = static_cast<uint64_t>(std::ranges::count(findings, true, &Finding::is_error));
  if (errors < findings.size())
    run.notes.push_back("Its contract gave " + Counted(findings.size() - errors, "warning") + ".");
  if (errors == 0) return;
  run.sources = {run.datasource};  // The message quotes only its rule.
  const std::string first = std::ranges::find(findings, true, &Finding::is_error)->title;
  throw Error(
      Error::Kind::kFailed,
      {Diagnose(kBreach, {},
                fmt::format(
                    "the new rows break the datasource's contract, so it keeps its old ones: {}{}",
                    first, errors > 1 ? ", and " + Counted(errors - 1, "more rule") : ""))});
}

}  // namespace

Written StoreRows(AuthorizedQuery& query, const std::string& folder) {
  const std::string path = folder + "/rows.parquet";
  const protocol::TaskResult result = query.Write({.path = path});
  return {path, WithDescriptions(result.schema, query.descriptions()), result.rows, query.notes()};
}

void Publish(const Caller& caller, const Written& written, const Origin& origin, ActiveRun& run,
             const std::function<Item(AuthorizedSession&)>& find_target) {
  DataFolder& data_folder = caller.team.data_folder;
  const std::string file = NewId() + NewId() + ".parquet";
  Sync({written.path});
  Replace(written.path, data_folder.DataPath(file));
  std::string unused = file;
  const std::shared_ptr<void> at_end(nullptr, [&](void*) {
    if (!unused.empty()) data_folder.Retire(data_folder.DataPath(unused));
  });
  Sync({FolderOf(data_folder.DataPath(file))});

  std::optional<AuthorizedSession> session(std::in_place, caller, kToChange);
  Item target = find_target(*session);
  for (std::string checked, contract;
       (contract = DefinitionOf(session->records(), target.id)) != checked; checked = contract) {
    session.reset();
    run.datasource = target.id;
    CheckContract(caller, data_folder.DataPath(file), written, contract, run);
    target = find_target(session.emplace(caller, kToChange));
  }
  ThrowIfCancelled();
  session->Touch(target);
  SqliteDatabase& records = session->records();
  const std::string before = FindDatasource(records, target.id).value_or(DatasourceRecord()).file;
  ActiveRun ended = run;
  ended.status = ItemRun::Status::kOk;
  ended.ended = target.updated;
  ended.rows = static_cast<int64_t>(written.rows);
  ended.datasource = target.id;
  ended.notes.insert(ended.notes.end(), written.notes.begin(), written.notes.end());
  PutDatasource(records, target.id, {file, written.schema, ended.rows, target.updated, origin});
  PutRun(records, ended);
  PutRunLog(records, ended.id, ended.log);
  ended.trace.outputs = {DatasetOf(records, target)};
  session->Commit();
  unused = before;
  run = std::move(ended);
}

void RequireOrigin(const AuthorizedSession& session, const Origin& origin) {
  if (origin.kind == Origin::Kind::kUpload)
    throw Error::Refused("it comes from a file", "upload the file again");
  if (!session.FindVisible(origin.item)) {
    throw Error::Coded(kForbidden, origin.IsDatabase() ? "that needs Connect on its connection"
                                                       : fmt::format("that needs Run on its {}",
                                                                     NameOf(origin.kind)));
  }
  if (origin.IsDatabase()) {
    RequireDatabase(session, origin.item);
  } else {
    session.Require(origin.item, origin.KindOfItem(), Level::kRun);
  }
}

std::vector<std::string> SourcesOfWrite(const AuthorizedSession& session, const Item& item) {
  if (item.kind == ItemKind::kDatasource) return {OriginOf(session, item).item};
  const ScriptContent content = CurrentVersion(session.records(), item.id).content;
  return {item.id, content.target_folder, content.sql.connection};
}

void RequireWrite(const AuthorizedSession& session, const Item& item) {
  session.Require(item, Level::kRun);
  if (item.kind == ItemKind::kDatasource) {
    const Origin origin = OriginOf(session, item);
    if (origin.kind == Origin::Kind::kScript) {
      throw WriterOf(session.records(), item)
          ? Error::Refused("a script writes it", "use that script")
          : Error::Refused("the script that wrote it no longer does");
    }
    return RequireOrigin(session, origin);
  }
  const ScriptContent content = CurrentVersion(session.records(), item.id).content;
  FindTarget(session, content);
  if (!content.sql.connection.empty())
    RequireOrigin(session, {Origin::Kind::kQuery, content.sql.connection});
}

void PerformWrite(const Caller& caller, ActiveRun& run) {
  if (const AuthorizedSession session(caller);
      const std::optional<Item> item = session.FindVisible(run.item))
    run.sources = SourcesOfWrite(session, *item);
  for (bool is_done = false; !is_done;) {
    const std::string key = PlanWrite(AuthorizedSession(caller), run.item).Key();
    const std::shared_ptr<void> alone = caller.team.writes.Wait(key);
    WithQueueSlot(caller.team.runs, caller, [&] {
      const PlannedWrite planned = PlanWrite(AuthorizedSession(caller), run.item);
      if (planned.Key() != key) return;  // It was given another target while it waited.
      const AuthorizedSession session(caller);
      run.datasource = FindItem(session.records(), planned.content.target_folder,
                                ItemKind::kDatasource, planned.content.target_name)
                           .value_or(Item())
                           .id;
      run.sources = SourcesOfWrite(session, planned.item);
      run.trace.sql = planned.origin.kind == Origin::Kind::kQuery ? planned.origin.subject
                                                                  : planned.content.sql.text;
      BeginRun(session, planned.item, run);
      Write(caller, planned, run);
      is_done = true;
    });
  }
}

}  // namespace weir::team
