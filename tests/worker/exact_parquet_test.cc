#include "worker/formats/exact_parquet.h"

#include <gmock/gmock.h>
#include <unistd.h>

#include "base/files.h"
#include "lang/literal.h"

namespace weir::worker {
namespace {

class ExactParquet : public testing::Test {
 protected:
  ~ExactParquet() override { RemoveTree(path_); }

  std::string RoundTrip(const std::string& query) {
    RemoveTree(path_);
    return ReadParquet(path_, WriteParquet(connection_, query, true, path_).schema);
  }

  std::vector<Row> TypesAndValues(const std::string& query) {
    return connection_.Fetch("SELECT typeof(COLUMNS(*)), CAST(COLUMNS(*) AS VARCHAR) FROM (" +
                             query + ")");
  }

  Engine engine_{{}};
  Connection connection_{engine_};
  std::string path_ = testing::TempDir() + "exact[" + std::to_string(getpid()) + "].parquet";
};

// test_all_types() has the least value, the greatest and NULL of each type.
TEST_F(ExactParquet, KeepsEveryTypeAloneAndNested) {
  for (const Column& column : connection_.Describe("FROM test_all_types()")) {
    const std::string query =
        "SELECT x, [x, NULL] AS list, {'a b': x} AS struct, array_value(x) AS array, "
        "MAP {1: x} AS map, union_value(u := x) AS one_of FROM (SELECT " +
        lang::QuoteName(column.name) + " AS x FROM test_all_types())";
    try {
      EXPECT_EQ(TypesAndValues(RoundTrip(query)), TypesAndValues(query)) << column.name;
    } catch (const JobError& error) {
      ADD_FAILURE() << column.name << ": " << error.what();
    }
  }
}

TEST_F(ExactParquet, KeepsCollationsAtAnyDepth) {
  const std::string stored = RoundTrip(
      "SELECT x, 'a' AS plain, [x] AS l, {'n': 1::HUGEINT, 's': [x]} AS s, array_value(x, x) AS a, "
      "MAP {1: x} AS m FROM (SELECT 'a' COLLATE nocase AS x)");
  EXPECT_EQ(
      connection_.FetchValue("SELECT [x = 'A', plain = 'A', l[1] = 'A', s.s[1] = 'A', a[2] = 'A', "
                             "m[1] = 'A']::VARCHAR FROM (" +
                             stored + ")"),
      "[true, false, true, true, true, true]");
  EXPECT_THROW(RoundTrip("SELECT union_value(t := 'a' COLLATE nocase)"), JobError);
}

TEST_F(ExactParquet, KeepsAVariantOrRefusesIt) {
  const std::string plain = "SELECT {'a': 1, 'b': ['x']}::VARIANT AS v";
  EXPECT_EQ(TypesAndValues(RoundTrip(plain)), TypesAndValues(plain));
  EXPECT_THROW(RoundTrip("SELECT (INTERVAL '1500 microseconds')::VARIANT AS v"), JobError);
}

}  // namespace
}  // namespace weir::worker
