#include "exec/deliver/published_views.h"

namespace weir {
namespace {

ClusterTablesJob ViewsJob(ClusterTablesJob::Kind kind, const Flow& flow) {
  const Publication& publication = flow.publication.value();
  ClusterTablesJob job{.kind = kind, .schema = publication.schema, .environment = flow.environment};
  for (const PublishedTable& table : publication.tables) job.views.push_back(table.name);
  return job;
}

[[noreturn]] void BlamePublication(const Flow& flow, const Error& error, Error::Kind kind,
                                   const char* code) {
  if (error.kind() == Error::Kind::kInterrupted) throw error;
  throw Error(kind, {Diagnose(code, flow.publication.value().location,
                              std::string("cannot publish ") + error.what(),
                              error.diagnostics().at(0).hint)});
}

}  // namespace

void CheckPublishedViews(RunServices& services) try {
  services.clusters().Call(ViewsJob(ClusterTablesJob::Kind::kCheck, services.flow()),
                           services.flow().publication.value().connection);
} catch (const Error& error) {
  BlamePublication(services.flow(), error, Error::Kind::kRefused, "publish-refused");
}

bool PublishViews(RunServices& services, const Results& results) try {
  const Publication& publication = services.flow().publication.value();
  ClusterTablesJob job = ViewsJob(ClusterTablesJob::Kind::kPublish, services.flow());
  for (const PublishedTable& table : publication.tables) {
    const Output& output = results[table.from.node].value().outputs.at(table.from.output);
    job.tables.push_back(
        services.clusters().Place(output, publication.connection, "'" + table.name + "'").name);
  }
  return !services.clusters().Call(std::move(job), publication.connection).empty();
} catch (const Error& error) {
  BlamePublication(services.flow(), error, Error::Kind::kFailed, "publish-failed");
}

}  // namespace weir
