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

// The places of the key's columns.
std::vector<size_t> FindKey(const std::vector<Column>& columns,
                            const std::vector<std::string>& key) {
  std::vector<std::string> names;
  for (const Column& column : columns) names.push_back(column.name);
  std::vector<size_t> places;
  for (const std::string& name : key) {
    const auto found = std::ranges::find(names, FindName(names, name));
    if (found == names.end()) {
      throw JobError(fmt::format("the key '{}' is not a column of the rows to merge", name),
                     Suggest(name, names));
    }
    places.push_back(static_cast<size_t>(found - names.begin()));
  }
  return places;
}

// `text` is the column's expression, as a write streams it.
KeyColumn DescribeKey(Connection& connection, const std::string& rows, size_t index,
                      const std::string& text) {
  const Row found = connection
                        .Fetch(fmt::format("SELECT (count(v) < count(*))::VARCHAR, any_value(v) "
                                           "FROM (SELECT {} AS v FROM ({}))",
                                           text, rows))
                        .at(0);
  return {.index = index, .has_null = found[0] == "true", .sample = found[1]};
}

std::string ColumnsFor(const Driver& driver, const std::vector<Column>& columns,
                       const std::vector<size_t>& key) {
  std::vector<std::string> definitions;
  for (const Column& column : columns) {
    const lang::Type own = lang::ParseType(column.type);
    const std::string type =
        Contains(key, definitions.size()) ? driver.KeyTypeFor(own) : driver.TypeFor(own);
    if (type.empty()) {
      throw JobError(
          fmt::format("the database has no type for column '{}' ({})", column.name, column.type),
          "cast the column, or create the table yourself");
    }
    definitions.push_back(sql::QuoteName(driver.dialect(), column.name) + " " + type);
  }
  return Join(definitions, ", ");
}

// The write borrows `connection`.
TableWrite PlanWrite(Connection& connection, Driver& driver, protocol::TableAddress address,
                     sql::WriteMode mode, const std::vector<size_t>& key, const std::string& rows) {
  const std::vector<SourceColumn> targets = DescribeTable(driver, address);
  std::vector<std::string> names;
  for (const SourceColumn& target : targets) names.push_back(target.name);
  TableWrite write{address.schema, address.table, mode};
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
  const std::string as_text = fmt::format("SELECT {} FROM ({})", Join(texts, ", "), rows);
  write.stream = [&connection, as_text](const auto& on_rows) {
    connection.Stream(as_text, on_rows);
  };
  write.rows = connection.Count("(" + rows + ")");
  for (const size_t index : key)
    write.key.push_back(DescribeKey(connection, rows, index, texts[index]));
  return write;
}

std::string DescribeMerge(const MergeCounts& counts, uint64_t rows) {
  std::string said = fmt::format("updated {} and added {}", Counted(counts.updated, "row"),
                                 Counted(counts.added, "row"));
  if (rows > counts.updated + counts.added)
    said +=
        fmt::format("; {} did not change", Counted(rows - counts.updated - counts.added, "row"));
  return said;
}

// Returns what it did, in words.
std::string WriteRows(Driver& driver, TableWrite write, bool is_new,
                      const std::string& witness_path) {
  const bool replaces = write.mode == sql::WriteMode::kReplace;
  if (replaces && is_new) write.mode = sql::WriteMode::kAppend;
  Witness witness{write.rows};
  if (!witness_path.empty()) {
    if (write.mode == sql::WriteMode::kAppend && !driver.RemembersCommits())
      witness.rows_before = driver.CountRows(write.schema, write.table);
    write.before_commit = [&](const std::string& mark) {
      witness.mark = mark;
      WriteWitness(witness_path, witness);
    };
  }
  if (write.mode == sql::WriteMode::kMerge) return DescribeMerge(driver.Merge(write), write.rows);
  driver.Write(write);
  return (replaces ? "replaced its rows with " : "added ") + Counted(write.rows, "row");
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
  const std::vector<Column> columns = connection.Describe(rows);
  const std::vector<size_t> key = FindKey(columns, job.key);
  protocol::TableAddress to = job.to;
  const bool is_new = !FindTable(driver, to);
  const std::string table = sql::QuoteTable(driver.dialect(), to.schema, to.table);
  if (is_new) {
    driver.CreateTable(table, ColumnsFor(driver, columns, key));
    result.messages.push_back({MessageLevel::kInfo, "created the table " + to.table});
  }
  try {
    TableWrite write = PlanWrite(connection, driver, to, job.mode, key, rows);
    result.table.rows = write.rows;
    result.messages.push_back(
        {MessageLevel::kInfo, WriteRows(driver, std::move(write), is_new, job.witness)});
  } catch (const JobError& error) {
    try {
      if (is_new) driver.Execute("DROP TABLE " + table);
    } catch (const JobError&) {
      throw JobError(error.what(), "the new table is left, empty");
    }
    throw;
  }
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
  if (was_written(job) && job.mode == sql::WriteMode::kAppend)
    return {
        .messages = {{MessageLevel::kInfo, "an unfinished run has written these rows already"}}};
  if (job.only_finds_out) return {};
  RemoveTree(job.witness);  // Any other goes again, since the table may have been changed.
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
