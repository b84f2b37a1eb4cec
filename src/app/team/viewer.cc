#include "app/team/viewer.h"

#include "app/team/audited_reads.h"
#include "app/team/catalog.h"

namespace weir {
namespace {

Browser Open(const Caller& caller, const std::string& id, const std::vector<RowFilter>& filters) {
  OpenDatasource open;
  {
    const Desk desk(caller);
    open = OpenRows(desk, desk.Require(id, "datasource", Level::kView));
  }
  const Tenancy tenancy = caller.team.Enclosure(caller.user.id + "-" + id);
  Settings settings = ReaderSettings("/", &tenancy);
  settings.confinement.value().readable.push_back(open.table.path);
  Warm& warm = *caller.team.warm;
  return {warm,
          *caller.team.views,
          {{open.table.path, open.table.schema},
           open.rows,
           open.table.path + tenancy.temporary,
           warm.Lease(settings),
           open.table.lease},
          filters};
}

SavedView DescribeView(const Desk& desk, const Item& item) {
  return {desk.Show(item), UsedBy(desk.records(), item.id).at(0).id,
          DefinitionOf(desk.records(), item.id)};
}

void Define(const Desk& desk, const Item& item, const std::string& definition) {
  constexpr size_t kLargest = size_t{256} << 10U;
  if (definition.size() > kLargest) throw Error::Refused("a view takes at most 256 KB");
  SetDefinition(desk.records(), item.id, definition);
}

}  // namespace

void BrowseDatasource(const Caller& caller, const std::string& id,
                      const std::vector<RowFilter>& filters,
                      const std::function<void(Browser&)>& look) {
  const Item item = Desk(caller).Require(id, "datasource", Level::kView);
  AuditRead(caller, item, {}, [&] {
    InTurn(caller.team.queries, caller, [&] {
      Browser browser = Open(caller, id, filters);
      look(browser);
    });
  });
}

ExportedFile ExportDatasource(const Caller& caller, const std::string& id,
                              const ViewDefinition& view, const std::string& format) {
  const Item item = Desk(caller).Require(id, "datasource", Level::kView);
  ExportedFile file = NewExport(caller, item.name, format);
  file.sources = {id};
  BrowseDatasource(caller, id, view.filters,
                   [&](const Browser& browser) { browser.Sorted(view.sort, view.hidden); });
  Desk(caller).Audit("datasource.export", &item, {{"format", format}});
  StartExport(caller, file, [id, view](const Caller& reader, const std::string& folder) {
    const auto browser = std::make_shared<Browser>(Open(reader, id, view.filters));
    return std::make_unique<Reading>(reader, browser->Sorted(view.sort, view.hidden), folder,
                                     browser);
  });
  return file;
}

SavedView CreateView(const Caller& caller, const Item& wanted, const std::string& datasource,
                     const std::string& definition) {
  Desk desk(caller, kToChange);
  const Item shown = desk.Require(datasource, "datasource", Level::kView);
  const Item item = desk.Create("view", wanted.folder, wanted.name, wanted.description,
                                {{"datasource", shown.name}});
  SetUses(desk.records(), item.id, {datasource});
  Define(desk, item, definition);
  desk.Commit();
  return DescribeView(desk, item);
}

SavedView GetView(const Caller& caller, const std::string& id) {
  const Desk desk(caller);
  return DescribeView(desk, desk.Require(id, "view", Level::kView));
}

SavedView UpdateView(const Caller& caller, const std::string& id, const std::string& definition) {
  Desk desk(caller, kToChange);
  Item item = desk.Require(id, "view", Level::kEdit);
  Define(desk, item, definition);
  desk.Touch(item);
  desk.Audit("view.update", &item);
  desk.Commit();
  return DescribeView(desk, item);
}

}  // namespace weir
