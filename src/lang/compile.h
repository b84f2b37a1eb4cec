#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "base/files.h"
#include "lang/binding.h"
#include "lang/definition.h"
#include "sql/mapped_sql.h"
#include "sql/write_mode.h"

namespace weir::lang {

// A table that a query may read, under the name that its SQL uses.
struct TableName {
  enum class Kind { kInput, kOutput, kDatabase, kDatasource };

  std::string name;
  Kind kind = Kind::kInput;
  size_t index = 0;  // Among the node's inputs, outputs, database reads or datasources.
};

// A block with its references replaced. For an export, the query that it writes.
struct Query {
  const Block* block = nullptr;
  sql::MappedSql sql;
  std::vector<TableName> tables;
};

// A table of a database, or a query in its dialect. A node fetches each once.
struct DatabaseRead {
  std::string connection;
  std::string schema;  // Empty for the default one.
  std::string table;
  std::optional<sql::MappedSql> query;
  Location location;
};

// As in "shop.public.orders".
std::string FullName(const DatabaseRead& read);

struct TableExport {
  std::string schema;
  std::string table;
  sql::WriteMode mode = sql::WriteMode::kAppend;
  std::vector<std::string> key;  // Of a merge.
};

struct Export {
  // Relative to the export folder, or with a connection an absolute path, a URL or a table's name.
  std::string destination;
  std::string connection;
  Location location;
  sql::MappedSql options;  // Without their brackets.
  std::optional<TableExport> table;

  // It is sent once the nodes have run, rather than renamed into place by the commit.
  bool IsRemote() const { return table || IsUrl(destination); }
};

struct CompiledNode {
  // Outputs, then checks, then the export: the order in which they run.
  std::vector<Query> queries;
  std::optional<Export> exported;
  std::vector<Binding> bindings;
  std::vector<DatabaseRead> reads;
};

// What a node gives its definition.
struct Arguments {
  Location location;
  // The tables, in the order of the definition's inputs; for plain SQL, the node's table slots.
  std::vector<std::string> inputs;
  // A mapping of parameter names to values. For plain SQL, its order is the order of `?`.
  Value values;
  std::optional<sql::Dialect> engine;  // Whose dialect the SQL is in, if not DuckDB's.
  OwnValues own;
  std::string name;  // The node's id as it is written, which in plain SQL's checks is its result.
};

// Reports why a node may not use a connection, and returns nothing.
using RootFinder = std::function<std::optional<Root>(const Value& name, bool to_write)>;

// Leaves out the queries that have problems.
CompiledNode Compile(const Definition& definition, const Arguments& arguments,
                     const RootFinder& find_root, VariableResolver& variables, Problems& problems);

}  // namespace weir::lang
