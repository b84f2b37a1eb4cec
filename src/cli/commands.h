#pragma once

#include <optional>
#include <string>
#include <vector>

#include "commands/server_options.h"
#include "graph/flow.h"
#include "store/store.h"

// Each command prints its answer and returns the exit code, or throws an Error.

namespace weir {

// How a team server meets the network, and what it does as it starts and stops.
struct Hosting {
  std::string host = "127.0.0.1";
  std::string url;
  bool behind_proxy = false;
  std::string tls_certificate;
  std::string tls_key;
  std::string oidc_issuer;
  std::string oidc_client_id;
  std::vector<std::string> oidc_domains;
  std::vector<std::string> oidc_groups;
  bool sample = false;
  bool reset_admin = false;
  int64_t grace_seconds = 20;
};

// The command line, parsed. Each command reads the fields of its own options.
struct Invocation {
  std::string command;
  FlowOptions flow;
  TeamSettings team;
  Hosting hosting;
  std::string subject;  // The folder, node, SQL or run that the command is about.
  std::vector<std::string> select;
  std::vector<std::string> path;  // A connection, a schema and a table.
  std::vector<std::string> key;
  std::string against;  // An environment.
  std::string output;   // A file to write.
  std::string keep;
  std::string memory_limit;
  std::string database;
  std::string format = "table";
  std::optional<uint64_t> limit;
  std::optional<int64_t> generation;
  std::optional<int> port;
  bool force = false;
  bool watch = false;
  bool explain = false;
  bool full = false;
  std::vector<std::string> full_tables;
  bool accept_drift = false;
  bool list = false;
  bool test = true;
  bool no_wait = false;
  bool json = false;
};

int InitCommand(const Invocation& invocation);
int RunCommand(const Invocation& invocation);
int CheckCommand(const Invocation& invocation);
int StatusCommand(const Invocation& invocation);
int ShowCommand(const Invocation& invocation);
int QueryCommand(const Invocation& invocation);
int CompileCommand(const Invocation& invocation);
int LogCommand(const Invocation& invocation);
int TemplatesCommand(const Invocation& invocation);
int LspCommand(const Invocation& invocation);
int GcCommand(const Invocation& invocation);
int RefreshCommand(const Invocation& invocation);
int RollbackCommand(const Invocation& invocation);
int ConnectionsCommand(const Invocation& invocation);
int LineageCommand(const Invocation& invocation);
int DiffCommand(const Invocation& invocation);
int TestCommand(const Invocation& invocation);
int ReportCommand(const Invocation& invocation);

// Says who is being waited for, or with --no-wait refuses.
Store::WaitNotice WaitNoticeFor(const Invocation& invocation);

}  // namespace weir
