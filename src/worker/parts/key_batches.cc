// Each batch has a kept list of the hashes of its keys. Two keys with one hash only stay together.

#include "worker/parts/key_batches.h"

#include <fmt/format.h>

#include "base/files.h"
#include "base/text.h"
#include "lang/literal.h"
#include "protocol/schema.h"
#include "worker/parts/part_writer.h"

namespace weir::worker {
namespace {

// Some keys of batch `holder` that an earlier batch, their `home`, has too.
struct SharedKeys {
  size_t home = 0;
  size_t holder = 0;
  std::string digest;
};

class KeyGatherer {
 public:
  KeyGatherer(std::vector<Batch> batches, const InputKeys& keys, const NamedInputs& inputs,
              PartCache& cache, Connection& connection)
      : batches_(std::move(batches)),
        keys_(keys),
        inputs_(inputs),
        cache_(cache),
        connection_(connection),
        format_(connection, "SELECT hash(0) AS h", false) {}

  std::optional<std::vector<Batch>> Gather() {
    for (const auto& [input, key] : keys_) {
      if (SeemsScattered(input)) return std::nullopt;
    }
    const std::vector<SharedKeys> shared = FindShared();
    if (IsScattered(shared)) return std::nullopt;
    std::vector<Batch> gathered = batches_;
    std::vector<std::vector<size_t>> homes(batches_.size());
    for (const auto& [home, holder, digest] : shared) {
      Batch::Selection taken = batches_[holder].selections[0];
      taken.condition =
          fmt::format("{} IN (SELECT h FROM {} WHERE home = {})", HashOf(holder), homes_, home);
      gathered[home].selections.push_back(std::move(taken));
      gathered[home].version += fmt::format(" with {} of {}", digest, batches_[holder].version);
      gathered[holder].version += " without " + digest;
      homes[holder].push_back(home);
    }
    for (size_t i = 0; i < gathered.size(); ++i) {
      gathered[i].version += " by " + HashOf(i);
      if (homes[i].empty()) continue;
      gathered[i].selections[0].condition =
          fmt::format("{} NOT IN (SELECT h FROM {} WHERE home IN ({}))", HashOf(i), homes_,
                      fmt::join(homes[i], ", "));
    }
    return gathered;
  }

 private:
  size_t InputOf(size_t batch) const { return batches_[batch].selections[0].input; }
  std::string HashOf(size_t batch) const {
    return "hash(" + lang::QuoteName(keys_.at(InputOf(batch))) + ")";
  }

  std::vector<protocol::StoredPart> HashLists(const std::vector<size_t>& batches,
                                              bool decide_plan = false) {
    std::vector<WantedPart> wanted;
    for (const size_t i : batches) {
      const auto query = [this, i] {
        return fmt::format("SELECT DISTINCT {} AS h FROM ({})", HashOf(i),
                           batches_[i].RowsOf(InputOf(i), inputs_));
      };
      wanted.push_back(
          {cache_.KeyOf({"keys", HashOf(i), inputs_[InputOf(i)].schema, batches_[i].version}),
           query, 0, decide_plan});
    }
    return ObtainParts(wanted, format_, cache_, connection_);
  }

  // Two batches that are far apart say so before all have been read.
  bool SeemsScattered(size_t input) {
    std::vector<size_t> own = IndexesBelow(batches_.size());
    std::erase_if(own, [&](size_t batch) { return InputOf(batch) != input; });
    if (own.size() < 4) return false;
    const std::vector<protocol::StoredPart> two = HashLists({own[0], own[own.size() / 2]}, true);
    const uint64_t in_both = connection_.Count(
        fmt::format("({}) SEMI JOIN ({}) USING (h)", ReadParquet({&two[0], 1}, format_.schema()),
                    ReadParquet({&two[1], 1}, format_.schema())));
    return 2 * in_both > std::min(two[0].rows, two[1].rows);
  }

  // Also writes the home of each shared key.
  std::vector<SharedKeys> FindShared() {
    std::vector<std::string> paths;
    std::vector<size_t> owners;
    const std::vector<protocol::StoredPart> lists = HashLists(IndexesBelow(batches_.size()));
    for (size_t i = 0; i < lists.size(); ++i) {
      if (lists[i].path.empty()) continue;  // It is only planned.
      paths.push_back(lang::QuoteText(EscapeGlob(lists[i].path)));
      owners.push_back(i);
    }
    if (paths.empty()) return {};
    const std::string all = connection_.Materialize(fmt::format(
        "SELECT h, file_index AS holder FROM read_parquet([{}], hive_partitioning = false)",
        Join(paths, ", ")));
    const std::string path = connection_.engine().NewScratchPath();
    connection_.Execute(fmt::format(
        "COPY (SELECT h, [{}][min(holder)::BIGINT + 1] AS home {} GROUP BY h HAVING count(*) > 1 "
        "ORDER BY home) TO {} (FORMAT PARQUET)",
        fmt::join(owners, ", "), all, lang::QuoteText(path)));
    homes_ = "(" + ReadParquet(path, "[]") + ")";
    std::vector<SharedKeys> shared;
    for (const Row& row :
         connection_.Fetch(fmt::format("SELECT home::VARCHAR, holder::VARCHAR, count(*) || ' ' || "
                                       "sum(h) {} JOIN {} USING (h) "
                                       "GROUP BY home, holder ORDER BY home, holder",
                                       all, homes_))) {
      const SharedKeys keys{CountIn(row[0]), owners.at(CountIn(row[1])), row[2].value()};
      if (keys.home != keys.holder) shared.push_back(keys);
    }
    return shared;
  }

  // A few batches of corrections may touch all the others. A batch that took keys from most of the
  // others would be nearly the whole work.
  bool IsScattered(const std::vector<SharedKeys>& shared) const {
    constexpr uint64_t kMostReadings = 5;
    std::vector<size_t> holders(batches_.size());
    uint64_t rows = 0;
    uint64_t read_again = 0;
    for (const Batch& batch : batches_) rows += batch.rows;
    for (const SharedKeys& keys : shared) {
      ++holders[keys.home];
      read_again += batches_[keys.holder].rows;
    }
    return read_again > kMostReadings * rows ||
           std::ranges::max(holders) > std::max<size_t>(kMostReadings, batches_.size() / 2);
  }

  std::vector<Batch> batches_;
  const InputKeys& keys_;
  const NamedInputs& inputs_;
  PartCache& cache_;
  Connection& connection_;
  ParquetFormat format_;
  std::string homes_;
};

}  // namespace

bool CanBeKey(const Column& column, const NamedInput& input) {
  if (column.type == "VARCHAR") return input.schema.find(" COLLATE ") == std::string::npos;
  return (protocol::IsNumberOrTime(column.type) && column.type != "TIME WITH TIME ZONE") ||
         column.type == "UUID";
}

std::optional<std::vector<Batch>> GatherKeys(std::vector<Batch> batches, const InputKeys& keys,
                                             const NamedInputs& inputs, PartCache& cache,
                                             Connection& connection) {
  return KeyGatherer(std::move(batches), keys, inputs, cache, connection).Gather();
}

}  // namespace weir::worker
