#include "worker/publish/eraser.h"

#include <fmt/core.h>
#include <gmock/gmock.h>
#include <unistd.h>

#include <random>

#include "worker/duck/attachment.h"
#include "worker/publish/row_removal.h"

namespace weir::worker {
namespace {

struct Storage {
  const char* version;
  const char* compression;
  const char* later_types;
};

void PrintTo(const Storage& storage, std::ostream* out) {
  *out << storage.version << ' ' << storage.compression;
}

// The rows of a batch have its mark, which is short enough to stand whole in DuckDB's statistics.
std::string Mark(uint64_t batch) {
  return fmt::format("mk{:05}|", batch);
}

// DuckDB does not set the last word of a block of long strings, and unlike a publisher's, this
// process's memory is not cleared.
std::string BytesOf(const std::string& path) {
  constexpr size_t kBlock = 262144;
  std::string bytes = ReadFile(path);
  for (size_t end = (size_t{3} * 4096) + kBlock; end <= bytes.size(); end += kBlock)
    bytes[end - 1] = 0;
  return bytes;
}

class Erasing : public testing::TestWithParam<Storage> {
 protected:
  Erasing() {
    connection_.Execute(fmt::format("SET force_compression = '{}'", GetParam().compression));
  }
  ~Erasing() override { RemoveTree(path_); }

  static std::string Batch(uint64_t batch, uint64_t rows) {
    return fmt::format(
        "SELECT {{'mark': '{0}', 'n': i}} AS fields, {1}::BIGINT AS batch, '{0}' AS mark, "
        "'{0}' || md5(i::VARCHAR) AS text, if(i % 3 = 0, NULL, hash(i, {1})) AS number, "
        "if(i % 1500 = 0, repeat('{0}', 5000), NULL) AS long, ['{0}', i::VARCHAR] AS list, "
        "array_value(i, -i) AS pair, MAP {{i: '{0}'}} AS map, union_value(u := i / 7) AS one_of, "
        "(i * 31)::DECIMAL(30, 4) AS wide{3} FROM range({2}) t(i)",
        Mark(batch), batch, rows, GetParam().later_types);
  }

  bool Change(const std::function<void(const std::string&)>& change) {
    const std::string file = connection_.SharedFile(
        path_, fmt::format("STORAGE_VERSION '{}', ROW_GROUP_SIZE 2048", GetParam().version));
    Eraser eraser(connection_, path_);
    connection_.Execute("BEGIN");
    change(file);
    connection_.Execute("COMMIT");
    return eraser.CloseAndErase();
  }

  std::vector<Row> DigestOf(const std::string& table) {
    return connection_.Fetch("SELECT count(*)::VARCHAR, sum(hash(r::VARCHAR))::VARCHAR FROM " +
                             table + " r");
  }

  Engine engine_{{.is_publisher = true}};
  Connection connection_{engine_};
  std::string path_ = testing::TempDir() + "erased" + std::to_string(getpid()) + ".duckdb";
};

TEST_P(Erasing, LeavesEveryRowThatStaysAndNoByteOfOneThatWent) {
  std::mt19937 random(7);         // NOLINT(*-msc51-cpp, *-msc32-c, bugprone-random-generator-seed)
  std::vector<uint64_t> batches;  // Of each row, in the table's order.
  connection_.Execute("CREATE TABLE expected AS " + Batch(0, 0));
  Change([&](const std::string& file) {
    connection_.Execute("CREATE TABLE " + file + ".t AS FROM expected");
  });
  for (uint64_t batch = 1; batch <= 24; ++batch) {
    const uint64_t gone = batch > 6 ? batches[random() % batches.size()] : 0;
    std::vector<protocol::RowRange> removed;
    for (uint64_t row = 0; row < batches.size(); ++row) {
      if (batches[row] != gone) continue;
      if (removed.empty() || removed.back().end != row) removed.push_back({row, row});
      ++removed.back().end;
    }
    const uint64_t rows = 1 + (random() % (batch % 3 == 0 ? 15000 : 2500));
    std::vector<protocol::RowRange> order;
    ASSERT_TRUE(Change([&](const std::string& file) {
      order = RemoveRows(connection_, file + ".t", removed);
      connection_.Execute(
          fmt::format("INSERT INTO {0}.t {1}; CREATE OR REPLACE TABLE {0}.small AS {2}", file,
                      Batch(batch, rows), Batch(100 + batch, 1 + (batch % 2))));
    }));
    connection_.Execute(
        fmt::format("DELETE FROM expected WHERE batch = {}; INSERT INTO expected {}", gone,
                    Batch(batch, rows)));
    const std::vector<uint64_t> before = std::exchange(batches, {});
    for (const auto& [begin, end] : order) {
      for (uint64_t row = begin; row < end; ++row) batches.push_back(before[row]);
    }
    batches.insert(batches.end(), rows, batch);

    const std::string bytes = BytesOf(path_);
    ASSERT_TRUE(bytes.find(Mark(batch)) != std::string::npos);
    ASSERT_EQ(bytes.find(Mark(gone)), std::string::npos) << "batch " << batch;
    ASSERT_EQ(bytes.find(Mark(99 + batch)), std::string::npos) << "batch " << batch;
    const Attachment file(connection_, path_, "READ_ONLY");
    ASSERT_EQ(DigestOf(file.name() + ".t"), DigestOf("expected")) << "batch " << batch;
    std::vector<uint64_t> stored;
    for (const Row& row : connection_.Fetch("SELECT batch::VARCHAR FROM " + file.name() + ".t"))
      stored.push_back(std::stoull(row[0].value()));
    ASSERT_TRUE(stored == batches) << "batch " << batch;
  }
}

// As happens to the row groups that a checkpoint merges.
TEST_P(Erasing, ClearsWhatIsWrittenAndDroppedBetweenTwoCheckpoints) {
  ASSERT_TRUE(Change([&](const std::string& file) {
    connection_.Execute(
        fmt::format("CREATE TABLE {0}.t AS {1} UNION ALL {2}; COMMIT; "
                    "BEGIN; DELETE FROM {0}.t WHERE batch = 1",
                    file, Batch(1, 2048), Batch(2, 20'480)));
  }));
  EXPECT_EQ(BytesOf(path_).find(Mark(1)), std::string::npos);
}

TEST_P(Erasing, SaysWhenItCannotAnswerForTheFile) {
  const auto after = [&](const char* sql) {
    RemoveTree(path_);
    return Change([&](const std::string& file) {
             connection_.Execute(fmt::format("CREATE TABLE {}.t AS {}", file, Batch(1, 100)));
           }) &&
           Change([&](const std::string& file) {
             connection_.Execute(fmt::format(fmt::runtime(sql), file));
           });
  };
  EXPECT_TRUE(after("DELETE FROM {}.t"));
  EXPECT_FALSE(after("DELETE FROM {}.t WHERE wide = 31"));
  EXPECT_FALSE(after("CREATE INDEX i ON {}.t (text)"));
}

INSTANTIATE_TEST_SUITE_P(
    Storages, Erasing,
    testing::Values(Storage{"v1.0.0", "auto", ""}, Storage{"v1.0.0", "uncompressed", ""},
                    Storage{"latest", "auto",
                            ", {'a': i}::VARIANT AS variant, i::BIGNUM AS bignum, "
                            "('POINT(1 ' || i || ')')::GEOMETRY AS shape"},
                    Storage{"latest", "zstd", ""}),
    [](const auto& storage) {
      return std::string(storage.param.version[0] == 'v' ? "oldest_" : "latest_") +
             storage.param.compression;
    });

}  // namespace
}  // namespace weir::worker
