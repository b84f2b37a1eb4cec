#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "graph/incremental.h"
#include "lang/compile.h"
#include "lang/languages.h"

// The kinds of node. Planning knows a kind only by its traits, and exec/kinds computes it.

namespace weir::graph {

struct KindTraits {
  enum class Code {
    kDuckDbSql,   // It is parsed, guarded, bound and traced here.
    kClusterSql,  // In the dialect of `connection`. It has to pass the query boundary.
    kOpaque,      // It may read anything, so its result is reused only with `cache: true`.
  };

  Code code = Code::kDuckDbSql;
  // As in "it runs in Python", without the first two words. Empty for DuckDB on this machine.
  std::string runs;
  std::string connection;  // The cluster that runs it, and that holds its outputs.
  bool can_fuse = false;   // Its SQL is all there is to it, and so may stand inside its readers'.
  bool takes_engine = false;  // An `engine` may make it a ClusterNode.
};

// SQL that DuckDB runs: a load, a transform, a check or an export.
struct QueryNode {
  KindTraits traits() const { return {.can_fuse = true, .takes_engine = true}; }
};

// Python, R or JavaScript.
struct ProgramNode {
  const lang::Language* language = nullptr;
  int64_t timeout_secs = 0;  // 0 for none.

  KindTraits traits() const {
    return {KindTraits::Code::kOpaque, "in " + std::string(language->label)};
  }
};

// SQL that a cluster runs. A QueryNode becomes one when it is given an engine.
struct ClusterNode {
  std::string connection;

  KindTraits traits() const {
    return {.code = KindTraits::Code::kClusterSql,
            .runs = "on " + connection,
            .connection = connection,
            .takes_engine = true};
  }
};

// A table of an extract. It has no code but its one read, whose rows are its output.
struct ExtractTableNode {
  std::optional<lang::DatabaseRead> read;  // Nothing after an error.
  int64_t max_rows = 0;                    // -1 for no limit.
  int64_t timeout_secs = 0;
  Incremental incremental;

  KindTraits traits() const { return {}; }
};

using NodeKind = std::variant<QueryNode, ProgramNode, ClusterNode, ExtractTableNode>;

}  // namespace weir::graph
