#pragma once

#include <functional>
#include <string>
#include <vector>

#include "editor/browsing.h"
#include "team/datasources/export_downloads.h"

// Looking at a datasource, and the views of it that are saved.

namespace weir::team {

struct ViewDefinition {
  std::vector<editor::RowFilter> filters;
  std::vector<editor::SortKey> sort;
  std::vector<std::string> hidden;
};

// Calls `look` once the user has a slot among the queries.
void BrowseDatasource(const Caller& caller, const std::string& id,
                      const std::vector<editor::RowFilter>& filters,
                      const std::function<void(editor::Browser&)>& look);
ExportedFile ExportDatasource(const Caller& caller, const std::string& id,
                              const ViewDefinition& view, const std::string& format);

struct SavedView {
  ShownItem shown;
  std::string datasource;
  std::string definition;  // JSON, as the API has it.
};

SavedView CreateView(const Caller& caller, const Item& wanted, const std::string& datasource,
                     const std::string& definition);
SavedView GetView(const Caller& caller, const std::string& id);
SavedView UpdateView(const Caller& caller, const std::string& id, const std::string& definition);

}  // namespace weir::team
