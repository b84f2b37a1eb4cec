#pragma once

#include <optional>
#include <string>
#include <vector>

#include "exec/kinds/extract_table_node.h"
#include "exec/run_services.h"
#include "store/commit.h"
#include "store/generations.h"

namespace weir::exec {

// An extract's published file, on its way to being replaced. It is only ever read through a copy,
// since DuckDB's lock on the file itself would keep some readers out. A second name of it is then
// kept.
class ExtractFileSwap {
 public:
  explicit ExtractFileSwap(RunServices& services);
  ExtractFileSwap(const ExtractFileSwap&) = delete;
  ExtractFileSwap& operator=(const ExtractFileSwap&) = delete;
  ~ExtractFileSwap();

  const store::KeptGenerations& kept() const { return kept_; }
  const std::optional<protocol::Manifest>& before() const { return before_; }
  const std::string& next_path() const { return next_path_; }

  Generation Next(std::vector<std::string> full, bool accepts_drift) const;
  int64_t NextNumber() const;
  // The old file is kept before the new one takes its place.
  void Deliver(store::Changes& changes, bool may_discard);
  void Prune() const { kept_.Prune(KeptCount()); }

 private:
  size_t KeptCount() const;

  RunServices& services_;
  store::KeptGenerations kept_;
  StagedFile next_;
  std::string next_path_;
  std::string old_;
  std::string copy_;
  std::optional<protocol::Manifest> before_;
};

}  // namespace weir::exec
