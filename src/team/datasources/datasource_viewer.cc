#include "team/datasources/datasource_viewer.h"

#include "team/auth/audited_reads.h"
#include "team/auth/worker_sandbox.h"
#include "team/datasources/datasource_names.h"
#include "team/runs/queue_slot.h"

namespace weir::team {
namespace {

editor::Browser Open(const Caller& caller, const std::string& id,
                     const std::vector<editor::RowFilter>& filters) {
  OpenDatasource open;
  {
    const AuthorizedSession session(caller);
    open = OpenRows(session, session.Require(id, ItemKind::kDatasource, Level::kView));
  }
  protocol::Settings settings = SandboxedReader(caller.team, caller.user.id + "-" + id);
  settings.confinement.value().readable.push_back(open.table.path);
  exec::WorkerPool& pool = *caller.team.pool;
  return {pool,
          *caller.team.views,
          {{open.table.path, open.table.schema},
           open.rows,
           open.table.path + settings.temporary,
           pool.Lease(settings),
           open.table.lease},
          filters};
}

SavedView DescribeView(const AuthorizedSession& session, const Item& item) {
  return {session.Show(item), UsedBy(session.records(), item.id).at(0).id,
          DefinitionOf(session.records(), item.id)};
}

void Define(const AuthorizedSession& session, const Item& item, const std::string& definition) {
  constexpr size_t kLargest = size_t{256} << 10U;
  if (definition.size() > kLargest) throw Error::Refused("a view takes at most 256 KB");
  SetDefinition(session.records(), item.id, definition);
}

}  // namespace

void BrowseDatasource(const Caller& caller, const std::string& id,
                      const std::vector<editor::RowFilter>& filters,
                      const std::function<void(editor::Browser&)>& look) {
  const Item item = AuthorizedSession(caller).Require(id, ItemKind::kDatasource, Level::kView);
  AuditRead(caller, item, {}, [&] {
    WithQueueSlot(caller.team.queries, caller, [&] {
      editor::Browser browser = Open(caller, id, filters);
      look(browser);
    });
  });
}

ExportedFile ExportDatasource(const Caller& caller, const std::string& id,
                              const ViewDefinition& view, const std::string& format) {
  const Item item = AuthorizedSession(caller).Require(id, ItemKind::kDatasource, Level::kView);
  ExportedFile file = NewExport(caller, item.name, format);
  file.sources = {id};
  BrowseDatasource(caller, id, view.filters,
                   [&](const editor::Browser& browser) { browser.Sorted(view.sort, view.hidden); });
  AuthorizedSession(caller).Audit("datasource.export", &item, {{"format", format}});
  StartExport(caller, file, [id, view](const Caller& reader, const std::string& folder) {
    const auto browser = std::make_shared<editor::Browser>(Open(reader, id, view.filters));
    return std::make_unique<AuthorizedQuery>(reader, browser->Sorted(view.sort, view.hidden),
                                             folder, browser);
  });
  return file;
}

SavedView CreateView(const Caller& caller, const Item& wanted, const std::string& datasource,
                     const std::string& definition) {
  AuthorizedSession session(caller, kToChange);
  const Item shown = session.Require(datasource, ItemKind::kDatasource, Level::kView);
  const Item item = session.Create(ItemKind::kView, wanted.folder, wanted.name, wanted.description,
                                   {{"datasource", shown.name}});
  SetUses(session.records(), item.id, {datasource});
  Define(session, item, definition);
  session.Commit();
  return DescribeView(session, item);
}

SavedView GetView(const Caller& caller, const std::string& id) {
  const AuthorizedSession session(caller);
  return DescribeView(session, session.Require(id, ItemKind::kView, Level::kView));
}

SavedView UpdateView(const Caller& caller, const std::string& id, const std::string& definition) {
  AuthorizedSession session(caller, kToChange);
  Item item = session.Require(id, ItemKind::kView, Level::kEdit);
  Define(session, item, definition);
  session.Touch(item);
  session.Audit("view.update", &item);
  session.Commit();
  return DescribeView(session, item);
}

}  // namespace weir::team
