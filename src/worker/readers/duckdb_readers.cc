#include "worker/readers/duckdb_readers.h"

#include <fmt/core.h>

#include "base/files.h"
#include "base/hash.h"
#include "base/text.h"
#include "lang/literal.h"
#include "protocol/schema.h"
#include "worker/duck/in_parallel.h"
#include "worker/readers/file_table.h"
#include "worker/readers/sampled_types.h"

namespace weir::worker {
namespace {

constexpr uint64_t kUsualBytesOfRow = 40;

bool SetsSample(const ReaderCall& call) {
  return Contains(call.given, "sample_size") || Contains(call.given, "columns") ||
         Contains(call.given, "auto_detect");
}

uint64_t SizeOfFile(const std::string& path) {
  return StatFile(path).value_or(FileStatus()).size;
}

// The columns, formats and dialect that DuckDB finds in one file, or nothing if it cannot say.
Row SniffCsv(const ReaderCall& call, const std::string& file, Connection& connection) try {
  return connection
      .Fetch(fmt::format(
          "SELECT Columns::VARCHAR, DateFormat, TimestampFormat, Delimiter, Quote, Escape, "
          "Comment, SkipRows::VARCHAR, HasHeader::VARCHAR FROM sniff_csv({}{}{})",
          lang::QuoteText(EscapeGlob(file)), call.others,
          SetsSample(call) ? "" : ", sample_size = -1"))
      .at(0);
} catch (const JobError& error) {
  if (error.failure().out_of_memory) throw;
  return {};
}

// The arguments with which any of the files reads as it does among the others. Nothing if they
// differ, or if their paths may give columns.
std::optional<std::string> ArgumentsOfAlikeFiles(const ReaderCall& call, FileReading& reading) {
  if (call.paths.find('=') != std::string::npos) return std::nullopt;
  PartCache& cache = *reading.cache();
  std::vector<Row> sniffed(call.files.size());
  const auto sniff = [&](Connection& connection, size_t i) {
    sniffed[i] = cache.Remembered({"sniff", call.others, cache.VersionOf(call.files[i])},
                                  [&] { return SniffCsv(call, call.files[i], connection); });
  };
  ForEachInParallel(reading.connection(), cache.reuse().only_plans ? 1 : sniffed.size(), sniff);
  if (cache.reuse().only_plans) sniffed.resize(1);
  const Row& first = sniffed[0];
  if (first.empty() || std::ranges::count(sniffed, first) != std::ssize(sniffed))
    return std::nullopt;
  return call.others + (SetsSample(call) ? "" : ", sample_size = -1");
}

}  // namespace

std::string WholeFileOptions(const ReaderCall& call, Connection& connection) {
  constexpr uint64_t kQuickToSampleWhole = 1U << 20U;
  if (SetsSample(call)) return "";
  const bool is_plain = std::ranges::all_of(call.given, [](const std::string& option) {
    return IsOneOf(option, "header delim sep quote escape skip nullstr union_by_name compression");
  });
  if (call.IsCsv() && is_plain && call.bytes > kQuickToSampleWhole &&
      CsvSampleHolds(connection, call.paths + call.others))
    return "";
  const char* files = call.IsCsv() ? "files_to_sniff" : "maximum_sample_files";
  return ", sample_size = -1" +
         (Contains(call.given, files) ? "" : fmt::format(", {} = -1", files));
}

NamedInput InputOfCall(const ReaderCall& call, FileReading& reading) {
  NamedInput input{.is_text = true};
  for (const std::string& file : call.files) {
    input.slices.push_back({file,
                            Digest(call.function + call.others + reading.cache()->VersionOf(file)),
                            SizeOfFile(file) / kUsualBytesOfRow});
  }
  const bool is_worth_parts =
      call.files.size() > 1 && input.CountRows() >= reading.cache()->reuse().least_rows;
  if (const std::optional<std::string> arguments =
          is_worth_parts && call.IsCsv() ? ArgumentsOfAlikeFiles(call, reading) : std::nullopt) {
    input.rows = [files = call.files, others = *arguments](std::span<const size_t> slices) {
      std::vector<std::string> wanted;
      for (const size_t slice : slices) wanted.push_back(files[slice]);
      return "FROM read_csv(" + FileListSql(wanted) + others + ")";
    };
  } else {
    input.JoinSlices(call.IsCsv() ? "read_csv() on files that differ, which load_csv can unite"
                                  : call.function + "(), in place of which load_json has parts");
    input.rows = [sql = fmt::format("FROM {}({}{}{})", call.function, call.paths, call.others,
                                    WholeFileOptions(call, reading.connection()))](
                     std::span<const size_t>) { return sql; };
  }
  const std::string first = input.rows({{0}});
  const Row described = reading.cache()->Remembered({"columns", input.slices[0].version}, [&] {
    return Row{protocol::SchemaOf(reading.connection().Describe(first))};
  });
  input.columns = protocol::StoredColumns(described[0].value());
  return input;
}

}  // namespace weir::worker
