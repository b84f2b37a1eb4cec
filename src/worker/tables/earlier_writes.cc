#include "worker/tables/earlier_writes.h"

#include <fmt/core.h>

#include "base/files.h"
#include "base/text.h"
#include "lang/literal.h"
#include "worker/formats/exact_parquet.h"
#include "worker/tables/catalog.h"
#include "worker/tables/increments.h"
#include "worker/tables/witness.h"

namespace weir::worker {

bool WasWritten(Driver& driver, const protocol::WriteTableJob& job) {
  const std::optional<Witness> witness = ReadWitness(job.witness);
  protocol::TableAddress to = job.to;
  if (witness && FindTable(driver, to) && HasArrived(driver, job, to, *witness)) return true;
  if (!job.witness.empty()) RemoveTree(job.witness);
  return false;
}

std::vector<std::string> AppendedBefore(Driver& driver, const protocol::WriteTableJob& job) {
  std::vector<std::string> appends;
  bool were_removed = false;
  for (const protocol::EarlierAppend& earlier : job.earlier) {
    if (!StatFile(earlier.witness)) continue;
    // Each left out the rows of those before it, so it does not count without them.
    were_removed = were_removed || !WasWritten(driver, {.to = job.to,
                                                        .witness = earlier.witness,
                                                        .was_confirmed = true,
                                                        .is_forced = job.is_forced});
    if (were_removed) {
      RemoveTree(earlier.witness);
      continue;
    }
    appends.push_back(ReadParquet(earlier.rows));
  }
  return appends;
}

std::string WithoutAppended(Connection& connection, const std::string& rows,
                            const std::vector<std::string>& appends) {
  std::vector<Column> shared = connection.Describe(rows);
  for (const std::string& append : appends) {
    const std::vector<Column> then = connection.Describe(append);
    std::erase_if(shared, [&](const Column& column) {
      return std::ranges::none_of(
          then, [&](const Column& other) { return SameWord(other.name, column.name); });
    });
  }
  if (shared.empty()) return rows;
  std::vector<std::string> names;
  std::vector<std::string> casts;
  std::vector<std::string> survives;  // A value that no longer casts must not pass for a NULL.
  for (const Column& column : shared) {
    const std::string& name = names.emplace_back(lang::QuoteName(column.name));
    const std::string cast = fmt::format("TRY_CAST({} AS {})", name, column.type);
    casts.push_back(fmt::format("{} AS {}", cast, name));
    survives.push_back(fmt::format("({} IS NULL OR {} IS NOT NULL)", name, cast));
  }
  std::vector<std::string> had;
  for (const std::string& append : appends) {
    had.push_back("FROM " +
                  WithCopyNumbers(fmt::format("(SELECT {} FROM ({}) WHERE {})", Join(casts, ", "),
                                              append, Join(survives, " AND ")),
                                  names));
  }
  return connection.Materialize(WithoutPartners(WithCopyNumbers("(" + rows + ")", names) + " a",
                                                "(" + Join(had, " UNION ALL ") + ") b",
                                                Agree(names)));
}

}  // namespace weir::worker
