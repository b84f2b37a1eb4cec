#include "sql/lineage/causes.h"

#include <strings.h>

#include "base/text.h"

namespace weir::sql::lineage {

bool TableColumn::operator<(const TableColumn& other) const {
  if (table != other.table) return table < other.table;
  return strcasecmp(name.c_str(), other.name.c_str()) < 0;
}

bool TableColumn::operator==(const TableColumn& other) const {
  return table == other.table && SameWord(name, other.name);
}

void Causes::Add(const Causes& other) {
  computed_from.insert(other.computed_from.begin(), other.computed_from.end());
  filtered_by.insert(other.filtered_by.begin(), other.filtered_by.end());
  rows_of.insert(other.rows_of.begin(), other.rows_of.end());
  MarkUnknown(other.unknown);
}

void Causes::AddAsFilter(const Causes& other) {
  filtered_by.insert(other.computed_from.begin(), other.computed_from.end());
  filtered_by.insert(other.filtered_by.begin(), other.filtered_by.end());
  rows_of.insert(other.rows_of.begin(), other.rows_of.end());
  MarkUnknown(other.unknown);
}

void Causes::MarkUnknown(const std::string& why) {
  if (unknown.empty()) unknown = why;
}

}  // namespace weir::sql::lineage
