#include "commands/refresh.h"

#include <fcntl.h>
#include <fmt/core.h>

#include <filesystem>

#include "base/clock.h"
#include "base/text.h"
#include "commands/inspect.h"
#include "commands/run_sources.h"
#include "exec/deliver/delivery_sender.h"
#include "exec/deliver/published_file.h"
#include "exec/loads.h"
#include "store/data_folder.h"
#include "store/generations.h"

namespace weir {
namespace {

OpenOptions ForExtract(FlowOptions options, Store::Access access,
                       const Store::WaitNotice& on_wait = {}) {
  const std::optional<FileStatus> status = StatFile(options.path);
  if (status && status->is_folder)
    options.path = NormalPath(JoinPath(options.path, kDefaultExtract));
  if (!StatFile(options.path))
    throw Error::Refused(fmt::format("there is no extract '{}'", options.path));
  if (ExtensionOf(options.path) != "toml") {
    throw Error::Refused(fmt::format("'{}' is not an extract, which ends in .toml", options.path),
                         "run a flow with 'weir run'");
  }
  return {.flow = std::move(options), .access = access, .on_wait = on_wait};
}

// Whether a program has the file open to write, as DuckDB's lock shows.
bool IsOpenToWrite(const std::string& path) {
  struct flock lock {
    .l_type = F_RDLCK, .l_whence = SEEK_SET
  };
  return fcntl(File::Open(path, O_RDONLY).descriptor(), F_OFD_GETLK, &lock) != 0 ||
         lock.l_type != F_UNLCK;
}

// The published file, on its way to being replaced. It is only ever read through a copy, since
// DuckDB's lock on the file itself would keep some readers out. A second name of it is then kept.
class PublishedFileSwap {
 public:
  explicit PublishedFileSwap(OpenFlow& open)
      : open_(open),
        kept_(open.store(), open.flow().publication.value().path),
        next_(open.store().Stage(PublishedPath(open.flow()))),
        next_path_(next_.staged()) {
    RemoveTree(next_path_ + ".wal");
    CheckNotWrittenTo(open.flow());
    if (!StatFile(next_.destination())) return;
    old_ = open.store().objects().NewStagingPath();
    copy_ = open.store().objects().NewStagingPath();
    LinkOrCopy(std::filesystem::canonical(next_.destination()), old_);
    open.worker().Start();  // It gets ready while the file is copied.
    // Nobody reads these, and memory that was just freed is the quickest for the copy to fill.
    for (const int64_t generation : kept_.List()) Uncache(kept_.PathOf(generation));
    CopyFile(old_, copy_);
    before_ = ReadOwnManifest(open, copy_);
  }
  PublishedFileSwap(const PublishedFileSwap&) = delete;
  PublishedFileSwap& operator=(const PublishedFileSwap&) = delete;
  ~PublishedFileSwap() {
    open_.worker().Stop();  // Before its files are removed.
    std::remove((next_path_ + ".wal").c_str());
  }

  const KeptGenerations& kept() const { return kept_; }
  const std::optional<Manifest>& before() const { return before_; }
  const std::string& next_path() const { return next_path_; }
  Generation Next(std::vector<std::string> full, bool accepts_drift) const {
    return {next_path_, old_, copy_, before_.value_or(Manifest()), std::move(full), accepts_drift};
  }

  int64_t NextNumber() const {
    int64_t highest = before_ ? before_->generation : 0;
    for (const int64_t generation : kept_.List()) highest = std::max(highest, generation);
    return highest + 1;
  }

  // The old file is kept before the new one takes its place.
  void Deliver(Changes& changes, bool may_discard) {
    CheckNotWrittenTo(open_.flow());
    Store& store = open_.store();
    if (before_ && (KeptCount() > 0 || !may_discard)) {
      MakeDataFolder(store.project_folder());
      StagedFile keep(kept_.PathOf(before_->generation));
      MakeFolders(FolderOf(keep.staged()));
      IsOpenToWrite(old_) ? CopyFile(old_, keep.staged()) : LinkOrCopy(old_, keep.staged());
      changes.outgoing.push_back(OutgoingFile(store, std::move(keep)));
    }
    changes.outgoing.push_back(OutgoingFile(store, std::move(next_)));
  }

  void Prune() const { kept_.Prune(KeptCount()); }

 private:
  size_t KeptCount() const { return static_cast<size_t>(open_.flow().extract.value().generations); }

  OpenFlow& open_;
  KeptGenerations kept_;
  StagedFile next_;
  std::string next_path_;
  std::string old_;
  std::string copy_;
  std::optional<Manifest> before_;
};

std::optional<size_t> FindTable(const Flow& flow, const std::string& name) {
  const auto node = std::ranges::find_if(
      flow.nodes, [&](const Node& n) { return n.extracted && SameWord(n.id, name); });
  if (node == flow.nodes.end()) return std::nullopt;
  return node - flow.nodes.begin();
}

void RefuseToDropKeptRows(OpenFlow& open, RunReport& report) {
  for (const LoadedTable& before : open.generation().before.tables) {
    if (!before.keeps_deleted || FindTable(open.flow(), before.name)) continue;
    report.problems.push_back(
        Diagnose("schema-drift", open.flow().publication.value().location,
                 fmt::format("the extract no longer has the table '{}', which keeps purged rows",
                             before.name),
                 "put the table back under that name, or give up its rows with --accept-drift"));
  }
}

std::vector<Drift> DriftOf(OpenFlow& open, const Execution& execution) {
  std::vector<Drift> all;
  for (const LoadedTable& before : open.generation().before.tables) {
    const std::optional<size_t> node = FindTable(open.flow(), before.name);
    const std::optional<LoadedTable> now = node ? execution.tables[*node] : LoadedTable();
    if (!now) continue;
    for (Drift& drift : FindDrift(before, now->columns)) all.push_back(std::move(drift));
  }
  return all;
}

void Publish(OpenFlow& open, const Execution& execution, PublishedFileSwap& swap,
             Changes& changes) {
  SealJob job{swap.next_path(),
              {.environment = open.flow().environment,
               .generation = swap.NextNumber(),
               .parent = open.generation().before.generation,
               .flow = PublisherName(open.flow())}};
  for (const std::optional<LoadedTable>& table : execution.tables) {
    if (table) job.manifest.tables.push_back(*table);
  }
  CallToPublish(open, std::move(job));
  swap.Deliver(changes, true);
}

std::vector<std::string> TablesInFull(const Flow& flow, const RefreshOptions& options) {
  std::vector<std::string> tables;
  for (const Node& node : flow.nodes) {
    if (node.extracted) tables.push_back(node.id);
  }
  for (const std::string& name : options.full_tables) {
    if (!Contains(tables, name))
      throw Error::Refused(fmt::format("the extract has no table '{}'", name),
                           Suggest(name, tables));
  }
  return options.full ? tables : options.full_tables;
}

// Only [output] has to be right: going back must not need a source's secret.
void RequireOutput(const OpenFlow& open) {
  if (!open.flow().publication) open.RequireValid();
}

Generations Listed(OpenFlow& open) {
  Generations generations{open.flow().publication.value().path};
  const std::string path = PublishedPath(open.flow());
  if (StatFile(path)) generations.published = ReadOwnManifest(open, path);
  const KeptGenerations kept(open.store(), generations.path);
  for (const int64_t generation : kept.List()) {
    generations.kept.push_back(ReadOwnManifest(open, kept.PathOf(generation)));
  }
  return generations;
}

int64_t ChooseGeneration(const PublishedFileSwap& swap, std::optional<int64_t> to) {
  const std::vector<int64_t> kept = swap.kept().List();
  const std::optional<Manifest>& published = swap.before();
  if (published && to == published->generation) {
    throw Error::Refused(fmt::format("generation {} is the published one", published->generation));
  }
  if (kept.empty()) throw Error::Refused("no earlier generation is kept");
  const int64_t chosen = to.value_or(published ? published->parent : kept[0]);
  if (Contains(kept, chosen)) return chosen;
  throw Error::Refused(to ? fmt::format("generation {} is not kept", chosen)
                          : "no generation before the published one is kept",
                       "'weir rollback --list' shows those that are");
}

}  // namespace

RunReport Refresh(const RefreshOptions& options, Progress& progress) {
  const Stopwatch stopwatch;
  const int64_t started = UnixMilliseconds();
  OpenFlow open(ForExtract(options.flow, Store::Access::kWrite, options.on_wait));
  open.RequireValid();
  const Flow& flow = open.flow();
  const std::vector<std::string> full = TablesInFull(flow, options);
  RunReport report{.problems = open.problems().Sorted()};
  DeliverySender(open).FinishEarlier(false, report);
  PublishedFileSwap swap(open);
  open.generation() = swap.Next(full, options.accept_drift);

  CarryOverTables(open);
  const size_t size = flow.nodes.size();
  Execution execution = Execute(
      open, {std::vector(size, true), std::vector<std::string_view>(size, "it is a table"), true},
      progress);
  report.interrupted = execution.interrupted;
  report.nodes = execution.reports;
  report.drift = DriftOf(open, execution);
  if (flow.extract.value().fail_on_drift && !options.accept_drift &&
      !report.drift.value().empty()) {
    report.problems.push_back(
        Diagnose("schema-drift", flow.publication.value().location,
                 "the columns differ from the published ones, and on_drift is fail",
                 "if that is intended, refresh once with --accept-drift"));
  }
  if (!options.accept_drift) RefuseToDropKeptRows(open, report);
  Changes changes;
  try {
    if (report.Succeeded()) Publish(open, execution, swap, changes);
  } catch (const Error& error) {
    report.Add(error);
  }
  if (report.Succeeded()) report.published = flow.publication.value().path;

  changes.run = RecordOf(report, open.flow_id(), started, stopwatch.Milliseconds());
  for (size_t i = 0; i < size; ++i)
    changes.run.nodes.push_back(RecordOf(report.nodes[i], flow.nodes[i]));
  NoteSources(flow, changes.run);
  Commit(open.store(), changes);
  report.id = changes.run.id;
  if (report.Succeeded()) swap.Prune();
  report.milliseconds = stopwatch.Milliseconds();
  return report;
}

Generations ListGenerations(const FlowOptions& options) {
  OpenFlow open(ForExtract(options, Store::Access::kRead));
  RequireOutput(open);
  return Listed(open);
}

Generations RollBack(const FlowOptions& options, std::optional<int64_t> to,
                     const Store::WaitNotice& on_wait) {
  const Stopwatch stopwatch;
  const int64_t started = UnixMilliseconds();
  OpenOptions opening = ForExtract(options, Store::Access::kWrite, on_wait);
  opening.despite_errors = true;
  OpenFlow open(opening);
  RequireOutput(open);
  // Whoever goes back does not want what a killed refresh was about to publish.
  open.store().EndSnapshot();
  for (const Delivery& file : ListDeliveries(open.store(), open.flow_id()))
    AbandonFile(open.store(), file);
  PublishedFileSwap swap(open);
  const int64_t generation = ChooseGeneration(swap, to);
  const std::string kept = swap.kept().PathOf(generation);
  Generations now{open.flow().publication.value().path, ReadOwnManifest(open, kept)};
  CopyFile(kept, swap.next_path());

  Changes changes{.run = RecordOf({}, open.flow_id(), started, stopwatch.Milliseconds())};
  changes.run.summary = fmt::format("rolled back to generation {}", generation);
  swap.Deliver(changes, false);
  Commit(open.store(), changes);
  RemoveTree(kept);
  return now;
}

}  // namespace weir
