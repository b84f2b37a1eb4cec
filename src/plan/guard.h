#pragma once

#include <functional>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "graph/flow.h"
#include "plan/database_reads.h"
#include "sql/facts.h"

namespace weir::plan {

struct FileRead {
  std::string pattern;
  Location location;
  bool may_be_absent = false;
  std::string connection;
  bool is_for_output = true;  // Rather than for a check.
};

constexpr std::string_view kReadsDatabase = "it reads a database";

// What the SQL of one node does, as far as planning cares.
struct SqlTraits {
  // Why its result is never reused, as in "it calls now()"; empty when it can be.
  std::string volatility;
  std::vector<FileRead> files;
  std::vector<Fetch> fetches;  // For each of its database reads.
  // How often the node's queries, its checks included, read each of its inputs and outputs.
  std::vector<size_t> input_reads;
  std::vector<size_t> output_reads;
  std::map<size_t, sql::RowFilter>
      input_filters;  // The rows that they need of each input they read.
  // For each query: it has a PIVOT whose columns come from the data, so it cannot be nested.
  std::vector<bool> dynamic_pivots;
  // It uses one of Weir's readers or a remote file, so its read is logged, and worth keeping.
  bool loads = false;
  // A macro that it calls, which aggregates or has a query, so that its own SQL does not show all.
  std::string opaque_macro;
  // These four are of its outputs alone.
  bool passes_table = false;
  sql::Shape shape = sql::Shape::kRowwise;
  bool ordered = false;
  bool parses_text = false;

  bool ReadsUrl() const;
};

// The facts of each text, in order.
using FactsLookup = std::function<std::vector<sql::Facts>(const std::vector<std::string>& sql)>;

// Allows a node's SQL only if every table, file and function that it reads is one that the node
// may read, and reports the rest. Returns the traits of each node.
std::vector<SqlTraits> Guard(const graph::Flow& flow, std::span<const graph::Node> nodes,
                             const FactsLookup& lookup, Problems& problems);

}  // namespace weir::plan
