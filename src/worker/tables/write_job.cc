#include <fmt/core.h>

#include "base/clock.h"
#include "base/files.h"
#include "base/text.h"
#include "lang/literal.h"
#include "worker/formats/exact_parquet.h"
#include "worker/jobs.h"
#include "worker/tables/catalog.h"
#include "worker/tables/driver_thread.h"
#include "worker/tables/earlier_writes.h"
#include "worker/tables/witness.h"

namespace weir::worker {
namespace {

// A column on its way to a database.
class OutgoingColumn {
 public:
  OutgoingColumn(const Column& own, const SourceColumn& target) : own_(own), target_(target) {
    type_ = target.fit ? target.fit->WrittenAs() : target.type;
    if (KindOf(target.type) == sql::ConstantKind::kInstant) type_ = target.type;
    if (type_.empty()) type_ = own.type;
    const bool is_nested = !lang::ParseType(own.type).children.empty();
    value_ = is_nested && IsOneOf(type_, "VARCHAR JSON") ? "to_json(" + Name() + ")" : Name();
  }

  const std::string& type() const { return type_; }
  std::string Value() const { return fmt::format("CAST({} AS {})", value_, type_); }

  std::string Text() const {
    std::string value = Value();
    if (KindOf(type_) == sql::ConstantKind::kBytes) value = "hex(" + value + ")";
    if (KindOf(type_) == sql::ConstantKind::kInstant) value = "timezone('UTC', " + value + ")";
    if (!lang::ParseType(type_).children.empty()) value = "to_json(" + value + ")";
    return "CAST(" + value + " AS VARCHAR)";
  }

  // Databases round and wrap in silence, so each value is first tried against its column.
  void Check(Connection& connection, const std::string& rows) const {
    const std::string cast = fmt::format("TRY_CAST({} AS {})", value_, type_);
    std::string changes = cast + " IS NULL";
    if (own_.type == "VARCHAR") {
      changes += " OR " + TextChanges(cast);
    } else if (!IsOneOf(type_, "VARCHAR JSON")) {
      const bool by_text = type_ == "FLOAT" || (own_.type == "TIME" && type_ == "INTERVAL");
      changes += fmt::format(" OR TRY_CAST({}{} AS {}) IS DISTINCT FROM {}", cast,
                             by_text ? "::VARCHAR" : "", own_.type, Name());
    }
    if (target_.scale >= 0) {
      changes += fmt::format(R"( OR regexp_matches({}::VARCHAR, '\.\d{{{}}}0*[1-9]'))", cast,
                             target_.scale);
    }
    if (target_.length >= 0 && type_ == "VARCHAR") {
      changes += fmt::format(" OR length({0}) > {1} AND length(rtrim({0}, ' ')) <= {1}", cast,
                             target_.length);
    }
    const std::vector<Row> changed = connection.Fetch(fmt::format(
        "SELECT CAST({0} AS VARCHAR) FROM ({1}) WHERE {0} IS NOT NULL AND ({2}) LIMIT 1", Name(),
        rows, changes));
    if (changed.empty()) return;
    throw JobError(
        fmt::format("column '{}' ({}) cannot hold the value '{}' unchanged", target_.name,
                    target_.source_type, Head(changed[0][0].value_or(""), 80)),
        "round or cast it before the export, or widen the column");
  }

 private:
  std::string Name() const { return lang::QuoteName(own_.name); }

  // A cast of text rounds, and drops what the type has no place for.
  std::string TextChanges(const std::string& cast) const {
    const auto differ_as = [&](const char* type) {
      return fmt::format("TRY_CAST({0}::VARCHAR AS {2}) <> TRY_CAST({1} AS {2})", cast, Name(),
                         type);
    };
    const auto differ_without = [&](const char* pattern, const char* ends) {
      return fmt::format(
          "trim(regexp_replace({0}::VARCHAR, '{2}', '', 'g'), '{3}') <> "
          "trim(regexp_replace({1}, '{2}', '', 'g'), '{3}')",
          cast, Name(), pattern, ends);
    };
    if (KindOf(type_) == sql::ConstantKind::kNumber)
      return differ_as("DOUBLE") + " OR " + differ_without(R"([eE].*|\D)", "0");
    if (!lang::ParseType(type_).children.empty()) return differ_without(R"([\s"''])", "");
    if (!type_.starts_with("TIME") && type_ != "DATE") return "false";
    std::string dropped = fmt::format(R"(\.\d{{{}}}0*[1-9])", type_.ends_with("_NS") ? 9 : 6);
    if (!type_.ends_with("TZ") && !type_.ends_with("ZONE"))
      dropped += R"(|:[\d.]+ ?([-+]\d|[A-Ya-z]))";
    if (type_ != "DATE" && !type_.starts_with("TIMESTAMP")) dropped += R"(|\d[-/]\d+[-/]\d)";
    const bool is_coarse = IsOneOf(type_, "DATE TIMESTAMP_S TIMESTAMP_MS");
    return fmt::format("regexp_matches({}, '{}') OR {}", Name(), dropped,
                       is_coarse ? differ_as("TIMESTAMP") : "false");
  }

  const Column& own_;
  const SourceColumn& target_;
  std::string type_;
  std::string value_;
};

std::string ColumnsFor(const Driver& driver, const std::vector<Column>& columns) {
  std::vector<std::string> definitions;
  for (const Column& column : columns) {
    const std::string type = driver.TypeFor(lang::ParseType(column.type));
    if (type.empty()) {
      throw JobError(
          fmt::format("the database has no type for column '{}' ({})", column.name, column.type),
          "cast the column, or create the table yourself");
    }
    definitions.push_back(sql::QuoteName(driver.dialect(), column.name) + " " + type);
  }
  return Join(definitions, ", ");
}

// Returns the number of rows.
uint64_t WriteRows(Connection& connection, Driver& driver, protocol::TableAddress address,
                   bool replace, const std::string& rows, const std::string& witness_path) {
  const std::vector<SourceColumn> targets = DescribeTable(driver, address);
  std::vector<std::string> names;
  for (const SourceColumn& target : targets) names.push_back(target.name);
  TableWrite write{address.schema, address.table, replace};
  std::vector<std::string> texts;
  std::vector<std::string> values;
  for (const Column& own : connection.Describe(rows)) {
    const auto target = std::ranges::find(targets, FindName(names, own.name), &SourceColumn::name);
    if (target == targets.end()) {
      throw JobError(fmt::format("table '{}' has no column '{}'", address.table, own.name),
                     Suggest(own.name, names));
    }
    const OutgoingColumn outgoing(own, *target);
    outgoing.Check(connection, rows);
    write.columns.push_back(*target);
    write.types.push_back(outgoing.type());
    texts.push_back(outgoing.Text());
    values.push_back(outgoing.Value());
  }
  write.query = fmt::format("SELECT {} FROM ({})", Join(values, ", "), rows);
  write.stream = [&](const auto& on_rows) {
    connection.Stream(fmt::format("SELECT {} FROM ({})", Join(texts, ", "), rows), on_rows);
  };
  write.rows = connection.Count("(" + rows + ")");
  Witness witness{write.rows};
  if (!witness_path.empty()) {
    if (!replace && !driver.RemembersCommits())
      witness.rows_before = driver.CountRows(address.schema, address.table);
    write.before_commit = [&](const std::string& mark) {
      witness.mark = mark;
      WriteWitness(witness_path, witness);
    };
  }
  driver.Write(write);
  return write.rows;
}

protocol::Transferred Write(Connection& connection, Driver& driver,
                            const protocol::WriteTableJob& job) {
  protocol::Transferred result;
  std::string rows = ReadParquet(job.rows);
  if (const std::vector<std::string> before = AppendedBefore(driver, job); !before.empty()) {
    const uint64_t all = connection.Count("(" + rows + ")");
    rows = WithoutAppended(connection, rows, before);
    const uint64_t left = connection.Count("(" + rows + ")");
    if (left < all) {
      result.messages.push_back(
          {MessageLevel::kInfo, fmt::format("left out {} that an unfinished run has written",
                                            Counted(all - left, "row"))});
    }
    if (left == 0) return result;
  }
  protocol::TableAddress to = job.to;
  const bool is_new = !FindTable(driver, to);
  const std::string table = sql::QuoteTable(driver.dialect(), to.schema, to.table);
  if (is_new) {
    driver.CreateTable(table, ColumnsFor(driver, connection.Describe(rows)));
    result.messages.push_back({MessageLevel::kInfo, "created the table " + to.table});
  }
  try {
    result.table.rows =
        WriteRows(connection, driver, to, job.replace && !is_new, rows, job.witness);
  } catch (const JobError& error) {
    try {
      if (is_new) driver.Execute("DROP TABLE " + table);
    } catch (const JobError&) {
      throw JobError(error.what(), "the new table is left, empty");
    }
    throw;
  }
  result.messages.push_back(
      {MessageLevel::kInfo,
       (job.replace ? "replaced its rows with " : "added ") + Counted(result.table.rows, "row")});
  return result;
}

}  // namespace

protocol::Transferred RunWriteTableJob(Connection& connection, const protocol::WriteTableJob& job) {
  const Stopwatch stopwatch;
  // Without a time limit a call ends only with its work, which may therefore borrow.
  const auto in_new_session = [&](const auto& work) {
    return DriverThread(connection, job.endpoint, DriverThread::Use::kWrite, 0).Ask(work);
  };
  const auto was_written = [&](const protocol::WriteTableJob& asked) {
    return StatFile(job.witness) &&
           in_new_session([&](Driver& driver) { return WasWritten(driver, asked); });
  };
  if (was_written(job) && !job.replace)
    return {
        .messages = {{MessageLevel::kInfo, "an unfinished run has written these rows already"}}};
  if (job.only_finds_out) return {};
  RemoveTree(job.witness);  // A replace goes again, since the table may have been changed.
  protocol::WriteTableJob write = job;
  std::erase_if(write.earlier, [&](const protocol::EarlierAppend& earlier) {
    return earlier.to != job.to &&
           !in_new_session([&](Driver& driver) { return IsSameTable(driver, earlier.to, job.to); });
  });
  protocol::Transferred result;
  try {
    result = in_new_session([&](Driver& driver) { return Write(connection, driver, write); });
  } catch (const JobError& error) {
    protocol::WriteTableJob failed = job;
    failed.was_confirmed = false;
    try {
      if (was_written(failed))
        return {.messages = {{MessageLevel::kInfo,
                              std::string("the rows arrived, though ") + error.what()}}};
    } catch (const JobError&) {
      throw JobError(error.what(), "the rows may have arrived; the next run finds out");
    }
    throw;
  }
  result.milliseconds = stopwatch.Milliseconds();
  return result;
}

}  // namespace weir::worker
