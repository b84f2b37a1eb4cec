#include "exec/deliver/published_file.h"

#include <fmt/core.h>

#include <filesystem>

#include "base/hash.h"
#include "exec/deliver/published_layout.h"

namespace weir::exec {
namespace {

[[noreturn]] void Refuse(const graph::Flow& flow, const std::string& reason, std::string hint) {
  const graph::Publication& publication = flow.publication.value();
  throw Error(Error::Kind::kRefused,
              {Diagnose("publish-refused", publication.location,
                        fmt::format("will not replace {}: {}", publication.path, reason),
                        std::move(hint))});
}

void CheckEnvironment(const graph::Flow& flow, const std::string& environment) {
  if (environment == flow.environment) return;
  Refuse(flow,
         fmt::format("it belongs to the environment '{}', and this run is in '{}'", environment,
                     flow.environment),
         fmt::format("give each environment a path of its own under {}.environments",
                     flow.extract ? "output" : "publish"));
}

// A flow that was renamed or moved, or is on another machine, cannot be told from this one.
void CheckOwner(const graph::Flow& flow, const std::string& owner) {
  if (owner.empty() || owner == PublisherName(flow)) return;
  const std::string path = NormalPath(JoinPath(FolderOf(PublishedPath(flow)), owner));
  const std::optional<FileStatus> other = StatFile(path);
  const FileStatus own =
      StatFile(JoinPath(flow.file.folder, flow.file.name)).value_or(FileStatus());
  if (!other || other->identity == own.identity) return;
  Refuse(flow, RelativePath(flow.file.folder, path) + " published it",
         "publish to another path, or move that file away");
}

void CopyPublished(RunServices& services, const std::string& copy) {
  const std::string path = PublishedPath(services.flow());
  CopyFile(path, copy);
  std::filesystem::permissions(copy, std::filesystem::perms::owner_write,
                               std::filesystem::perm_options::add);
  StartSync(copy);
  if (!services.store().FindPublished(path))
    Refuse(services.flow(), "it changed during the run", "run again");
}

protocol::Reply Succeeded(const graph::Flow& flow, protocol::Reply reply) {
  if (const auto* failure = std::get_if<protocol::Failure>(&reply.body)) {
    throw Error(Error::Kind::kFailed,
                {Diagnose("publish-failed", flow.publication.value().location,
                          "cannot publish: " + failure->message, failure->hint)});
  }
  return reply;
}

// For a worker that has never held rows that are not to be published.
protocol::Settings PublisherSettings(const RunServices& services) {
  protocol::Settings settings = services.worker_settings();
  settings.scratch += "-publisher";
  settings.is_publisher = true;
  return settings;
}

// `job` says what to write, but for the tables.
protocol::Published Write(const PublicationPlan& plan, protocol::PublishJob job,
                          RunServices& services) {
  Worker publisher(PublisherSettings(services));
  publisher.Start();
  plan.Fill(job, services);
  if (plan.StartsFromCopy()) CopyPublished(services, job.path);
  try {
    return std::get<protocol::Published>(Succeeded(services.flow(), publisher.Call(job)).body);
  } catch (const Error&) {
    publisher.Stop();  // Before its files are removed.
    RemoveTree(job.path + ".wal");
    throw;
  }
}

}  // namespace

std::string PublishedPath(const graph::Flow& flow) {
  return NormalPath(JoinPath(flow.file.folder, flow.publication.value().path));
}

std::string PublisherName(const graph::Flow& flow) {
  return RelativePath(FolderOf(PublishedPath(flow)), JoinPath(flow.file.folder, flow.file.name));
}

void CheckNotWrittenTo(const graph::Flow& flow) {
  if (!StatFile(PublishedPath(flow) + ".wal")) return;
  // DuckDB would replay that log into the new file.
  Refuse(flow, "a program has written to it and not closed it (there is a .wal file beside it)",
         "close that program, and open the file read-only from now on");
}

protocol::Manifest ReadOwnManifest(RunServices& services, const std::string& file) {
  const protocol::Reply reply = services.worker().Call(protocol::ReadManifestJob{file});
  if (const auto* failure = std::get_if<protocol::Failure>(&reply.body)) {
    const bool is_clear =
        !failure->hint.empty() || failure->message.find(" lock") != std::string::npos;
    Refuse(services.flow(),
           is_clear ? failure->message : "Weir did not publish it, so its environment is unknown",
           is_clear ? failure->hint : "move it away, or publish to another path");
  }
  const auto& manifest = std::get<protocol::Manifest>(reply.body);
  CheckOwner(services.flow(), manifest.flow);
  CheckEnvironment(services.flow(), manifest.environment);
  return manifest;
}

void CallToPublish(RunServices& services, protocol::Job job) {
  Succeeded(services.flow(), services.worker().Call(std::move(job)));
}

void WriteAnew(RunServices& services, const protocol::SealJob& seal) {
  Worker publisher(PublisherSettings(services));
  protocol::CarryOverJob job{services.store().objects().NewStagingPath(), seal.path,
                             services.flow().publication.value().storage_version};
  for (const protocol::LoadedTable& table : seal.manifest.tables) job.tables.push_back(table.name);
  LinkOrCopy(seal.path, job.before_path);
  RemoveTree(seal.path);
  Succeeded(services.flow(), publisher.Call(std::move(job)));
  Succeeded(services.flow(), publisher.Call(seal));
}

void CheckPublishedFile(RunServices& services) {
  const std::string path = PublishedPath(services.flow());
  CheckNotWrittenTo(services.flow());
  if (const std::optional<store::PublishedFile> known = services.store().FindPublished(path)) {
    CheckOwner(services.flow(), known->flow);
    CheckEnvironment(services.flow(), known->environment);
  } else if (StatFile(path)) {
    ReadOwnManifest(services, path);
  }
}

bool StagePublication(RunServices& services, const store::Results& results,
                      const std::vector<protocol::Comments>& comments, bool is_forced,
                      store::Changes& changes) {
  const graph::Publication& publication = services.flow().publication.value();
  protocol::PublishJob job{.environment = services.flow().environment,
                           .storage_version = publication.storage_version,
                           .flow = PublisherName(services.flow())};
  std::vector<WantedTable> tables;
  std::string contents = job.flow;
  for (const graph::PublishedTable& table : publication.tables) {
    const store::Output& output = results[table.from.node].value().outputs[table.from.output];
    const protocol::Comments& own = comments.at(tables.size());
    tables.push_back(
        {table.name, &output, services.flow().nodes[table.from.node].partitioned.has_value(), own});
    contents += '\0' + table.name + '\0' + output.version;
    for (const auto& [column, text] : own) contents += '\0' + column + '\0' + text;
  }
  // A file keeps the storage version that it was made with.
  const std::string format = Digest(publication.storage_version);
  store::PublishedFile file{PublishedPath(services.flow()), job.environment,
                            format + Digest(contents), job.flow};
  const std::optional<store::PublishedFile> present = services.store().FindPublished(file.path);
  if (present && present->key == file.key && (!is_forced || present->is_new)) return false;

  CheckPublishedFile(services);  // The run may have been long.
  StagedFile staged_file = services.store().Stage(file.path);
  job.path = staged_file.staged();
  const bool may_copy = present && !is_forced && present->key.starts_with(format);
  PublicationPlan plan(tables, DecodeLayout(may_copy ? present->layout : "[]"));
  protocol::Published published = Write(plan, job, services);
  if (plan.StartsFromCopy() && !published.is_erased) {
    RemoveTree(job.path);
    plan = PublicationPlan(tables, {});
    published = Write(plan, job, services);
  }
  file.layout = EncodeLayout(plan.LayoutAfter(published));
  file.is_new = !plan.StartsFromCopy();
  changes.outgoing.push_back(store::OutgoingFile(services.store(), std::move(staged_file)));
  changes.published = std::move(file);
  return true;
}

}  // namespace weir::exec
