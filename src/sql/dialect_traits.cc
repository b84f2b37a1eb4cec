#include "sql/dialect_traits.h"

#include <algorithm>

#include "sql/boundary/bigquery.h"

namespace weir::sql {
namespace {

using Escapes = Quoting::Escapes;

constexpr DialectTraits kPostgresRow = {
    .dialect = Dialect::kPostgres,
    .type = "postgres",
    .lexing = {.string_prefixes = "n x b e",
               .dollar_quotes = LexingTraits::DollarQuotes::kTagIsName,
               .line_ends = "\r\n",
               .inner_comments = LexingTraits::InnerComments::kNested},
    .names = {.folding = NameTraits::Folding::kBareToLower},
    .spelling = {.text = {"'", "'", Escapes::kQuotesAndBackslashesAfterE},
                 .timestamp = "CAST({} AS TIMESTAMP)",
                 .instant = "CAST({} AS TIMESTAMPTZ)",
                 .utc_offset = "+00",
                 .local_instant = "{}",
                 .bytes = "decode('{}', 'hex')"},
    .boundary = {.judge = BoundaryTraits::Judge::kPostgresParser},
    .connection = {.url_schemes = "postgres postgresql",
                   .default_port = 5432,
                   .may_omit_host = true,
                   .has_verify_ca = true,
                   .has_snapshots = true,
                   .can_merge = true},
    .extension = {.name = "postgres",
                  .require_tls = "SSLMODE 'require'",
                  .verify_tls = "SSLMODE 'verify-full', SSLROOTCERT"},
    .open_lineage = {.default_schema = "public"},
    .filters = {.text_types = "text character varchar bpchar"},
};

// Every session that Weir opens takes backslash escapes, and is in UTC.
constexpr DialectTraits kMySqlRow = {
    .dialect = Dialect::kMySql,
    .type = "mysql",
    .lexing = {.name_quotes = "`",
               .backslash_quotes = "'\"",
               .string_prefixes = "n x b",
               .has_ansi_quotes_mode = true,
               .word_starts = "$",
               .digit_word_parts = "$",
               .line_comments = {"#"},
               .needs_space_after_dashes = true,
               .runs_comments = true},
    .spelling = {.name = {"`", "`"},
                 .text = {"'", "'", Escapes::kQuotesAndBackslashes},
                 .timestamp = "{}",
                 .instant = "{}",
                 .utc_offset = "",
                 .count_text_type = "CHAR"},
    .boundary = {.has_join_hints = true, .drops_empty_exponents = true},
    .reach = {.qualifier = ReachTraits::Qualifier::kDatabase,
              .outside_functions = "load_file",
              .sequence_functions = "nextval setval"},
    .connection = {.url_schemes = "mysql mariadb",
                   .default_port = 3306,
                   .has_snapshots = true,
                   .can_merge = true},
    .extension = {.name = "mysql",
                  .require_tls = "SSL_MODE 'required'",
                  .verify_tls = "SSL_MODE 'verify_identity', SSL_CA"},
    .open_lineage = {.scheme = "mysql", .name_parts = 2},
    .filters = {.text_types = "text"},
};

constexpr DialectTraits kMariaDbRow = [] {
  DialectTraits row = kMySqlRow;
  row.dialect = Dialect::kMariaDb;
  row.type = "mariadb";
  row.connection.url_schemes = "mariadb mysql";
  return row;
}();

constexpr DialectTraits kSqlServerRow = {
    .dialect = Dialect::kSqlServer,
    .type = "sqlserver",
    .lexing = {.name_quotes = "\"[",
               .string_prefixes = "n",
               .word_starts = "@#$",
               .word_parts = "@#$",
               .has_unicode_spaces = true,
               .has_money = true,
               .has_empty_exponents = true,
               .has_numbers_after_names = true,
               .may_end_lines_at_return = true,
               .inner_comments = LexingTraits::InnerComments::kNested},
    .names = {.are_always_quoted = true, .ctes_see_themselves = true},
    .spelling = {.name = {"[", "]"},
                 .text = {"N'", "'", Escapes::kQuotesAndContinuedLines},
                 .true_value = "1",
                 .false_value = "0",
                 .date = "CAST({} AS date)",
                 .timestamp = "CAST({} AS datetime2)",
                 .instant = "CAST({} AS datetimeoffset)",
                 .bytes = "0x{}"},
    .boundary = {.judge = BoundaryTraits::Judge::kTsqlParser, .terminator_line = "go"},
    .connection = {.url_schemes = "sqlserver mssql", .default_port = 1433, .can_merge = true},
    .open_lineage = {.scheme = "mssql", .default_schema = "dbo"},
    .filters = {.text_types = "varchar nvarchar char nchar"},
};

constexpr DialectTraits kOracleRow = {
    .dialect = Dialect::kOracle,
    .type = "oracle",
    .lexing = {.string_prefixes = "n q nq", .word_parts = "$#", .may_end_lines_at_return = true},
    .names = {.folding = NameTraits::Folding::kBareToUpper, .ctes_see_themselves = true},
    .spelling = {.true_value = "1", .false_value = "0", .bytes = "HEXTORAW('{}')"},
    .boundary = {.terminator_line = "/", .has_database_links = true},
    .reach = {.has_nextval_column = true},
    .connection = {.url_schemes = "oracle", .default_port = 1521, .user_is_schema = true},
    .filters = {.text_types = "varchar2 nvarchar2"},
};

constexpr DialectTraits kClickHouseRow = {
    .dialect = Dialect::kClickHouse,
    .type = "clickhouse",
    .lexing = {.name_quotes = "\"`",
               .backslash_quotes = "'\"`",
               .string_prefixes = "x b",
               .dollar_quotes = LexingTraits::DollarQuotes::kTagMayStartWithDigit,
               .has_curly_quotes = true,
               .word_starts = "$",
               .digit_word_parts = "",
               .has_unicode_letters = false,
               .has_unicode_spaces = true,
               .line_comments = {"# ", "#!", "//"},
               .inner_comments = LexingTraits::InnerComments::kNested},
    .spelling = {.name = {"`", "`", Escapes::kQuotesAndBackslashes},
                 .text = {"'", "'", Escapes::kQuotesAndBackslashes},
                 .date = "toDate32({})",
                 .timestamp = "toDateTime64({}, 6)",
                 .instant = "toDateTime64({}, 6, 'UTC')",
                 .utc_offset = "",
                 .bytes = "unhex('{}')"},
    .boundary = {.query_starts = "select with values table from",
                 .has_table_queries = false,
                 .has_with_expressions = true,
                 .has_array_join = true,
                 .has_parallel_with = true,
                 .has_format_clause = true},
    .reach = {.qualifier = ReachTraits::Qualifier::kDatabase,
              .qualifies_functions = false,
              .outside_functions =
                  "azureBlobStorage cluster clusterAllReplicas executable file gcs hdfs jdbc merge "
                  "mongodb mysql odbc postgresql redis remote remoteSecure s3 sqlite url",
              .restricted_table_functions = ReachTraits::TableFunctions::kAll,
              .generators = "format generateRandom generateSeries generate_series null numbers "
                            "numbers_mt primes values view zeros zeros_mt",
              .name_after_in = ReachTraits::NameAfterIn::kTableOrColumn},
    .connection = {.url_schemes = "clickhouse http https",
                   .default_port = 8123,
                   .has_tls_port = true,
                   .can_be_cluster = true},
    .open_lineage = {.name_parts = 2},
    .filters = {.has_exact_fractions = false, .text_types = "string"},
};

constexpr DialectTraits kTrinoRow = {
    .dialect = Dialect::kTrino,
    .type = "trino",
    .lexing = {.line_ends = "\r\n"},
    .names = {.folding = NameTraits::Folding::kAllToLower},
    .spelling = {.list = "ARRAY[{}]"},
    .reach = {.qualifier = ReachTraits::Qualifier::kCatalog,
              .restricted_table_functions = ReachTraits::TableFunctions::kInsideTable,
              .generators = "exclude_columns sequence"},
    .connection = {.url_schemes = "trino http https",
                   .default_port = 8080,
                   .has_tls_port = true,
                   .can_merge = true,
                   .can_be_cluster = true},
};

constexpr DialectTraits kSqliteRow = {
    .dialect = Dialect::kSqlite,
    .type = "sqlite",
    .lexing = {.name_quotes = "\"`[", .string_prefixes = "x", .doubles_closing_bracket = false},
    .names = {.ctes_see_themselves = true},
    .spelling = {.date = "{}", .timestamp = "{}", .instant = "{}", .utc_offset = ""},
    .boundary = {.parameter_marks = "? : @ $ #"},
    .reach = {.qualifier = ReachTraits::Qualifier::kAttachedFile,
              .outside_functions = "load_extension readfile writefile",
              .name_after_in = ReachTraits::NameAfterIn::kTable},
    .connection = {.address = ConnectionTraits::Address::kFile,
                   .has_snapshots = true,
                   .can_merge = true},
    // Any value can be in any column, and each has a say in that column's type.
    .filters = {.comparisons = FilterTraits::Comparisons::kNone},
};

constexpr DialectTraits kDuckDbRow = {
    .dialect = Dialect::kDuckDb,
    .type = "duckdb",
    .lexing = {.string_prefixes = "n x b e",
               .dollar_quotes = LexingTraits::DollarQuotes::kTagIsName,
               .has_unicode_spaces = true,
               .line_ends = "\r\n",
               .inner_comments = LexingTraits::InnerComments::kNested},
    .spelling = {.timestamp = "CAST({} AS TIMESTAMP)",
                 .instant = "CAST({} AS TIMESTAMPTZ)",
                 .utc_offset = "+00",
                 .local_instant = "CAST({} AS TIMESTAMPTZ)",
                 .bytes = "unhex('{}')"},
    .boundary = {.query_starts =
                     "select with values table from pivot unpivot pivot_wider pivot_longer",
                 .has_unpivot_into = true},
    .reach = {.sequence_functions = "nextval setval"},
    .connection = {.address = ConnectionTraits::Address::kFile,
                   .has_snapshots = true,
                   .can_merge = true},
};

// The database is not known, so the boundary refuses what would do harm in any of the usual ones.
constexpr DialectTraits kOdbcRow = {
    .dialect = Dialect::kOdbc,
    .type = "odbc",
    .lexing = {.possible_name_quotes = "[`",
               .may_end_lines_at_return = true,
               .inner_comments = LexingTraits::InnerComments::kUnknown},
    .spelling = {.date = "{d {}}", .timestamp = "{ts {}}", .instant = "{ts {}}", .utc_offset = ""},
    .boundary = {.unseparated_statements =
                     "alter commit create delete drop exec execute grant insert merge revoke "
                     "rollback shutdown truncate update",
                 .has_call_escape = true},
    .reach = {.qualifier = ReachTraits::Qualifier::kAnyThirdPart,
              .outside_functions =
                  "dblink dblink_exec load_file opendatasource openquery openrowset",
              .sequence_functions = "nextval setval",
              .has_nextval_column = true},
    .connection = {.address = ConnectionTraits::Address::kConnectionString},
    .filters = {.comparisons = FilterTraits::Comparisons::kOfWholeNumbers,
                .has_exact_fractions = false},
};

constexpr DialectTraits kBigQueryRow = {
    .dialect = Dialect::kBigQuery,
    .type = "bigquery",
    .lexing = {.name_quotes = "`",
               .string_prefixes = "r b rb br",
               .prefixed_quotes = "'\"",
               .has_triple_quotes = true,
               .word_parts = "",
               .has_unicode_spaces = true,
               .line_comments = {"#"},
               .line_ends = "\r\n"},
    .names = {.is_reserved = IsBigQueryReserved, .introduces_table = IntroducesBigQueryTable},
    .spelling = {.name = {"`", "`", Escapes::kByBackslash},
                 .text = {"'", "'", Escapes::kByBackslash},
                 .timestamp = "DATETIME {}",
                 .utc_offset = "+00",
                 .bytes = "FROM_HEX('{}')",
                 .count_text_type = "STRING"},
    .boundary = {.query_starts = "select with", .has_pipe_syntax = true},
    .reach = {.qualifier = ReachTraits::Qualifier::kProject,
              .outside_functions = "external_query external_object_transform"},
    .connection = {.address = ConnectionTraits::Address::kProject, .url_schemes = "https http"},
    .filters = {.has_exact_fractions = false, .text_types = "string"},
};

constexpr std::array kDialectRows = {kPostgresRow, kMySqlRow,      kMariaDbRow, kSqlServerRow,
                                     kOracleRow,   kClickHouseRow, kTrinoRow,   kSqliteRow,
                                     kDuckDbRow,   kOdbcRow,       kBigQueryRow};

constexpr bool AreInOrderOfDialects() {
  for (size_t i = 0; i < kDialectRows.size(); ++i) {
    if (static_cast<size_t>(kDialectRows[i].dialect) != i) return false;
  }
  return true;
}
static_assert(AreInOrderOfDialects());

}  // namespace

const DialectTraits& TraitsOf(Dialect dialect) {
  return kDialectRows.at(static_cast<size_t>(dialect));
}

std::optional<Dialect> FindDialect(std::string_view type) {
  const auto* found = std::ranges::find(kDialectRows, type, &DialectTraits::type);
  if (found == kDialectRows.end()) return std::nullopt;
  return found->dialect;
}

std::vector<std::string> DialectNames() {
  std::vector<std::string> names;
  names.reserve(kDialectRows.size());
  for (const DialectTraits& row : kDialectRows) names.emplace_back(row.type);
  return names;
}

std::vector<std::string> ClusterDialectNames() {
  std::vector<std::string> names;
  for (const DialectTraits& row : kDialectRows) {
    if (row.connection.can_be_cluster) names.emplace_back(row.type);
  }
  return names;
}

}  // namespace weir::sql
