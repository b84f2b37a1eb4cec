#include "editor/browsing.h"

#include <fmt/core.h>

#include <filesystem>

#include "base/bytes.h"
#include "base/cancellation.h"
#include "base/text.h"
#include "commands/flow_session.h"
#include "exec/attempt.h"
#include "exec/rules/rule_evaluation.h"
#include "lang/literal.h"
#include "protocol/bytes.h"
#include "protocol/schema.h"

namespace weir::editor {
namespace {

// A date without a time of day.
bool NamesWholeDay(std::string_view text) {
  const std::vector<std::string> parts =
      Split(Trim(text), text.find('/') == std::string_view::npos ? '-' : '/');
  return parts.size() == 3 && std::ranges::all_of(parts, [](const std::string& part) {
           return !part.empty() && std::ranges::all_of(part, IsDigit);
         });
}

}  // namespace

// As text, the value would be rounded to an exact type; a float's is meant as it is shown.
std::shared_ptr<const ViewFiles::View> ViewFiles::Find(const std::string& key) {
  const std::lock_guard lock(mutex_);
  const auto found = std::ranges::find(views_, key, &decltype(views_)::value_type::first);
  return found != views_.end() ? found->second : nullptr;
}

std::shared_ptr<const ViewFiles::View> ViewFiles::Make(const std::string& key, exec::Worker& worker,
                                                       std::vector<protocol::Relation> relations) {
  std::unique_lock lock(mutex_);
  while (!making_.insert(key).second) {
    lock.unlock();
    Sleep(std::chrono::milliseconds(10));
    lock.lock();
  }
  lock.unlock();
  const std::shared_ptr<void> made(nullptr, [&](void*) {
    const std::lock_guard again(mutex_);
    making_.erase(key);
  });
  if (auto known = Find(key)) return known;
  const std::string folder = NewTemporaryPath(worker.settings().temporary);
  MakeFolders(folder);
  std::filesystem::permissions(folder, std::filesystem::perms::owner_all);
  const std::shared_ptr<View> view(new View{{.path = folder + "/rows.parquet"}},
                                   [folder](View* unused) {
                                     std::error_code ignored;
                                     std::filesystem::remove_all(folder, ignored);
                                     delete unused;
                                   });
  const protocol::Task store{.relation = static_cast<uint32_t>(relations.size() - 1),
                             .path = view->relation.path};
  const protocol::Reply reply =
      worker.Call(protocol::NodeJob{.relations = std::move(relations), .tasks = {store}});
  if (const protocol::Failure* failure = exec::FindFailure(reply))
    throw Error::Failed(failure->message, failure->hint);
  const protocol::TaskResult& stored = std::get<protocol::NodeResult>(reply.body).tasks[0];
  view->relation.schema = stored.schema;
  view->rows = stored.rows;
  const std::lock_guard adding(mutex_);
  views_.emplace_back(key, view);
  if (views_.size() > most_kept_) views_.erase(views_.begin());
  return view;
}

Browsable OpenResult(exec::WorkerPool& pool, ViewFiles& views, const graph::FlowOptions& options,
                     const std::string& output) {
  const auto last = std::make_shared<commands::LastResults>(
      commands::SessionOptions{.flow = options, .pool = &pool});
  last->Add(output);
  const store::Output& result = last->last_added();
  const std::vector<protocol::Relation> relations = last->TakeRelations();
  exec::Worker& worker = last->session().services.worker();
  // A time is compared and shown in the flow's zone, and a view is where its worker can read it.
  Browsable source{relations.back(),
                   static_cast<uint64_t>(result.rows),
                   fmt::format("{} {} {} {}\n", result.version, store::EncodePlace(result.place),
                               worker.settings().timezone, worker.settings().temporary),
                   {last, &worker}};
  if (!result.IsFused()) return source;
  const std::shared_ptr<const ViewFiles::View> unfused = views.Make(source.key, worker, relations);
  return {unfused->relation, unfused->rows, source.key, source.worker, unfused};
}

Browser::Browser(exec::WorkerPool& pool, ViewFiles& views, Browsable source,
                 const std::vector<RowFilter>& filters)
    : pool_(pool), views_(views), source_(std::move(source)) {
  columns_ = protocol::ColumnsFromBytes(Remembered("columns", [&] {
    return protocol::BytesOf(
        commands::FetchRows(worker(), {.relations = {source_.stored}, .limit = 0}).columns);
  }));
  for (const RowFilter& filter : filters)
    where_ += (where_.empty() ? " WHERE " : " AND ") + Condition(filter);
}

std::string Browser::Remembered(const std::string& what,
                                const std::function<std::string()>& compute) {
  if (std::optional<std::string> known = pool_.Recall(source_.key + what)) return *known;
  std::string answer = compute();
  pool_.Remember(source_.key + what, answer);
  return answer;
}

const Column& Browser::Find(const std::string& name) const {
  const auto found = std::ranges::find(columns_, name, &Column::name);
  if (found == columns_.end())
    throw Error::Refused(fmt::format("the result has no column '{}'", name));
  return *found;
}

std::string Browser::Condition(const RowFilter& filter) const {
  const Column& column = Find(filter.column);
  const std::string name = "t." + lang::QuoteName(column.name);
  if (filter.op == "is_null") return name + " IS NULL";
  if (filter.op == "not_null") return name + " IS NOT NULL";
  if (filter.op == "after_or_null")
    return fmt::format("({} IS NULL OR {})", name, Condition({filter.column, ">", filter.value}));
  if (filter.op == "contains")
    return fmt::format("contains(lower(CAST({} AS VARCHAR)), lower({}))", name,
                       lang::QuoteText(filter.value));
  if (!IsOneOf(filter.op, "= != < <= > >="))
    throw Error::Refused(fmt::format("unknown op '{}'", filter.op));
  const std::string op = filter.op == "!=" ? "IS DISTINCT FROM" : filter.op;
  if (protocol::IsTemporal(column) && NamesWholeDay(filter.value))
    return fmt::format("{}::DATE {} {}::DATE", name, op, lang::QuoteText(filter.value));
  // A nested value is compared as it is shown.
  const bool is_nested = !protocol::IsNumeric(column) && !column.type.starts_with("ENUM") &&
                         column.type.find_first_of("([") != std::string::npos;
  return fmt::format("{} {} {}", is_nested ? name + "::VARCHAR" : name, op,
                     exec::ComparedValue(column, filter.value));
}

Rows Browser::Ask(const std::string& sql) {
  return commands::FetchRows(worker(),
                             {.relations = {source_.stored,
                                            {.sql = "FROM t" + where_, .tables = {{"t", 0}}},
                                            {.sql = sql, .tables = {{"t", 1}}}},
                              .longest = protocol::kShownCharacters});
}

std::vector<protocol::Relation> Browser::Sorted(const std::vector<SortKey>& sort,
                                                const std::vector<std::string>& hidden) const {
  protocol::Relation source = source_.stored;
  source.numbered = !sort.empty() && std::ranges::none_of(columns_, [](const Column& column) {
    return SameWord(column.name, protocol::kRowNumber);
  });
  std::vector<std::string> keys;
  for (const SortKey& key : sort)
    keys.push_back("t." + lang::QuoteName(Find(key.column).name) + (key.descending ? " DESC" : "") +
                   " NULLS LAST");
  if (source.numbered) keys.push_back(fmt::format("t.{}", protocol::kRowNumber));
  std::vector<std::string> shown;
  for (const Column& column : columns_) {
    if (!Contains(hidden, column.name)) shown.push_back("t." + lang::QuoteName(column.name));
  }
  if (shown.empty()) throw Error::Refused("every column is hidden");
  return {source,
          {.sql = fmt::format("SELECT {} FROM t{}{}{}", Join(shown, ", "), where_,
                              keys.empty() ? "" : " ORDER BY ", Join(keys, ", ")),
           .tables = {{"t", 0}}}};
}

Page Browser::Fetch(const std::vector<SortKey>& sort, uint64_t offset, uint64_t limit) {
  // The top of a sorted result is found faster than all of it is sorted.
  constexpr uint64_t kTopRows = 10'000;
  std::vector<protocol::Relation> sorted = Sorted(sort);
  std::string& sql = sorted[1].sql;
  Page page{.total = source_.rows};
  std::shared_ptr<const ViewFiles::View> view = views_.Find(source_.key + sql);
  if (!view && (!sort.empty() || !where_.empty())) {
    if (offset + limit <= kTopRows && (sort.empty() || sorted[0].numbered))
      sql += fmt::format(" LIMIT {}", kTopRows);
    view = views_.Make(source_.key + sql, worker(), sorted);
  }
  const protocol::Relation& source = view ? view->relation : source_.stored;
  if (!where_.empty()) {
    page.total = std::stoull(Remembered(
        where_, [&] { return Ask("SELECT count(*) FROM t").rows.at(0).at(0).value_or("0"); }));
  }
  page.rows = commands::FetchRows(
      worker(), {.relations = {source,
                               {.sql = fmt::format("FROM t LIMIT {} OFFSET {}", limit, offset),
                                .tables = {{"t", 0}}}},
                 .longest = limit > 1 ? protocol::kShownCharacters : 0});
  return page;
}

}  // namespace weir::editor
