#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace weir::store {

// Its rows are nowhere: its SQL stands in that of its readers.
struct FusedOutput {
  bool operator==(const FusedOutput&) const = default;
};

struct StoredFile {
  std::string object;
  bool operator==(const StoredFile&) const = default;
};

struct ClusterTable {
  std::string connection;
  std::string schema;
  std::string name;
  bool operator==(const ClusterTable&) const = default;
};

// In the file that a refresh is filling. It is for that run's checks, and is never committed.
struct GenerationTable {
  std::string path;
  std::string name;
  bool operator==(const GenerationTable&) const = default;
};

// Where the rows of an output are.
using OutputPlace = std::variant<FusedOutput, StoredFile, ClusterTable, GenerationTable>;

// As the column `outputs.object` has it, where that of a cluster's table starts with kInCluster.
constexpr std::string_view kInCluster = "cluster\n";
std::string EncodePlace(const OutputPlace& place);
OutputPlace DecodePlace(std::string text);

struct Output {
  std::string name;
  // Equal versions have equal rows. Recipes name their inputs by it.
  std::string version;
  OutputPlace place;
  std::string schema;  // The logical types, which only the worker reads.
  int64_t rows = 0;

  bool IsFused() const { return std::holds_alternative<FusedOutput>(place); }
  // Null when it is elsewhere.
  const StoredFile* file() const { return std::get_if<StoredFile>(&place); }
  const ClusterTable* table() const { return std::get_if<ClusterTable>(&place); }
};

// One successful computation of a node. All its outputs are in the same kind of place.
struct Result {
  int64_t id = 0;  // 0 until it is committed.
  std::string key;
  std::string recipe;
  std::string findings;  // As EncodeFindings gives them. Few readers need them.
  std::vector<Output> outputs;
  std::string sources;  // The host's items that it was computed from.

  bool IsFused() const { return !outputs.empty() && outputs[0].IsFused(); }
  bool IsInCluster() const { return !outputs.empty() && outputs[0].table() != nullptr; }
};

// By node index.
using Results = std::vector<std::optional<Result>>;

}  // namespace weir::store
