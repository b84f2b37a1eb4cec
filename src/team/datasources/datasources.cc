#include "team/datasources/datasources.h"

#include <fcntl.h>
#include <fmt/core.h>

#include "base/text.h"
#include "commands/code_help.h"
#include "graph/library.h"
#include "team/datasources/confined_table.h"
#include "team/datasources/datasource_writes.h"
#include "team/flows/hosted_flows.h"
#include "team/records/temporary_folder.h"
#include "team/runs/queue_slot.h"
#include "team/runs/run_launcher.h"
#include "team/schedules/schedules.h"
#include "team/scripts/script_sql.h"

namespace weir::team {
namespace {

// The upload that this one replaces, if there is one.
std::optional<Item> FindReplaced(const AuthorizedSession& session, const Upload& upload) {
  session.Require(upload.wanted.folder, ItemKind::kFolder, Level::kEdit);
  std::optional<Item> there = FindItem(session.records(), upload.wanted.folder,
                                       ItemKind::kDatasource, CheckedName(upload.wanted.name));
  if (there && !upload.replace)
    throw Error::Conflict(
        fmt::format("the datasource '{}' is in that folder already", there->name));
  if (there &&
      FindDatasource(session.records(), there->id).value().origin.kind != Origin::Kind::kUpload)
    throw Error::Conflict(
        fmt::format("'{}' does not come from a file, so a file cannot replace it", there->name));
  return there;
}

const lang::Definition& LoaderFor(const std::string& file_name, graph::Flow& flow) {
  Problems problems;
  const lang::Definition* loader = graph::Library(flow, problems).ForSource(Value::Text(file_name));
  if (loader != nullptr) return *loader;
  throw Error::Refused(
      problems.all().at(0).message,
      "it must end in .csv, .tsv, .json, .jsonl, .ndjson, .parquet, .xlsx, .xls or .ods");
}

// The query of the template that a source node with this file would use, once it is in `folder`.
protocol::Relation LoadOf(const std::string& folder, const Upload& upload) {
  // Readers tell its format and its compression by its name.
  const std::string name = CheckedName(upload.file_name);
  const std::string extension = ExtensionOf(name);
  const std::string inner =
      extension == "gz" ? ExtensionOf(name.substr(0, name.rfind('.'))) + "." : "";
  const std::string path = fmt::format("{}/upload.{}{}", folder, inner, extension);
  graph::Flow flow;
  Problems problems;
  lang::Arguments arguments{.values = upload.options};
  arguments.values.Put("connection") = {};
  arguments.values.Put("file_column") = {};
  arguments.values.Put("path") = Value::Text(path);
  lang::VariableResolver variables(flow.variables, problems);
  const lang::CompiledNode node =
      lang::Compile(LoaderFor(upload.file_name, flow), arguments, nullptr, variables, problems);
  if (problems.HasErrors()) throw Error::Refused(problems.all()[0].message, problems.all()[0].hint);
  return {.sql = node.queries.at(0).sql.text(), .files = {{path, path}}};
}

// With the file called as its user calls it.
Written Load(const Caller& caller, const protocol::Relation& load, const std::string& folder,
             const std::string& name) {
  const auto renamed = [&](const std::string& text) {
    return ReplaceAll(text, load.files[0].name, name);
  };
  try {
    AuthorizedQuery query(caller, {load}, folder);
    Written written = StoreRows(query, folder);
    for (std::string& note : written.notes) note = renamed(note);
    return written;
  } catch (const Error& error) {
    std::vector<Diagnostic> problems = error.diagnostics();
    for (Diagnostic& problem : problems) problem.message = renamed(problem.message);
    throw problems.empty() ? error : Error(error.kind(), std::move(problems));
  }
}

}  // namespace

CatalogPage ListDatasources(const Caller& caller, const std::string& text) {
  constexpr size_t kPage = 500;
  const ide::Vocabulary& vocabulary = commands::VocabularyOf(*caller.team.pool);
  const AuthorizedSession session(caller);
  CatalogPage page;
  const std::string wanted = Folded(std::string(Trim(text)));
  for (CatalogEntry& entry : ListCatalog(session, vocabulary)) {
    if (!wanted.empty() && Folded(entry.item.name).find(wanted) == std::string::npos) continue;
    if (++page.total > kPage) continue;
    std::string path = session.access().PathOf(entry.item.folder);
    page.entries.emplace_back(std::move(entry), std::move(path));
  }
  return page;
}

Datasource GetDatasource(const Caller& caller, const std::string& id) {
  const ide::Vocabulary& vocabulary = commands::VocabularyOf(*caller.team.pool);
  const AuthorizedSession session(caller);
  Datasource datasource{session.Show(session.Require(id, ItemKind::kDatasource, Level::kView))};
  // The run first: one that has ended then comes with its rows.
  datasource.last_run = session.LastRun(id);
  datasource.record = FindDatasource(session.records(), id).value_or(DatasourceRecord());
  std::map<std::string, std::string> descriptions = datasource.record.Descriptions();
  for (const auto& [name, type] : datasource.record.Columns())
    datasource.columns.push_back({name, NameInScript(name, vocabulary), type, descriptions[name]});
  Origin& origin = datasource.record.origin;
  const std::optional<Item> source = session.FindVisible(origin.item);
  if (source) datasource.origin_name = source->name;
  const bool may_know = source && (source->kind != ItemKind::kConnection ||
                                   session.access().In(source->folder).connect);
  if (origin.kind != Origin::Kind::kUpload && !may_know) origin = {origin.kind, origin.item};
  return datasource;
}

std::optional<Datasource> DatasourceNamed(const Caller& caller, const std::string& folder,
                                          const std::string& name) {
  const std::optional<Item> item = [&] {
    const AuthorizedSession session(caller);
    session.Require(folder, ItemKind::kFolder, Level::kView);
    return FindItem(session.records(), folder, ItemKind::kDatasource, std::string(Trim(name)));
  }();
  return item ? std::optional(GetDatasource(caller, item->id)) : std::nullopt;
}

Datasource CreateDatasource(const Caller& caller, const Item& wanted, Origin origin) {
  if (!origin.IsDatabase() && !origin.IsFlowOrExtract())
    throw Error::Refused("the origin is a table, a query, a flow or an extract");
  if (origin.subject.empty()) throw Error::Refused("the origin needs its table, sql or output");
  if (origin.IsFlowOrExtract())
    origin.scope = EnvironmentOf({.kind = origin.KindOfItem()}, origin.scope);
  AuthorizedSession(caller).Require(wanted.folder, ItemKind::kFolder, Level::kEdit);
  if (origin.kind == Origin::Kind::kQuery) {
    RequireOrigin(AuthorizedSession(caller), origin);
    const AuthorizedQuery judged(caller, Checked(caller.team, {origin.subject, "", origin.item}),
                                 caller.user.id + "-scripts");
  }
  // Otherwise the next run by someone who may read the rows would hand them over.
  if (origin.kind == Origin::Kind::kFlow) {
    RequireOrigin(AuthorizedSession(caller), origin);
    RequireSourcesOf(caller, origin);
  }
  AuthorizedSession session(caller, kToChange);
  RequireOrigin(session, origin);
  // Each run then writes it, with the runner's rights, and fails if it cannot.
  if (origin.IsFlowOrExtract())
    SwitchOffDirectSchedules(session,
                             session.Require(origin.item, origin.KindOfItem(), Level::kEdit),
                             "added a datasource to");
  const Item item =
      session.Create(ItemKind::kDatasource, wanted.folder, wanted.name, wanted.description,
                     {{"origin", std::string(NameOf(origin.kind))}, {"of", origin.subject}});
  PutDatasource(session.records(), item.id, {.origin = origin});
  session.Commit();
  StartWork(caller, item.id);
  return GetDatasource(caller, item.id);
}

std::vector<lang::Parameter> ReadOptionsFor(const std::string& file_name) {
  graph::Flow flow;
  std::vector<lang::Parameter> options = LoaderFor(file_name, flow).parameters;
  // An upload has no folders of its own, which hive_partitioning would read.
  std::erase_if(options, [](const lang::Parameter& option) {
    return IsOneOf(option.name, "connection path hive_partitioning file_column");
  });
  return options;
}

Datasource UploadDatasource(const Caller& caller, const Upload& upload) {
  FindReplaced(AuthorizedSession(caller), upload);
  const std::shared_ptr<const std::string> folder = NewWorkFolder(caller.team.data_folder);
  const std::string name = CheckedName(upload.file_name);
  const protocol::Relation load = LoadOf(*folder, upload);
  ActiveRun run{{.id = NewId(), .user = caller.user.name, .started = caller.team.now()}};
  upload.fill(File::Open(load.files[0].name, O_WRONLY | O_CREAT | O_EXCL));
  const auto find_target = [&](AuthorizedSession& session) {
    const std::optional<Item> replaced = FindReplaced(session, upload);
    Item item = replaced ? *replaced
                         : session.Create(ItemKind::kDatasource, upload.wanted.folder,
                                          upload.wanted.name, "", {{"origin", "upload"}});
    session.Audit("datasource.upload", &item, {{"file", name}});
    run.item = item.id;
    return item;
  };
  try {
    WithQueueSlot(caller.team.runs, caller, [&] {
      Publish(caller, Load(caller, load, *folder, name),
              {.kind = Origin::Kind::kUpload, .scope = upload.options_json, .subject = name}, run,
              find_target);
    });
  } catch (const Error& error) {
    // The datasource's page then shows the rows that broke its contract.
    if (!run.datasource.empty()) RecordOutcomeOf(caller.team, run, [&] { throw error; });
    throw;
  }
  return GetDatasource(caller, run.datasource);
}

UploadPreview PreviewUpload(const Caller& caller, const Upload& upload) {
  AuthorizedSession(caller).Require(upload.wanted.folder, ItemKind::kFolder, Level::kEdit);
  const std::shared_ptr<const std::string> folder = NewWorkFolder(caller.team.data_folder);
  const protocol::Relation load = LoadOf(*folder, upload);
  upload.fill(File::Open(load.files[0].name, O_WRONLY | O_CREAT | O_EXCL));
  return WithQueueSlot(caller.team.queries, caller, [&] {
    const Written written = Load(caller, load, *folder, CheckedName(upload.file_name));
    return UploadPreview{
        ConfinedTable(caller, written.path, written.schema).Ask("FROM data LIMIT 20"), written.rows,
        written.notes};
  });
}

}  // namespace weir::team
