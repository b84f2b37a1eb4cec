#include "worker/relations.h"

#include "base/text.h"
#include "lang/literal.h"
#include "worker/formats/exact_parquet.h"
#include "worker/readers/calls.h"

namespace weir::worker {

Relations::Relations(Connection& connection, std::vector<protocol::Relation> relations,
                     PartCache* cache)
    : connection_(connection),
      relations_(std::move(relations)),
      reading_(connection, cache, inputs_),
      exact_(
          connection, relations_,
          {[this](uint32_t index) { return Rows(index); },
           [this](const protocol::Relation& relation) { return UserQuery(relation); }, inputs_}) {}

Statement Relations::UserQuery(const protocol::Relation& relation) {
  const auto known = prepared_.find(&relation);
  if (known != prepared_.end()) return known->second;
  return prepared_.emplace(&relation, PrepareReads(relation, reading_)).first->second;
}

Statement Relations::Query(uint32_t index) {
  return inputs_.WithAllRows(Outline(index));
}

Statement Relations::Outline(uint32_t index) {
  exact_.Settle(index);
  return Rows(index);
}

void Relations::Consume(uint32_t index, const std::function<void(const Statement&)>& consume) {
  const protocol::Relation& relation = relations_.at(index);
  const bool may_stream = !prepared_.contains(&relation) && !relation.limit && !reading_.cache();
  if (!may_stream || !ConsumeBareLoad(relation, reading_, consume)) consume(Query(index));
}

Statement Relations::Rows(uint32_t index) {
  const protocol::Relation& relation = relations_.at(index);
  Statement all = AllRows(relation);
  return relation.limit ? all.Within("FROM ", " LIMIT " + std::to_string(*relation.limit)) : all;
}

Statement Relations::AllRows(const protocol::Relation& relation) {
  if (!relation.table.empty()) {
    return "FROM " +
           connection_.SharedFile(relation.path,
                                  relation.is_read_only ? "READ_ONLY" : "READ_WRITE") +
           ".main." + lang::QuoteName(relation.table);
  }
  if (relation.IsParquet()) return StoredRows(relation);
  if (relation.dynamic_pivot) return MaterializePivot(relation);

  Statement query = UserQuery(relation);
  if (relation.tables.empty()) return query;
  std::vector<std::string> tables;
  for (const protocol::TableBinding& table : relation.tables) {
    tables.push_back(
        exact_.RowsOf(table).Within(lang::QuoteName(table.name) + " AS NOT MATERIALIZED ").text());
  }
  return query.Within("WITH " + Join(tables, ", ") + " FROM ");
}

std::string Relations::StoredRows(const protocol::Relation& relation) {
  if (reading_.cache() == nullptr) return ReadParquet(relation);
  std::string& query = named_[&relation];
  if (query.empty()) query = inputs_.Add(StoredInput(relation));
  return query;
}

// The statements that find a PIVOT's columns do not see the common tables around it.
Statement Relations::MaterializePivot(const protocol::Relation& relation) {
  for (const protocol::TableBinding& table : relation.tables) {
    const Statement input = inputs_.WithAllRows(exact_.RowsOf(table)).text();
    connection_.Execute(
        input.Within("CREATE OR REPLACE TEMP VIEW " + lang::QuoteName(table.name) + " AS FROM "));
  }
  return connection_.Materialize(inputs_.WithAllRows(UserQuery(relation)));
}

void Relations::CreateViews(const std::vector<protocol::View>& views) {
  for (const protocol::View& view : views) {
    const std::string schema =
        "memory." + lang::QuoteName(view.schema.empty() ? "main" : view.schema);
    connection_.Execute("CREATE SCHEMA IF NOT EXISTS " + schema);
    const Statement rows = Query(view.relation).text();
    connection_.Execute(rows.Within("CREATE OR REPLACE VIEW " + schema + "." +
                                    lang::QuoteName(view.name) + " AS FROM "));
    exact_.AddView(view);
    has_collating_view_ |= MayCollate(view.relation);
  }
}

bool Relations::PivotsParts(uint32_t index) const {
  const protocol::Relation& relation = relations_.at(index);
  return relation.dynamic_pivot &&
         std::ranges::any_of(relation.tables, [&](const protocol::TableBinding& table) {
           return relations_.at(table.relation).parts.size() > 1;
         });
}

bool Relations::MayCollate(uint32_t index) const {
  const protocol::Relation& relation = relations_.at(index);
  return has_collating_view_ || relation.may_collate ||
         Lower(relation.sql + relation.schema).find("collate") != std::string::npos ||
         std::ranges::any_of(relation.tables, [&](const protocol::TableBinding& table) {
           return MayCollate(table.relation);
         });
}

void Relations::Store(uint32_t index, protocol::Relation stored) {
  relations_.at(index) = std::move(stored);
  named_.erase(&relations_[index]);
}

}  // namespace weir::worker
