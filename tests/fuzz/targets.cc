#include "targets.h"

#include <zip.h>

#include <array>
#include <stdexcept>

#include "base/bytes.h"
#include "base/files.h"
#include "base/text.h"
#include "ide/problems.h"
#include "lang/compile.h"
#include "protocol/jobs.h"
#include "sql/boundary/boundary.h"
#include "team/schedules/cron.h"
#include "worker/duck/connection.h"
#include "worker/readers/workbooks/workbook.h"

namespace weir::fuzz {
namespace {

void Require(bool holds, const char* what) {
  if (!holds) throw std::logic_error(what);
}

void FeedDirectives(const std::string& bytes) {
  const SourceFile file{"node.sql", bytes};
  Problems problems;
  const lang::Definition definition = lang::ParseDefinition(file, problems);
  lang::Arguments arguments{.values = {.kind = Value::Kind::kMap}};
  for (const lang::Port& input : definition.inputs) arguments.inputs.push_back(input.name);
  const lang::Variables none;
  lang::VariableResolver variables(none, problems);
  const auto any_root = [](const Value& /*name*/, bool /*to_write*/) {
    return std::optional(lang::Root());
  };
  lang::Compile(definition, arguments, any_root, variables, problems);
  ide::ProblemsOfText(bytes);
}

void FeedTsql(const std::string& bytes) {
  const sql::Verdict verdict = sql::JudgeQuery(sql::Dialect::kSqlServer, bytes, "shop");
  if (verdict.refusal) return Require(verdict.refusal->offset <= bytes.size(), "a place outside");
  const std::string query = bytes.substr(verdict.begin, verdict.end - verdict.begin);
  Require(!sql::JudgeQuery(sql::Dialect::kSqlServer, query, "shop").refusal,
          "what is sent is refused");
  Require(sql::JudgeQuery(sql::Dialect::kSqlServer, query + "\nDELETE FROM t", "shop")
              .refusal.has_value(),
          "a second statement is accepted");
  sql::SplitTsql(query);
}

void FeedCron(const std::string& bytes) try {
  constexpr std::array kZones = {"UTC", "America/New_York", "Australia/Lord_Howe", "Asia/Tehran"};
  const team::Cron cron(bytes, kZones.at(bytes.size() % kZones.size()));
  Require(!cron.Description().empty(), "no reading");
  for (const int64_t after : {0L, 1'730'611'800'000L, 1'741'503'540'000L}) {
    const int64_t next = cron.Next(after);
    Require(next > after && cron.Next(next - 1) == next, "firings out of order");
  }
} catch (const Error&) {
  // Refused.
}

// A mutated archive would hardly ever pass its checksums, so the parts come unpacked, between form
// feeds: the workbook, its strings, its styles, a sheet, and the relationships of the workbook and
// of the archive.
void PackWorkbook(const std::string& bytes, const std::string& path) {
  constexpr std::array kParts = {"xl/workbook.xml", "xl/sharedStrings.xml",       "xl/styles.xml",
                                 "xl/sheet.xml",    "xl/_rels/workbook.xml.rels", "_rels/.rels"};
  const std::vector<std::string> parts = Split(bytes, '\f');
  zip_t* archive = zip_open(path.c_str(), ZIP_CREATE | ZIP_TRUNCATE, nullptr);
  Require(archive != nullptr, "cannot pack");
  for (size_t i = 0; i < std::min(parts.size(), kParts.size()); ++i) {
    zip_source_t* source = zip_source_buffer(archive, parts[i].data(), parts[i].size(), 0);
    const auto index = static_cast<zip_uint64_t>(zip_file_add(archive, kParts.at(i), source, 0));
    zip_set_file_compression(archive, index, ZIP_CM_STORE, 0);
  }
  Require(zip_close(archive) == 0, "cannot pack");
}

void FeedWorkbook(const std::string& bytes) {
  const std::string path = NewTemporaryPath();
  bytes.starts_with("PK") || bytes.starts_with("\xD0\xCF") ? WriteFile(path, bytes)
                                                           : PackWorkbook(bytes, path);
  try {
    const std::unique_ptr<worker::Workbook> opened = worker::OpenWorkbook(path);
    worker::Workbook& workbook = *opened;
    for (const worker::Workbook::Sheet& sheet : workbook.sheets())
      workbook.ReadSheet(
          sheet, [](uint32_t /*row*/, std::vector<worker::FileCell>& /*cells*/) { return true; });
  } catch (const worker::JobError&) {
    // Refused.
  }
  RemoveTree(path);
}

template <class Message>
void FeedMessage(const std::string& bytes) {
  std::string written;
  try {
    written = ToBytes(FromBytes<Message>(bytes));
  } catch (const cereal::Exception&) {
    return;
  }
  Require(ToBytes(FromBytes<Message>(written)) == written, "a message changed on its way");
}

void FeedProtocol(const std::string& bytes) {
  FeedMessage<protocol::Request>(bytes);
  FeedMessage<protocol::Reply>(bytes);
}

}  // namespace

const std::map<std::string, FuzzTarget>& FuzzTargets() {
  static const std::map<std::string, FuzzTarget> targets = {{"cron", FeedCron},
                                                            {"directives", FeedDirectives},
                                                            {"protocol", FeedProtocol},
                                                            {"tsql", FeedTsql},
                                                            {"workbook", FeedWorkbook}};
  return targets;
}

}  // namespace weir::fuzz
