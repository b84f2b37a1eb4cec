#include "exec/deliver/published_views.h"

namespace weir::exec {
namespace {

protocol::ClusterTablesJob ViewsJob(protocol::ClusterTablesJob::Kind kind,
                                    const graph::Flow& flow) {
  const graph::Publication& publication = flow.publication.value();
  protocol::ClusterTablesJob job{
      .kind = kind, .schema = publication.schema, .environment = flow.environment};
  for (const graph::PublishedTable& table : publication.tables) job.views.push_back(table.name);
  return job;
}

[[noreturn]] void BlamePublication(const graph::Flow& flow, const Error& error, Error::Kind kind,
                                   const char* code) {
  if (error.kind() == Error::Kind::kInterrupted) throw error;
  throw Error(kind, {Diagnose(code, flow.publication.value().location,
                              std::string("cannot publish ") + error.what(),
                              error.diagnostics().at(0).hint)});
}

}  // namespace

void CheckPublishedViews(RunServices& services) try {
  services.clusters().Call(ViewsJob(protocol::ClusterTablesJob::Kind::kCheck, services.flow()),
                           services.flow().publication.value().connection);
} catch (const Error& error) {
  BlamePublication(services.flow(), error, Error::Kind::kRefused, "publish-refused");
}

bool PublishViews(RunServices& services, const store::Results& results) try {
  const graph::Publication& publication = services.flow().publication.value();
  protocol::ClusterTablesJob job =
      ViewsJob(protocol::ClusterTablesJob::Kind::kPublish, services.flow());
  for (const graph::PublishedTable& table : publication.tables) {
    const store::Output& output = results[table.from.node].value().outputs.at(table.from.output);
    job.tables.push_back(
        services.clusters().Place(output, publication.connection, "'" + table.name + "'").name);
  }
  return !services.clusters().Call(std::move(job), publication.connection).empty();
} catch (const Error& error) {
  BlamePublication(services.flow(), error, Error::Kind::kFailed, "publish-failed");
}

}  // namespace weir::exec
