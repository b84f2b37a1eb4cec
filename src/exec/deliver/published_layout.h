#pragma once

#include <string>
#include <vector>

#include "exec/run_services.h"

namespace weir::exec {

// The parts whose rows a published table holds, in their order there. A part whose rows are in
// several places is listed for each, with the number that are there.
struct TableLayout {
  std::string name;
  std::string schema;
  std::string version;
  uint64_t rows = 0;
  std::vector<store::Part> parts;  // None for rows from a cluster.
};

// As the state database keeps it.
std::string EncodeLayout(const std::vector<TableLayout>& tables);
std::vector<TableLayout> DecodeLayout(const std::string& text);

struct WantedTable {
  std::string name;
  const store::Output* output = nullptr;
  bool keeps_order = false;  // Otherwise new parts may follow all the old ones.
  protocol::Comments comments;
};

// What turns a copy of a file of the `earlier` layout into one of the wanted tables. It keeps no
// table where a new file is the better way.
class PublicationPlan {
 public:
  PublicationPlan(const std::vector<WantedTable>& tables, const std::vector<TableLayout>& earlier);

  bool StartsFromCopy() const;
  void Fill(protocol::PublishJob& job, RunServices& services) const;
  // Empty when the next file must be a new one.
  std::vector<TableLayout> LayoutAfter(const protocol::Published& published) const;

 private:
  struct TableChange {
    WantedTable wanted;
    bool is_kept = false;
    std::vector<store::Part> held;  // As in the layout, when it is kept.
    std::vector<protocol::RowRange> removed;
    std::vector<store::Part> added;
    uint64_t spared_rows = 0;  // About how many need not be encoded again.
  };

  static TableChange ChangeOf(const WantedTable& wanted, const TableLayout* before);

  std::vector<TableChange> changes_;
  uint64_t rows_ = 0;
};

}  // namespace weir::exec
