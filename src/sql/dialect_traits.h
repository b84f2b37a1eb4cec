#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

#include "sql/dialect.h"

// All that differs between the databases outside their drivers. Each has one row of these traits in
// dialect_traits.cc, and the defaults are standard SQL. A list of words has spaces between them.

namespace weir::sql {

class LexedStatement;

// How a database splits its SQL into lexemes.
struct LexingTraits {
  enum class DollarQuotes : uint8_t { kNone, kTagIsName, kTagMayStartWithDigit };
  enum class InnerComments : uint8_t { kIgnored, kNested, kUnknown };

  std::string_view name_quotes = "\"";
  // These may open a name or something else, as [ may open a subscript.
  std::string_view possible_name_quotes;
  std::string_view backslash_quotes;  // The quotes inside which a backslash escapes.
  std::string_view string_prefixes = "n x";
  std::string_view prefixed_quotes = "'";  // The quotes that such a prefix may stand before.
  DollarQuotes dollar_quotes = DollarQuotes::kNone;
  bool doubles_closing_bracket = true;  // As in [a]]b].
  bool has_triple_quotes = false;       // No quote is then doubled, and a backslash always escapes.
  bool has_curly_quotes = false;
  bool has_ansi_quotes_mode = false;  // A setting of the server makes "a" a name.

  std::string_view word_starts;  // Beside letters.
  std::string_view word_parts = "$";
  // If a name may start with a digit, as 2024_sales does: its parts beside letters and digits.
  std::optional<std::string_view> digit_word_parts;
  bool has_unicode_letters = true;
  bool has_unicode_spaces = false;

  bool has_money = false;            // As in $1.50.
  bool has_empty_exponents = false;  // 1e is a number, and so 1eDELETE is a number and a keyword.
  bool has_numbers_after_names = false;  // a.1 is a name and the number .1.

  std::array<std::string_view, 3> line_comments = {};  // What starts one, beside --.
  bool needs_space_after_dashes = false;
  std::string_view line_ends = "\n";
  bool may_end_lines_at_return = false;  // It is not known whether a lone \r ends a comment.
  InnerComments inner_comments = InnerComments::kIgnored;
  bool runs_comments = false;  // Those that start with /*! or /*M!.
};

// How a database reads the name of a table.
struct NameTraits {
  enum class Folding : uint8_t { kNone, kBareToLower, kBareToUpper, kAllToLower };

  Folding folding = Folding::kNone;
  bool are_always_quoted = false;    // Where Weir suggests one to a user.
  bool ctes_see_themselves = false;  // Even without RECURSIVE.
  // If it is set, every other word is a name, and so is any word after a dot.
  bool (*is_reserved)(std::string_view word) = nullptr;
  // Whether a lexeme announces a table, for a database in which the word TABLE does not tell.
  bool (*introduces_table)(const LexedStatement& statement, size_t index) = nullptr;
};

struct Quoting {
  enum class Escapes : uint8_t {
    kQuotes,  // The closing quote is doubled, as it is in the next three.
    kQuotesAndBackslashes,
    kQuotesAndBackslashesAfterE,  // A text with a backslash is written as E'…'.
    kQuotesAndContinuedLines,     // A backslash would vanish with the line break after it.
    kByBackslash,                 // Of the quote, the backslash and control characters.
  };

  std::string_view open;
  std::string_view close;
  Escapes escapes = Escapes::kQuotes;
};

// How Weir writes names and constants for a database. In a pattern, {} stands for the value.
struct SpellingTraits {
  Quoting name = {"\"", "\""};
  Quoting text = {"'", "'"};
  std::string_view true_value = "TRUE";
  std::string_view false_value = "FALSE";
  // These three take a quoted text, and that of an instant ends in `utc_offset`.
  std::string_view date = "DATE {}";
  std::string_view timestamp = "TIMESTAMP {}";
  std::string_view instant = "TIMESTAMP {}";
  std::string_view utc_offset = " +00:00";
  // It takes a local time with its offset, and means that local time beside a column without a
  // zone, and that instant beside one with. Empty where there is no such constant.
  std::string_view local_instant;
  std::string_view bytes = "X'{}'";  // It takes hexadecimal digits.
  std::string_view list = "[{}]";
  std::string_view count_text_type = "VARCHAR(20)";  // What a count is cast to, to come as text.
};

// What the query boundary must know of a database's statements.
struct BoundaryTraits {
  enum class Judge : uint8_t { kLexemes, kPostgresParser, kTsqlParser };

  Judge judge = Judge::kLexemes;
  std::string_view terminator_line;  // With which the database's own client ends a statement.

  // The rest is for Judge::kLexemes.
  std::string_view query_starts = "select with values table";
  std::string_view unseparated_statements;  // These may start with no semicolon before them.
  std::string_view parameter_marks;
  bool has_table_queries = true;       // TABLE t
  bool has_with_expressions = false;   // WITH 1 AS one
  bool has_call_escape = false;        // {call p}
  bool has_database_links = false;     // t@link
  bool has_pipe_syntax = false;        // FROM t |> WHERE …
  bool has_unpivot_into = false;       // UNPIVOT t ON … INTO NAME …
  bool has_array_join = false;         // ARRAY JOIN a, b
  bool has_join_hints = false;         // STRAIGHT_JOIN, and USE INDEX FOR JOIN
  bool has_parallel_with = false;      // It joins two statements.
  bool has_format_clause = false;      // SELECT … FORMAT CSV
  bool drops_empty_exponents = false;  // A number such as 1.e is read as if it were not there.
};

// How a query could lead out of the connection's database. It is for Judge::kLexemes.
struct ReachTraits {
  // How a name says which database it is in.
  enum class Qualifier : uint8_t {
    kNone,
    kDatabase,      // database.table
    kCatalog,       // catalog.schema.table, where the endpoint has CATALOG/SCHEMA.
    kAttachedFile,  // file.table, where main and temp are the connection's own.
    kProject,       // project.dataset.table, where the endpoint has PROJECT/DATASET.
    kAnyThirdPart,  // The connection's own database is not known.
  };
  // Which calls in the place of a table must be among `generators`.
  enum class TableFunctions : uint8_t { kNone, kInsideTable, kAll };
  // Whether `x IN a.b` reads a table.
  enum class NameAfterIn : uint8_t { kColumn, kTable, kTableOrColumn };

  Qualifier qualifier = Qualifier::kNone;
  bool qualifies_functions = true;     // A function's name can say its database too.
  std::string_view outside_functions;  // They are refused wherever they are called.
  TableFunctions restricted_table_functions = TableFunctions::kNone;
  std::string_view generators;  // The table functions that make rows from their arguments alone.
  NameAfterIn name_after_in = NameAfterIn::kColumn;
  std::string_view sequence_functions;
  bool has_nextval_column = false;  // sequence.nextval
};

// How a connection says where its database is, and what a session can do there.
struct ConnectionTraits {
  enum class Address : uint8_t {
    kUrl,
    kFile,
    kConnectionString,  // It may hold a password under any name, and may name any library.
    kProject,           // In a cloud, with a service account's key for a login.
  };

  Address address = Address::kUrl;
  std::string_view url_schemes;  // Messages show the first.
  uint16_t default_port = 0;
  bool may_omit_host = false;
  bool has_tls_port = false;   // TLS is not offered on the plain port, as over HTTP.
  bool has_verify_ca = false;  // That mode of TLS checks the authority, and not the host.
  bool user_is_schema = false;
  bool has_snapshots = false;   // Several queries can see one moment of it.
  bool can_merge = false;       // Its driver has a Merge.
  bool can_be_cluster = false;  // It can run a flow's nodes, and its driver has a ClusterSql.
};

// Which of a node's filters mean the same to the database, and so may be sent to it.
struct FilterTraits {
  enum class Comparisons : uint8_t { kNone, kOfWholeNumbers, kAll };

  Comparisons comparisons = Comparisons::kAll;
  bool has_exact_fractions = true;  // 0.1 is a decimal, and not a floating number.
  // Its types, in lower case, whose values Weir reads unchanged and which = compares with a text.
  std::string_view text_types = "varchar";
};

// The extension through which DuckDB itself reaches a database, and the options of its secrets.
struct ExtensionTraits {
  std::string_view name;  // Empty when Weir makes no secret for this database.
  std::string_view require_tls;
  std::string_view verify_tls;  // The file of authorities follows it.
};

// By OpenLineage's conventions for the names of datasets.
struct OpenLineageTraits {
  std::string_view scheme;  // Empty when it is the dialect's `type`.
  size_t name_parts = 3;
  std::string_view default_schema;
};

struct DialectTraits {
  Dialect dialect;
  std::string_view type;  // As connections.yaml has it.
  LexingTraits lexing;
  NameTraits names;
  SpellingTraits spelling;
  BoundaryTraits boundary;
  ReachTraits reach;
  ConnectionTraits connection;
  ExtensionTraits extension;
  OpenLineageTraits open_lineage;
  FilterTraits filters;

  bool IsFile() const { return connection.address == ConnectionTraits::Address::kFile; }
  bool HasConnectionString() const {
    return connection.address == ConnectionTraits::Address::kConnectionString;
  }
};

const DialectTraits& TraitsOf(Dialect dialect);

}  // namespace weir::sql
