#include "sql/lineage/columns.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "base/text.h"
#include "sql/tokens.h"

namespace weir::sql::lineage {
namespace {

using Form = TracedColumn::Form;

constexpr const char* kByPosition = "it takes columns by position where their names are not known";

bool IsRest(const TracedColumn& column) {
  return column.rest.has_value();
}

TracedColumn OfType(std::string name, Tokens type, const Causes& causes) {
  TracedColumn column{std::move(name), causes, Form::kScalar};
  if (At(type, type.size() - 1).Is(']')) {
    size_t open = type.size() - 1;
    while (open > 0 && !type[open].Is('[')) --open;
    column.form = Form::kList;
    column.members.push_back(OfType("", type.first(open), causes));
  } else if (At(type, 0).Is("struct") && type.size() > 3) {
    column.form = Form::kStruct;
    for (const Tokens field : SplitAtCommas(type.subspan(2, type.size() - 3))) {
      if (field.size() < 2) return {column.name, causes};  // Its fields have no names.
      column.members.push_back(OfType(field[0].Name(), field.subspan(1), causes));
    }
  } else if (type.empty() || type[0].Is("tuple")) {
    column.form = Form::kUnknown;
  }
  return column;
}

bool MayHave(const TracedColumn& column, const std::string& name) {
  if (!column.rest) return column.name.empty() && !IsIdentifier(name);
  return Lower(name).ends_with(Lower(column.rest->suffix)) &&
         std::ranges::none_of(column.rest->excluded,
                              [&](const std::string& it) { return SameWord(it, name); });
}

TracedColumn Named(TracedColumn column, const std::string& name) {
  column.name = name;
  const std::optional<size_t> table = column.rest.value_or(Rest()).table;
  column.rest.reset();
  for (std::set<TableColumn>* set :
       {&column.causes.computed_from, &column.causes.filtered_by, &column.copies}) {
    if (table && set->erase({*table, kUnnamed}) > 0) set->insert({*table, name});
  }
  return column;
}

// As `id_1` is, beside `id`.
bool MayBeNumberedCopy(const Columns& columns, const std::string& name) {
  const size_t bar = name.find_last_not_of("0123456789");
  return bar != std::string::npos && bar + 1 < name.size() && name[bar] == '_' &&
         FindNamed(columns, name.substr(0, bar)) != nullptr;
}

bool Fits(const TracedColumn& traced, const TypedName& bound) {
  return Lower(bound.name).starts_with(Lower(traced.name));
}

}  // namespace

TracedColumn ColumnOfTable(size_t table, const TypedName& column) {
  TracedColumn read =
      OfType(column.name, Lex(column.type), {.computed_from = {{table, column.name}}});
  read.copies = read.causes.computed_from;
  return read;
}

TracedColumn RestOfTable(size_t table) {
  return {.causes = {.computed_from = {{table, kUnnamed}}},
          .rest = Rest{table},
          .copies = {{table, kUnnamed}}};
}

TracedColumn UnknownColumn(const std::string& why) {
  return {.causes = {.unknown = why}};
}

TracedTable UnknownTable(const std::string& why) {
  return {{{.causes = {.unknown = why}, .rest = Rest()}}, {.unknown = why}};
}

bool HasRest(const Columns& columns) {
  return std::ranges::any_of(columns, IsRest);
}

Causes CausesOf(const Columns& columns) {
  Causes all;
  for (const TracedColumn& column : columns) all.Add(column.causes);
  return all;
}

const TracedColumn* FindNamed(const Columns& columns, std::string_view name) {
  for (const auto spelling : {&TracedColumn::name, &TracedColumn::synonym}) {
    for (const TracedColumn& column : columns) {
      if (!column.rest && !name.empty() && SameWord(column.*spelling, name)) return &column;
    }
  }
  return nullptr;
}

std::optional<TracedColumn> FindPossible(const Columns& columns, const std::string& name) {
  if (const TracedColumn* named = FindNamed(columns, name)) return *named;
  std::optional<TracedColumn> found;
  for (const TracedColumn& column : columns) {
    if (!MayHave(column, name)) continue;
    TracedColumn candidate = Named(column, name);
    const bool may_be_copy = column.rest && column.rest->table && MayBeNumberedCopy(columns, name);
    if (may_be_copy || (found && found->causes != candidate.causes)) {
      return Named(UnknownColumn(fmt::format("'{}' may be one of several columns", name)), name);
    }
    found = std::move(candidate);
  }
  return found;
}

TracedColumn ColumnAt(const Columns& columns, size_t index) {
  const bool is_known =
      index < columns.size() && std::ranges::none_of(std::span(columns).first(index + 1), IsRest);
  return is_known ? columns[index] : UnknownColumn(kByPosition);
}

TracedColumn FieldOf(TracedColumn column, std::span<const std::string> path) {
  for (const std::string& name : path) {
    const TracedColumn* field =
        column.form == Form::kStruct ? FindNamed(column.members, name) : nullptr;
    column = field != nullptr ? TracedColumn(*field) : TracedColumn{name, column.causes};
  }
  return column;
}

void Exclude(Columns& columns, const std::string& name) {
  std::erase_if(columns, [&](const TracedColumn& it) { return SameWord(it.name, name); });
  for (TracedColumn& column : columns) {
    if (column.rest) column.rest->excluded.push_back(name);
  }
}

void Merge(TracedColumn& column, const TracedColumn& other) {
  column.causes.Add(other.causes);
  if (other.copies.empty()) column.copies.clear();
  if (!column.copies.empty()) column.copies.insert(other.copies.begin(), other.copies.end());
  if (column.form != other.form || !std::ranges::equal(column.members, other.members, {},
                                                       &TracedColumn::name, &TracedColumn::name)) {
    column.form = Form::kUnknown;
    column.members.clear();
  }
  for (size_t i = 0; i < column.members.size(); ++i) Merge(column.members[i], other.members[i]);
}

void Rename(Columns& columns, const std::vector<std::string>& names) {
  const auto known = static_cast<size_t>(std::ranges::find_if(columns, IsRest) - columns.begin());
  if (names.size() > known && known < columns.size()) {
    columns.resize(known);
    columns.resize(names.size() + 1, UnknownColumn(kByPosition));
    columns.back().rest.emplace();
  }
  std::map<std::string, size_t> copies;
  for (size_t i = 0; i < columns.size(); ++i) {
    std::string& name = columns[i].name;
    if (i < names.size()) name = names[i];
    if (name.empty()) continue;
    const std::string written = name;
    while (!copies.emplace(Lower(name), 0).second)
      name = fmt::format("{}_{}", written, ++copies[Lower(written)]);
  }
}

Columns Align(const Columns& traced, const std::vector<TypedName>& bound) {
  const auto before = static_cast<size_t>(std::ranges::find_if(traced, IsRest) - traced.begin());
  const auto after =
      static_cast<size_t>(std::find_if(traced.rbegin(), traced.rend(), IsRest) - traced.rbegin());
  const bool is_whole = before == traced.size();
  const bool fits =
      is_whole ? std::ranges::equal(traced, bound, Fits) : before + after <= bound.size();
  // Those at either end that have no name are found by position alone.
  Columns named;
  for (size_t i = 0; i < traced.size(); ++i) {
    if (!traced[i].name.empty() || (i >= before && i + after < traced.size()))
      named.push_back(traced[i]);
  }
  Rename(named, {});
  Columns aligned;
  for (size_t i = 0; i < bound.size(); ++i) {
    const size_t from_end = bound.size() - i;
    std::optional<TracedColumn> column;
    if (fits && i < before) {
      column = traced[i];
    } else if (fits && from_end <= after && traced[traced.size() - from_end].name.empty()) {
      column = traced[traced.size() - from_end];
    } else if (fits) {
      column = FindPossible(named, bound[i].name);
    }
    aligned.push_back(column.value_or(UnknownColumn("its columns could not be told apart")));
    aligned.back().name = bound[i].name;
  }
  return aligned;
}

}  // namespace weir::sql::lineage
