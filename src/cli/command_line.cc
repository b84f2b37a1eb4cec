#include "cli/command_line.h"

#include <CLI/CLI.hpp>

#include "base/text.h"
#include "cli/commands.h"
#include "cli/completion.h"
#include "cli/terminal.h"

namespace weir {
namespace {

constexpr const char* kFlowHelp = "A flow file, or a folder that holds flow.yaml (default: here)";

// The parser words a wrong count of values as "--format: 1 required TEXT missing".
std::string Complaint(const CLI::ParseError& error) {
  std::string said = error.what();
  if (error.get_exit_code() != static_cast<int>(CLI::ExitCodes::ArgumentMismatch)) return said;
  return said.substr(0, said.find(':')) +
         (said.ends_with(" missing") ? " needs a value" : " may be given only once");
}

class CommandLine {
 public:
  explicit CommandLine(const Command& server_command) {
    app_.set_version_flag("--version", "weir " WEIR_VERSION);
    app_.require_subcommand(0, 1);
    app_.footer(
        "Start with 'weir init shop'. 'weir COMMAND --help' describes a command.\n"
        "Exit codes: 0 done, 1 something failed, 2 refused before anything ran, 130 interrupted.");
    Add("init", InitCommand, "Write an example project")
        ->add_option("DIR", invocation_.subject, "Where (default: here)");
    AddRun();
    AddJson(AddFlow(Add("check", CheckCommand, "Report every problem, without running"), true));
    AddJson(AddFlow(Add("status", StatusCommand, "Say which nodes are valid, stale or new"), true));
    AddServer(server_command);
    AddLanguageServer();
    AddDatabaseCommands();
    AddReaders();
    AddInsights();
    AddFlow(Add("compile", CompileCommand, "Print a node's SQL and bindings"), false)
        ->add_option("NODE", invocation_.subject, "The node's id")
        ->required();
    CLI::App* log =
        AddJson(AddFlow(Add("log", LogCommand, "List past runs, or show one with its SQL"), false));
    log->add_option("RUN", invocation_.subject, "A run's number, or 'last'");
    AddLimit(log, "How many runs to list (default: 20)");
    AddJson(AddFlow(Add("templates", TemplatesCommand, "List the templates, or print one"), false))
        ->add_option("NAME", invocation_.subject, "Print this template's SQL, with its parameters");
    AddNoWait(AddFlow(Add("gc", GcCommand, "Free the results that are no longer current"), true));
  }

  int Run(int argc, char** argv) {
    if (argc > 1 && std::string_view(argv[1]) == "--complete")
      return Complete({argv + 2, argv + argc});
    if (argc > 1 && argv[1][0] != '-' && !Contains(names_, argv[1])) {
      throw Error::Refused("unknown command '" + std::string(argv[1]) + "'",
                           Suggest(argv[1], names_));
    }
    try {
      app_.parse(argc, argv);
    } catch (const CLI::Success& request) {
      return app_.exit(request);
    } catch (const CLI::ParseError& error) {
      const std::string command = argc > 1 && argv[1][0] != '-' ? std::string(argv[1]) + " " : "";
      throw Error::Refused(Complaint(error), "see 'weir " + command + "--help'");
    }
    if (command_ != nullptr) return command_(invocation_);
    Terminal::Err().Write(app_.help());
    return static_cast<int>(Error::Kind::kRefused);
  }

 private:
  int Complete(const std::vector<std::string>& words) {
    OptionsByCommand commands;
    for (const std::string& name : names_) {
      for (const CLI::Option* option : app_.get_subcommand(name)->get_options()) {
        for (const std::string& spelling : option->get_lnames())
          commands[name].push_back("--" + spelling);
      }
    }
    for (const std::string& word : CompleteWord(commands, words))
      Terminal::Out().Write(word + "\n");
    return 0;
  }

  CLI::App* Add(const char* name, const Command& command, const char* summary) {
    names_.emplace_back(name);
    return app_.add_subcommand(name, summary)->group("Commands")->callback([this, name, command] {
      invocation_.command = name;
      command_ = command;
    });
  }

  CLI::App* AddFlow(CLI::App* command, bool positional) {
    FlowOptions& flow = invocation_.flow;
    command->add_option(positional ? "FLOW,-f,--flow" : "-f,--flow", flow.path, kFlowHelp)
        ->type_name("FLOW");
    command->add_option("--env", flow.environment, "The environment (default: dev)")
        ->type_name("NAME");
    // Taken one by one, since the parser would read `[a,b]` as a list of its own.
    command
        ->add_option_function<std::string>(
            "--param", [&flow](const std::string& value) { flow.parameters.push_back(value); },
            "Set a variable; may be repeated")
        ->trigger_on_parse()
        ->type_name("NAME=VALUE");
    return command;
  }

  CLI::App* AddJson(CLI::App* command) {
    command->add_flag("--json", invocation_.json, "Print JSON");
    return command;
  }

  void AddNoWait(CLI::App* command) {
    command->add_flag("--no-wait", invocation_.no_wait, "Refuse, rather than wait for another run");
  }

  void AddLimit(CLI::App* command, const char* help) {
    command->add_option("--limit", invocation_.limit, help)
        ->check(CLI::Range(int64_t{0}, int64_t{1} << 60).description(""))
        ->type_name("N");
  }

  void AddRun() {
    CLI::App* run = AddJson(AddFlow(Add("run", RunCommand, "Compute what is stale"), true));
    run->add_option("--select", invocation_.select,
                    "Only these nodes and their ancestors; b+ adds the descendants of b")
        ->delimiter(',')
        ->allow_extra_args(false)
        ->type_name("a,b+");
    run->add_option("--keep", invocation_.keep,
                    "auto fuses what nobody needs stored; all stores every output")
        ->check(CLI::IsMember({"auto", "all"}))
        ->type_name("");
    run->add_flag("--force", invocation_.force, "Compute valid nodes too");
    CLI::Option* watch =
        run->add_flag("--watch", invocation_.watch, "Run again whenever a file changes");
    run->add_flag("--explain", invocation_.explain,
                  "Only say why each node would run, be fused or be reused")
        ->excludes(watch);
    run->add_option("--memory-limit", invocation_.memory_limit,
                    "Spill to disk past this, as in 4GB")
        ->type_name("SIZE");
    AddNoWait(run);
  }

  void AddServer(const Command& command) {
    CLI::App* serve = AddFlow(
        Add("serve", command, "Open the flow in a browser, or with --data serve a team"), true);
    serve->add_option("--port", invocation_.port, "0 for any (default: 7447)")
        ->check(CLI::Range(0, 65535).description(""))
        ->type_name("N");
    CLI::Option* data = serve
                            ->add_option("--data", invocation_.team.data,
                                         "Serve a team, with all that it stores in this folder")
                            ->type_name("DIR")
                            ->group("Team server")
                            ->excludes("--flow", "--env", "--param");
    AddTeamOptions(serve, data);
    for (CLI::App* archive :
         {Add("backup", command, "Write a team server's data to a zip file, also while it runs"),
          Add("restore", command, "Unpack a backup into a new data folder")}) {
      archive->add_option("FILE", invocation_.subject, "The backup")->required();
      archive->add_option("--data", invocation_.team.data, "The data folder")
          ->required()
          ->type_name("DIR");
    }
  }

  // `option` adds one option of the team server.
  template <class AddOption>
  void AddOidcOptions(const AddOption& option) {
    Hosting& hosting = invocation_.hosting;
    CLI::Option* client = option("--oidc-client-id", "ID", hosting.oidc_client_id,
                                 "Its secret is WEIR_OIDC_CLIENT_SECRET");
    client->needs(
        option("--oidc-issuer", "URL", hosting.oidc_issuer, "Also sign in with OpenID Connect")
            ->needs(client));
    option("--oidc-domain", "DOMAIN", hosting.oidc_domains,
           "Let in new users with a verified address in this domain")
        ->needs(client)
        ->allow_extra_args(false);
    option("--oidc-group", "GROUP", hosting.oidc_groups,
           "Let in new users who are in this group of the provider's")
        ->needs(client)
        ->allow_extra_args(false);
  }

  void AddTeamOptions(CLI::App* serve, CLI::Option* data) {
    TeamSettings& team = invocation_.team;
    Hosting& hosting = invocation_.hosting;
    const auto flag = [&](const char* name, bool& value, const char* help) {
      serve->add_flag(name, value, help)->needs(data)->group("Team server");
    };
    const auto option = [&](const char* name, const char* type, auto& value, const char* help) {
      return serve->add_option(name, value, help)
          ->type_name(type)
          ->needs(data)
          ->group("Team server");
    };
    const auto number = [&](const char* name, auto& value, int64_t least, const char* help) {
      option(name, "N", value, help)
          ->check(CLI::Range(least, int64_t{1'000'000'000}).description(""));
    };
    option("--host", "HOST", hosting.host, "Listen on this address (default: 127.0.0.1)");
    option("--url", "URL", hosting.url, "The address that browsers use, if a proxy is in front");
    flag("--behind-proxy", hosting.behind_proxy, "Take a client's address from X-Forwarded-For");
    CLI::Option* key = option("--tls-key", "FILE", hosting.tls_key, "The certificate's key");
    key->needs(
        option("--tls-cert", "FILE", hosting.tls_certificate, "Serve HTTPS with this PEM chain")
            ->needs(key));
    AddOidcOptions(option);
    flag("--sample", hosting.sample, "Add the folder Sample, with demonstration data");
    flag("--reset-admin", hosting.reset_admin, "Give admin the password in WEIR_ADMIN_PASSWORD");
    flag("--trust-users", team.trust_users,
         "Start without Landlock: every user may see everything");
    flag("--allow-urls", team.allow_urls,
         "Let flows read any http(s) URL that the server can reach");
    option("--allow-read", "DIR", team.also_reads, "Let workers read a folder of drivers")
        ->check(CLI::Validator(CLI::ExistingDirectory).description(""))
        ->allow_extra_args(false);
    option("--interpreter", "LANGUAGE=PATH", team.interpreters,
           "Allow python, r or javascript nodes, in the sandbox")
        ->allow_extra_args(false);
    option("--engine", "NAME=PATH", team.engines,
           "Let scripts choose polars (a Python), clickhouse (clickhouse-local) or bigquery "
           "(a connection's file)")
        ->allow_extra_args(false);
    option("--worker-memory", "SIZE", team.worker_memory,
           "Each worker spills past this (default: 2GB)")
        ->transform(CLI::AsSizeValue(false).description(""));
    number("--workers", team.workers, 1,
           "Queries at once, and as many runs (default: the cores, or 4)");
    number("--query-seconds", team.query_seconds, 1,
           "For a query that someone waits for (default: 60)");
    number("--run-seconds", team.run_seconds, 1,
           "For a run, a write or an export (default: 14400)");
    number("--export-rows", team.export_rows, 1, "In an export (default: 5000000)");
    number("--versions-kept", team.versions_kept, 1, "Of each script (default: 50)");
    number("--history-days", team.history_days, 1, "For which runs are kept (default: 90)");
    CLI::Option* lineage_url = option("--openlineage-url", "URL", team.lineage_url,
                                      "Post events here, with any WEIR_OPENLINEAGE_KEY");
    option("--openlineage-file", "FILE", team.lineage_file, "Or add them to this file")
        ->excludes(lineage_url);
    option("--openlineage-namespace", "NAME", team.lineage_namespace,
           "Of jobs and datasources (default: weir)");
    number("--grace-seconds", hosting.grace_seconds, 0, "For work to end at a stop (default: 20)");
  }

  void AddLanguageServer() {
    CLI::App* lsp = Add("lsp", LspCommand, "Be a code editor's language server");
    lsp->add_option("--env", invocation_.flow.environment, "The environment (default: dev)")
        ->type_name("NAME");
    lsp->add_flag("--stdio")->description("Talk on standard input and output (the default)");
  }

  CLI::App* AddExtract(CLI::App* command) {
    AddFlow(AddJson(command), true)
        ->get_option("--flow")
        ->description("The extract's file (default: extract.toml)")
        ->type_name("FILE.toml");
    AddNoWait(command);
    return command;
  }

  void AddDatabaseCommands() {
    CLI::App* refresh = AddExtract(
        Add("refresh", RefreshCommand, "Load an extract's tables, check them and publish"));
    refresh->add_flag("--full", invocation_.full,
                      "Load incremental tables whole, and drop the rows that they kept");
    refresh->add_option("--full-table", invocation_.full_tables, "The same for these tables alone")
        ->delimiter(',')
        ->allow_extra_args(false);
    refresh->add_flag("--accept-drift", invocation_.accept_drift,
                      "Publish changed columns though on_drift is fail, or kept rows lose one");

    CLI::App* rollback =
        AddExtract(Add("rollback", RollbackCommand, "Publish an extract's earlier file again"));
    rollback
        ->add_option("--to", invocation_.generation, "This generation (default: the one before)")
        ->type_name("N")
        ->excludes(rollback->add_flag("--list", invocation_.list, "Only list the generations"));

    CLI::App* connections = AddJson(AddFlow(
        Add("connections", ConnectionsCommand, "List and test the connections, or look into one"),
        false));
    connections
        ->add_option("PATH", invocation_.path,
                     "A database's schemas, a schema's tables or a table's columns")
        ->expected(0, 3)
        ->type_name("NAME [SCHEMA [TABLE]]");
    connections->add_flag("--test,!--no-test", invocation_.test, "Connect to each (the default)");
  }

  void AddReaders() {
    CLI::App* show = Add("show", ShowCommand, "Print a node's last good result");
    show->add_option("NODE", invocation_.subject, "NODE or NODE.OUTPUT")->required();
    CLI::App* query =
        Add("query", QueryCommand, "Run one read-only query over results, or over a DuckDB file");
    query->add_option("SQL", invocation_.subject, "A query in which node ids are tables")
        ->required();
    query->add_option("--db", invocation_.database, "Query this DuckDB file instead")
        ->type_name("FILE");
    for (CLI::App* command : {show, query}) {
      AddFlow(command, false)
          ->add_option("--format", invocation_.format, "How to print the rows (default: table)")
          ->check(CLI::IsMember({"table", "csv", "json"}))
          ->type_name("");
      AddLimit(command, "At most this many rows (default: 50 in a table, otherwise all)");
    }
  }

  void AddInsights() {
    CLI::App* test =
        AddJson(AddFlow(Add("test", TestCommand, "Run the unit tests in tests/"), true));
    test->add_option("--select", invocation_.select, "Only the tests of these nodes")
        ->delimiter(',')
        ->allow_extra_args(false)
        ->type_name("a,b+");
    test->add_option("--junit", invocation_.output, "Also write JUnit XML")->type_name("FILE");

    CLI::App* diff = AddJson(
        AddFlow(Add("diff", DiffCommand, "Compare a node's result with the one before"), false));
    CLI::Option* node = diff->add_option("NODE", invocation_.subject,
                                         "NODE or NODE.OUTPUT (default: every changed one)");
    diff->add_option("--key", invocation_.key, "Match rows by these columns")
        ->delimiter(',')
        ->allow_extra_args(false)
        ->needs(node)
        ->type_name("COLUMNS");
    diff->add_option("--against", invocation_.against, "Compare with this environment instead")
        ->type_name("ENV");
    AddLimit(diff, "Sample rows of each kind (default: 5)");

    AddJson(
        AddFlow(Add("lineage", LineageCommand, "Say what a column comes from, and affects"), false))
        ->add_option("COLUMN", invocation_.subject, "NODE.COLUMN or NODE.OUTPUT.COLUMN")
        ->required();

    CLI::App* report = AddFlow(
        Add("report", ReportCommand, "Write the flow and its results as one HTML file"), true);
    report->add_option("-o,--output", invocation_.output, "Where (default: report.html)")
        ->type_name("FILE");
    AddLimit(report, "First rows of each output (default: 10)");
  }

  CLI::App app_{"Weir runs flows of SQL nodes on DuckDB, and publishes only what passed its tests.",
                "weir"};
  Invocation invocation_;
  Command command_;
  std::vector<std::string> names_;
};

}  // namespace

int RunCommandLine(int argc, char** argv, const Command& server_command) {
  try {
    const int code = CommandLine(server_command).Run(argc, argv);
    Terminal::Out().Flush();
    return code;
  } catch (const Error& error) {
    PrintDiagnostics(error.diagnostics());
    return static_cast<int>(error.kind());
  } catch (const std::exception& error) {
    PrintDiagnostics(Error::Failed(error.what()).diagnostics());
    return static_cast<int>(Error::Kind::kFailed);
  }
}

}  // namespace weir
