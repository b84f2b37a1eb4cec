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

// A Parquet file among the store's objects.
struct Part {
  std::string object;
  int64_t rows = 0;
  bool operator==(const Part&) const = default;
};

// One or more, with the same schema. The rows are theirs in this order.
struct StoredParts {
  std::vector<Part> parts;
  bool operator==(const StoredParts&) const = default;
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
using OutputPlace = std::variant<FusedOutput, StoredParts, ClusterTable, GenerationTable>;

// As the column `outputs.object` has it: one part is its object, several are a line each of the
// object and its number of rows, and a cluster's table starts with kInCluster.
constexpr std::string_view kInCluster = "cluster\n";
std::string EncodePlace(const OutputPlace& place);
OutputPlace DecodePlace(std::string text, int64_t rows);

struct Output {
  std::string name;
  // Equal versions have equal rows. Recipes name their inputs by it.
  std::string version;
  OutputPlace place;
  std::string schema;  // The logical types, which only the worker reads.
  int64_t rows = 0;

  bool IsFused() const { return std::holds_alternative<FusedOutput>(place); }
  // Null when it is elsewhere.
  const std::vector<Part>* parts() const {
    const auto* stored = std::get_if<StoredParts>(&place);
    return stored != nullptr ? &stored->parts : nullptr;
  }
  const ClusterTable* table() const { return std::get_if<ClusterTable>(&place); }
};

// None unless it is stored as parts.
std::vector<std::string> ObjectsOf(const OutputPlace& place);

constexpr std::string_view kFilterKey = "filter";  // In a recipe.

// One successful computation of a node. All its outputs are in the same kind of place.
struct Result {
  int64_t id = 0;  // 0 until it is committed.
  std::string key;
  std::string recipe;
  std::string findings;  // As EncodeFindings gives them. Few readers need them.
  std::vector<Output> outputs;
  std::string sources;  // The host's items that it was computed from.

  bool IsFused() const { return !outputs.empty() && outputs[0].IsFused(); }
  // It has only the rows that the node's readers need, so nobody else may take it for the output.
  bool IsFiltered() const;
  bool IsInCluster() const { return !outputs.empty() && outputs[0].table() != nullptr; }
};

// By node index.
using Results = std::vector<std::optional<Result>>;

}  // namespace weir::store
