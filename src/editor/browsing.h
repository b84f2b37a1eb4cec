#pragma once

#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "commands/last_results.h"

namespace weir::editor {

struct Page {
  Rows rows;
  uint64_t total = 0;  // On all pages.
};

struct RowFilter {
  std::string column;
  std::string op;  // = != < <= > >= contains is_null not_null after_or_null
  std::string value;
};

struct SortKey {
  std::string column;
  bool descending = false;
};

// Temporary files of results in another order or with fewer rows, so that any page of them is
// quick. The last few are kept, and each lasts while it is in use.
class ViewFiles {
 public:
  struct View {
    protocol::Relation relation;
    uint64_t rows = 0;
  };

  explicit ViewFiles(size_t most_kept = 6) : most_kept_(most_kept) {}

  std::shared_ptr<const View> Find(const std::string& key);
  // Of the last relation. Those who want the same one meanwhile wait for it.
  std::shared_ptr<const View> Make(const std::string& key, exec::Worker& worker,
                                   std::vector<protocol::Relation> relations);

 private:
  size_t most_kept_;
  std::mutex mutex_;
  std::set<std::string> making_;
  std::vector<std::pair<std::string, std::shared_ptr<const View>>> views_;  // Oldest first.
};

// Stored rows, and a worker that can read them.
struct Browsable {
  protocol::Relation stored;
  uint64_t rows = 0;
  std::string key;  // Equal keys have equal rows, shown alike.
  std::shared_ptr<exec::Worker> worker;
  std::shared_ptr<const void> lease;  // Keeps the file in place.
};

// An output's last result.
Browsable OpenResult(exec::WorkerPool& pool, ViewFiles& views, const graph::FlowOptions& options,
                     const std::string& output);

// Those of the rows that pass some filters.
class Browser {
 public:
  Browser(exec::WorkerPool& pool, ViewFiles& views, Browsable source,
          const std::vector<RowFilter>& filters);

  // Rows that sort alike stay in the order that they have.
  Page Fetch(const std::vector<SortKey>& sort, uint64_t offset, uint64_t limit);

  // The relations of a job whose last one has all of those pages, without the `hidden` columns.
  std::vector<protocol::Relation> Sorted(const std::vector<SortKey>& sort,
                                         const std::vector<std::string>& hidden = {}) const;

  // For a query in which those rows are the table t.
  Rows Ask(const std::string& sql);
  // Refuses a name that no column has.
  const Column& Find(const std::string& name) const;
  uint64_t unfiltered_rows() const { return source_.rows; }

 private:
  std::string Condition(const RowFilter& filter) const;
  std::string Remembered(const std::string& what, const std::function<std::string()>& compute);
  exec::Worker& worker() const { return *source_.worker; }

  exec::WorkerPool& pool_;
  ViewFiles& views_;
  Browsable source_;
  std::vector<Column> columns_;
  std::string where_;
};

}  // namespace weir::editor
