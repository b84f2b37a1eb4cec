#pragma once

#include "exec/worker_pool.h"
#include "sql/facts.h"
#include "sql/mapped_sql.h"

namespace weir {

// SQL that is no node's, parsed as one query. It stays in place, since its parts point into it.
class AdHocQuery {
 public:
  // Throws a refusal for anything else. `pool` may be null.
  AdHocQuery(SourceFile source, WorkerPool* pool, const WorkerSource& parser);
  AdHocQuery(const AdHocQuery&) = delete;
  AdHocQuery& operator=(const AdHocQuery&) = delete;

  const Facts& facts() const { return facts_; }
  // The user's text at an offset that the facts give.
  Location Locate(size_t offset) const { return parsed_.Locate(offset); }
  // Without what stands before and after the query.
  const Location& range() const { return range_; }
  const MappedSql& sql() const { return sql_; }
  bool has_dynamic_pivot() const { return parsed_.text() != sql_.text(); }

 private:
  SourceFile source_;
  Location range_;
  MappedSql sql_;
  MappedSql parsed_;
  Facts facts_;
};

// At the place in the user's text that the failure names.
Error QueryFailed(const Failure& failure, const MappedSql& sql);

}  // namespace weir
