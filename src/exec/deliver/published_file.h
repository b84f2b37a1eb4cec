#pragma once

#include "exec/node_preparer.h"
#include "store/commit.h"

namespace weir::exec {

std::string PublishedPath(const graph::Flow& flow);
// How the published file names the flow: by its file, from the published file's folder.
std::string PublisherName(const graph::Flow& flow);
// These throw a refusal: when a program has the published file open and has written to it; and when
// `file`, which is or was that file, is another environment's or another flow's.
void CheckNotWrittenTo(const graph::Flow& flow);
protocol::Manifest ReadOwnManifest(RunServices& services, const std::string& file);
// Runs a job that writes an extract's new file, and throws its failure.
void CallToPublish(RunServices& services, protocol::Job job);
// Replaces the file that `seal` has completed by one with its rows, and no bytes of any others.
void WriteAnew(RunServices& services, const protocol::SealJob& seal);

// Throws a refusal when the file that the flow publishes is not this environment's to replace.
void CheckPublishedFile(RunServices& services);

// Adds the new file to `changes`, unless the one that is there already holds these results. Returns
// whether it did. Unless the run is forced, it may start as a copy of that one.
bool StagePublication(RunServices& services, const store::Results& results,
                      const std::vector<protocol::Comments>& comments, bool is_forced,
                      store::Changes& changes);

}  // namespace weir::exec
