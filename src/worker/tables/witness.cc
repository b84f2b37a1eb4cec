#include "worker/tables/witness.h"

#include <fmt/core.h>

#include "base/diagnostic.h"
#include "base/files.h"
#include "base/text.h"

namespace weir::worker {
namespace {

// The last line, so that it also shows that the file is whole.
constexpr std::string_view kLastLine = "format 1";

// Where some are missing, only the user knows whether they were taken out to be sent again.
bool AreStillThere(Driver& driver, const protocol::WriteTableJob& job,
                   const protocol::TableAddress& table, Witness witness, uint64_t rows) {
  if (witness.was_questioned) return !job.is_forced;
  const uint64_t found =
      driver.CountUntouched(table.schema, table.table, witness.mark).value_or(rows);
  if (found >= witness.rows_before.value_or(0) + witness.rows) return true;
  witness.was_questioned = true;
  WriteWitness(job.witness, witness);
  throw JobError(fmt::format("an unfinished run appended {} to '{}', and rows have been changed or "
                             "removed there since",
                             Counted(witness.rows, "row"), table.table),
                 "look at the table. The next run leaves those rows out; to send them again, "
                 "remove what is left of them and run with --force");
}

}  // namespace

void WriteWitness(const std::string& path, const Witness& witness) try {
  WriteFile(path, fmt::format("{}\n{}\n{}\n{}\n{}", witness.rows,
                              witness.rows_before ? std::to_string(*witness.rows_before) : "",
                              witness.mark, witness.was_questioned, kLastLine));
  Sync({path, FolderOf(path)});
} catch (const Error& error) {
  throw JobError(error.what());  // On which a driver undoes its write.
}

std::optional<Witness> ReadWitness(const std::string& path) {
  if (path.empty() || !StatFile(path)) return std::nullopt;
  const std::vector<std::string> lines = Split(ReadFile(path), '\n');
  if (lines.size() != 5 || lines[4] != kLastLine) return std::nullopt;
  Witness witness{
      .rows = std::stoull(lines[0]), .mark = lines[2], .was_questioned = lines[3] == "true"};
  if (!lines[1].empty()) witness.rows_before = std::stoull(lines[1]);
  return witness;
}

bool HasArrived(Driver& driver, const protocol::WriteTableJob& job,
                const protocol::TableAddress& table, const Witness& witness) {
  const std::optional<bool> has_committed =
      job.was_confirmed ? true : driver.SettleWrite(table.schema, witness.mark);
  if (has_committed == false) return false;
  // No count of rows tells of a merge, and doing it again does no harm.
  if (job.mode == sql::WriteMode::kMerge) return has_committed.has_value();
  // Someone may also have taken the rows out again, to start afresh.
  const uint64_t rows = driver.CountRows(table.schema, table.table);
  if (job.mode == sql::WriteMode::kReplace) return has_committed && rows == witness.rows;
  if (witness.rows_before && rows == *witness.rows_before + witness.rows) return true;
  if (rows == witness.rows_before || rows == 0) return false;
  if (has_committed) return AreStillThere(driver, job, table, witness, rows);
  if (rows < witness.rows) return false;
  throw JobError(protocol::Failure{
      .message = fmt::format(
          "a write of {} broke off as it committed, and the database cannot say whether they "
          "arrived: '{}' has {} now{}",
          Counted(witness.rows, "row"), table.table, Counted(rows, "row"),
          witness.rows_before ? ", and had " + Counted(*witness.rows_before, "row") : ""),
      .hint = "look at the table. The next run takes the rows to be there; if they are not, run "
              "with --force, which sends them",
      .is_undecided = true});
}

}  // namespace weir::worker
