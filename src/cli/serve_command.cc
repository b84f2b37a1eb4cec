#include "cli/commands.h"
#include "cli/shared_options.h"

namespace weir::cli {
namespace {

constexpr const char* kTeamHeading = "Team server";

// Adds options that need --data.
struct TeamOptionGroup {
  Subcommand& command;
  CommandOption data;

  void Flag(const char* name, bool& value, const char* help) const {
    command.Flag(name, value, help).Needs(data).Group(kTeamHeading);
  }

  template <class T>
  CommandOption Option(const char* name, const char* value_name, T& value, const char* help) const {
    return command.Option(name, value, help).ValueName(value_name).Needs(data).Group(kTeamHeading);
  }

  template <class T>
  void Number(const char* name, T& value, int64_t least, const char* help) const {
    Option(name, "N", value, help).Between(least, 1'000'000'000);
  }
};

void AddNetworkOptions(const TeamOptionGroup& group, commands::HostingOptions& hosting) {
  group.Option("--host", "HOST", hosting.host, "Listen on this address (default: 127.0.0.1)");
  group.Option("--url", "URL", hosting.url,
               "The address that browsers use, if a proxy is in front");
  group.Flag("--behind-proxy", hosting.behind_proxy,
             "Take a client's address from X-Forwarded-For");
  const CommandOption key =
      group.Option("--tls-key", "FILE", hosting.tls_key, "The certificate's key");
  key.Needs(
      group.Option("--tls-cert", "FILE", hosting.tls_certificate, "Serve HTTPS with this PEM chain")
          .Needs(key));
}

void AddOidcOptions(const TeamOptionGroup& group, commands::HostingOptions& hosting) {
  const CommandOption client = group.Option("--oidc-client-id", "ID", hosting.oidc_client_id,
                                            "Its secret is WEIR_OIDC_CLIENT_SECRET");
  client.Needs(
      group.Option("--oidc-issuer", "URL", hosting.oidc_issuer, "Also sign in with OpenID Connect")
          .Needs(client));
  group
      .Option("--oidc-domain", "DOMAIN", hosting.oidc_domains,
              "Let in new users with a verified address in this domain")
      .Needs(client)
      .OneWordEachTime();
  group
      .Option("--oidc-group", "GROUP", hosting.oidc_groups,
              "Let in new users who are in this group of the provider's")
      .Needs(client)
      .OneWordEachTime();
}

void AddSandboxOptions(const TeamOptionGroup& group, commands::TeamSettings& team) {
  group.Flag("--trust-users", team.trust_users,
             "Start without Landlock: every user may see everything");
  group.Flag("--allow-urls", team.allow_urls,
             "Let flows read any http(s) URL that the server can reach");
  group.Option("--allow-read", "DIR", team.also_reads, "Let workers read a folder of drivers")
      .ExistingFolder()
      .OneWordEachTime();
  group
      .Option("--interpreter", "LANGUAGE=PATH", team.interpreters,
              "Allow python, r or javascript nodes, in the sandbox")
      .OneWordEachTime();
  group
      .Option("--engine", "NAME=PATH", team.engines,
              "Let scripts choose polars (a Python), clickhouse (clickhouse-local) or bigquery "
              "(a connection's file)")
      .OneWordEachTime();
}

void AddLimitOptions(const TeamOptionGroup& group, commands::TeamSettings& team) {
  group
      .Option("--worker-memory", "SIZE", team.worker_memory,
              "Each worker spills past this (default: 2GB)")
      .ByteSize();
  group.Number("--workers", team.workers, 1,
               "Queries at once, and as many runs (default: the cores, or 4)");
  group.Number("--query-seconds", team.query_seconds, 1,
               "For a query that someone waits for (default: 60)");
  group.Number("--run-seconds", team.run_seconds, 1,
               "For a run, a write or an export (default: 14400)");
  group.Number("--export-rows", team.export_rows, 1, "In an export (default: 5000000)");
  group.Number("--versions-kept", team.versions_kept, 1, "Of each script (default: 50)");
  group.Number("--history-days", team.history_days, 1, "For which runs are kept (default: 90)");
}

void AddOpenLineageOptions(const TeamOptionGroup& group, commands::TeamSettings& team) {
  const CommandOption url = group.Option("--openlineage-url", "URL", team.lineage_url,
                                         "Post events here, with any WEIR_OPENLINEAGE_KEY");
  group.Option("--openlineage-file", "FILE", team.lineage_file, "Or add them to this file")
      .Excludes(url);
  group.Option("--openlineage-namespace", "NAME", team.lineage_namespace,
               "Of jobs and datasources (default: weir)");
}

}  // namespace

void AddServeCommand(ArgumentParser& parser) {
  Subcommand& command =
      parser.Add("serve", "Open the flow in a browser, or with --data serve a team");
  commands::ServeOptions& options = command.Runs(parser.external().serve);
  AddFlowArgument(command, options.flow);
  command.Option("--port", options.port, "0 for any (default: 7447)")
      .Between(0, 65535)
      .ValueName("N");
  const CommandOption data = command
                                 .Option("--data", options.team.data,
                                         "Serve a team, with all that it stores in this folder")
                                 .ValueName("DIR")
                                 .Group(kTeamHeading);
  for (const char* name : {"--flow", "--env", "--param"}) data.Excludes(command.Find(name));
  const TeamOptionGroup group{command, data};
  AddNetworkOptions(group, options.hosting);
  AddOidcOptions(group, options.hosting);
  group.Flag("--sample", options.hosting.sample, "Add the folder Sample, with demonstration data");
  group.Flag("--reset-admin", options.hosting.reset_admin,
             "Give admin the password in WEIR_ADMIN_PASSWORD");
  AddSandboxOptions(group, options.team);
  AddLimitOptions(group, options.team);
  AddOpenLineageOptions(group, options.team);
  group.Number("--grace-seconds", options.hosting.grace_seconds, 0,
               "For work to end at a stop (default: 20)");
}

}  // namespace weir::cli
