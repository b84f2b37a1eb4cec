#include "worker/duck/column_watch.h"

#include <algorithm>

#include "lang/types.h"
#include "worker/duck/scalar_function.h"
#include "worker/duck/strings.h"

namespace weir::worker {
namespace {

thread_local ColumnWatch* current_watch = nullptr;

}  // namespace

ColumnWatch::ColumnWatch(Check accepts) : accepts_(accepts) {
  current_watch = this;
}

ColumnWatch::~ColumnWatch() {
  current_watch = nullptr;
}

// The guard keeps users from calling a function with such a name.
void ColumnWatch::Register(duckdb_connection connection) {
  RegisterScalar(connection, {"weir_scan_columns", {DUCKDB_TYPE_VARCHAR}, See},
                 OwnedType(duckdb_create_logical_type(DUCKDB_TYPE_BOOLEAN)));
}

Statement ColumnWatch::Watched(const Statement& query) {
  return query.Within("FROM ", R"( "weir row" WHERE weir_scan_columns(typeof("weir row")))");
}

// On another thread it fails, so that no row is left out in silence.
void ColumnWatch::See(duckdb_function_info info, duckdb_data_chunk chunk, duckdb_vector output) {
  ColumnWatch* watch = current_watch;
  if (watch == nullptr) return duckdb_scalar_function_set_error(info, "the columns were not seen");
  const StringColumn types(chunk, 0);
  try {
    const lang::Type row = lang::ParseType(types[0]);
    std::vector<Column>& columns = watch->columns_.emplace();
    for (size_t i = 0; i < row.children.size(); ++i)
      columns.push_back({row.fields.at(i), row.children[i].text});
    watch->has_accepted_ = watch->accepts_(columns);
  } catch (const std::exception&) {
    watch->columns_.reset();
  }
  std::fill_n(static_cast<bool*>(duckdb_vector_get_data(output)), types.size(),
              watch->has_accepted_);
}

}  // namespace weir::worker
