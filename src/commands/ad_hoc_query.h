#pragma once

#include "exec/worker_pool.h"
#include "sql/facts.h"
#include "sql/mapped_sql.h"

namespace weir::commands {

// SQL that is no node's, parsed as one query. It stays in place, since its parts point into it.
class AdHocQuery {
 public:
  // Throws a refusal for anything else. `pool` may be null.
  AdHocQuery(SourceFile source, exec::WorkerPool* pool, const exec::WorkerSource& parser);
  AdHocQuery(const AdHocQuery&) = delete;
  AdHocQuery& operator=(const AdHocQuery&) = delete;

  const sql::Facts& facts() const { return facts_; }
  // The user's text at an offset that the facts give.
  Location Locate(size_t offset) const { return parsed_.Locate(offset); }
  // Without what stands before and after the query.
  const Location& range() const { return range_; }
  const sql::MappedSql& sql() const { return sql_; }
  bool has_dynamic_pivot() const { return parsed_.text() != sql_.text(); }

 private:
  SourceFile source_;
  Location range_;
  sql::MappedSql sql_;
  sql::MappedSql parsed_;
  sql::Facts facts_;
};

// At the place in the user's text that the failure names.
Error QueryFailed(const protocol::Failure& failure, const sql::MappedSql& sql);

}  // namespace weir::commands
