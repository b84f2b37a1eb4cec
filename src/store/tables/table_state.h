#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/diagnostic.h"
#include "base/table_mode.h"
#include "store/result.h"

// What weir-data/tables/ says of accumulated tables, in format 1. Both kinds of file are JSON.
namespace weir::store {

struct TablePart {
  std::string object;
  int64_t rows = 0;
  bool is_closed = false;  // It holds versions of a history that have ended, and no others.

  bool operator==(const TablePart&) const = default;
};

// The table's rows are those of its periods, in their order.
struct HeldPeriod {
  int64_t start = 0;  // Seconds since 1970.
  int64_t end = 0;
  int64_t rows = 0;

  bool operator==(const HeldPeriod&) const = default;
};

struct FetchedColumn {
  std::string name;
  std::string type;
  std::string source_type;

  bool operator==(const FetchedColumn&) const = default;
};

// A table at one moment: its rows, and all that the next batch needs to go on from them.
struct TableState {
  TableMode mode = TableMode::kAppend;
  std::vector<std::string> key;
  std::string schema;
  std::vector<TablePart> parts;          // At least one.
  std::string sources;                   // Of every batch that it has taken.
  std::string recipe;                    // The node's, when it last took a batch.
  int64_t last_batch_rows = 0;           // An append table ends with them.
  std::vector<std::string> taken_parts;  // The digests of that batch's parts, which may come again.

  // What must stay the same for periods to be kept, for a load to go on from its watermark, or for
  // an appended batch to be the last one again.
  std::string code;
  std::string code_above;  // Of the nodes that a node with periods reads.
  std::vector<HeldPeriod> periods;
  std::optional<std::string> watermark;
  std::vector<FetchedColumn> fetched_columns;

  bool operator==(const TableState&) const = default;
  Output AsOutput(std::string name) const;
};

// One of a table's states that are kept. The state itself is in a file of its own.
struct KeptState {
  int64_t number = 0;
  int64_t parent = 0;  // The one that it came from; 0 for none.
  int64_t time = 0;    // Milliseconds since 1970.
  int64_t rows = 0;
  std::string cause;
  TableChanges changes;
  std::string file;  // The digest of its text.
};

struct TableRecord {
  int64_t current = 0;
  std::vector<KeptState> states;  // Oldest first.

  // Null when it is not kept.
  const KeptState* Find(int64_t number) const;
  const KeptState& Current() const { return *Find(current); }
};

// By node.
using TableRecords = std::map<std::string, TableRecord>;

// The decoders refuse a later format, and name `path` when the text is damaged.
std::string EncodeState(const TableState& state);
TableState DecodeState(const std::string& text, const std::string& path);
std::string EncodeRecords(const TableRecords& records);
TableRecords DecodeRecords(const std::string& text, const std::string& path);

Error DamagedTableFile(const std::string& path);

}  // namespace weir::store
