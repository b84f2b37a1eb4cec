#include <fmt/core.h>

#include <utility>

#include "base/text.h"
#include "sql/boundary/reach.h"
#include "sql/boundary/statement.h"
#include "sql/dialect_traits.h"

// The boundary of the dialects that are only lexed. It follows brackets and clauses just far enough
// to know where a statement or a table can stand.

namespace weir::sql {
namespace {

using Kind = Lexeme::Kind;

constexpr std::string_view kWriteVerbs = "insert update delete merge";

enum class Clause : uint8_t {
  kOther,
  kColumns,
  kFrom,
  kArrayJoin,  // ClickHouse's, whose commas part columns.
};

// What is known inside one pair of brackets.
struct Bracket {
  size_t first = 0;
  Clause clause = Clause::kOther;
  bool expects_table = false;
  bool has_select = false;  // Since the last set operator.
  bool has_with = false;
  bool has_unpivot = false;
};

class LexicalJudge {
 public:
  LexicalJudge(Dialect dialect, const LexedStatement& statement, std::string_view database)
      : rules_(TraitsOf(dialect).boundary),
        names_(TraitsOf(dialect).names),
        statement_(statement),
        reach_(dialect, statement, database) {}

  void Judge() {
    ExpectQuery(0, Breach::kNotAQuery);
    brackets_.emplace_back();
    for (size_t i = 0; i < statement_.size();) {
      if (reach_.IsName(i)) {
        i = ReadName(i);
      } else {
        ReadSymbol(i++);
      }
    }
  }

 private:
  bool Is(size_t index, std::string_view words) const { return statement_.Is(index, words); }
  bool Touches(size_t index) const {
    return index > 0 && index < statement_.size() &&
           statement_[index - 1].end() == statement_[index].offset;
  }

  bool StartsQuery(size_t index) const { return Is(index, rules_.query_starts); }

  bool FollowsSetOperator(size_t index) const {
    return Is(index - (Is(index - 1, "all distinct") ? 2 : 1), "union intersect except");
  }

  void ExpectQuery(size_t index, Breach otherwise) const {
    while (Is(index, "(")) ++index;
    if (index == statement_.size()) statement_.Refuse(index, "WITH has no query after it", "");
    if (StartsQuery(index)) return;
    statement_.Refuse(Is(index, kWriteVerbs) ? otherwise : Breach::kNotAQuery, index);
  }

  // Each `name AS (…)` holds a query, and a query follows the last.
  void JudgeWith(size_t with) const {
    if (Is(with + 1, "function procedure") && !Is(with + 2, "as ( .") &&
        !rules_.has_with_expressions) {
      statement_.Refuse(with + 1, "WITH FUNCTION declares code, which may do more than read",
                        "write the expression in the query");
    }
    size_t i = with + 1;
    while (i < statement_.size() && !Is(i, ") ] }")) {
      if (Is(i, "select") && !Is(i - 1, "as .")) return;
      if (rules_.has_with_expressions && Is(i, "from") && !Is(i - 1, "distinct")) return;
      if (Is(i, kWriteVerbs) && Is(i + 1, "into from") && !Is(i - 1, "as")) break;
      const bool is_body = Is(i, "(") && Is(i - 1, "as materialized");
      if (is_body) ExpectQuery(i, Breach::kWritingCte);
      i = Is(i, "( [ {") ? statement_.Closer(i) + 1 : i + 1;
      if (is_body && !Is(i, ", search cycle")) break;
    }
    ExpectQuery(i, Breach::kNotAQuery);
  }

  void ReadSymbol(size_t i) {
    Bracket& bracket = brackets_.back();
    const bool is_table = std::exchange(bracket.expects_table, false);
    if (Is(i, "( [ {")) {
      if (Is(i, "{") && (Is(i + 1, "call") || statement_.Reads(i + 1, "? = call")) &&
          rules_.has_call_escape) {
        statement_.Refuse(i, "{call} runs a procedure", "write one SELECT");
      }
      brackets_.push_back({i + 1, is_table ? Clause::kFrom : Clause::kOther, is_table});
    } else if (Is(i, ") ] }")) {
      brackets_.pop_back();
    } else if (Is(i, ",")) {
      bracket.expects_table = bracket.clause == Clause::kFrom;
    } else {
      JudgeSymbol(i);
    }
  }

  void JudgeSymbol(size_t i) const {
    const std::string_view text = statement_[i].text;
    if (rules_.has_database_links && text == "@") {
      statement_.Refuse(i, "a database link reaches another database",
                        "give that database a connection and a query of its own");
    }
    if (Is(i, rules_.parameter_marks)) {
      statement_.Refuse(i, "a parameter has no value here, and would be NULL", "write the value");
    }
    if (rules_.has_pipe_syntax && statement_.Reads(i, "| >")) RefusePipeSyntax(i);
    // MySQL reads \N as a whole word, and drops a number such as 1.e that lacks its exponent.
    const bool is_dropped = rules_.drops_empty_exponents && Contains(text, '.') && text != "." &&
                            Touches(i + 1) && Lower(statement_[i + 1].text.substr(0, 1)) == "e";
    const bool is_foreign = statement_.Is(i, Kind::kSymbol) && text.size() > 1 && text != "\u2212";
    if (text == "\\" || is_dropped || is_foreign) {
      statement_.Refuse(i, fmt::format("{} is not expected here", text), "");
    }
  }

  [[noreturn]] void RefusePipeSyntax(size_t i) const {
    statement_.Refuse(i, "pipe syntax is not accepted", "write it as SELECT … FROM …");
  }

  // In GoogleSQL, a query may start with FROM.
  bool StartsPipe(size_t i) const {
    const Bracket& bracket = brackets_.back();
    return rules_.has_pipe_syntax && Is(i, "from") && !bracket.has_select &&
           bracket.clause != Clause::kColumns && !Is(bracket.first - 2, "extract") &&
           !(Is(i - 1, "distinct") && Is(i - 2, "is not"));
  }

  bool IntroducesTable(size_t i) const {
    if (names_.introduces_table != nullptr) return names_.introduces_table(statement_, i);
    return Is(i, "table");
  }

  // Returns the lexeme after the name.
  size_t ReadName(size_t i) {
    Bracket& bracket = brackets_.back();
    const bool is_table = std::exchange(bracket.expects_table, false);
    const bool is_first = i == bracket.first;
    if (is_table && is_first && Is(i - 1, "{")) {  // The OJ of {OJ a LEFT JOIN b ON …}.
      bracket.expects_table = true;
      return i + 1;
    }
    if (is_table && is_first && Is(i, kWriteVerbs) && reach_.IsName(i + 1)) {
      statement_.Refuse(Breach::kWritingCte, i);
    }
    if (MayBeKeyword(i) && StartsPipe(i)) RefusePipeSyntax(i);
    const DottedName name = reach_.NameAt(i);
    const bool is_keyword =
        is_table ? (is_first && StartsQuery(i)) || IntroducesTable(i) : MayBeKeyword(i);
    if (is_keyword && (name.parts.size() == 1 || Is(i, "select from"))) {
      JudgeKeyword(i);
      FollowClause(i);
      if (Is(i, "select from")) return i + 1;
    }
    if (is_table && !is_keyword) {
      reach_.JudgeTable(name);
    } else {
      reach_.JudgeValue(name);
    }
    return name.end;
  }

  bool MayBeKeyword(size_t i) const {
    return statement_.Is(i, Kind::kWord) && !Is(i - 1, "as .") && !(Is(i - 1, "@") && Touches(i));
  }

  void JudgeKeyword(size_t i) const {
    const Bracket& bracket = brackets_.back();
    if (Is(i, "into") && !(bracket.has_unpivot && Is(i + 1, "name"))) {
      statement_.Refuse(Breach::kInto, i);
    }
    if (Is(i, "with") && (i == bracket.first || FollowsSetOperator(i))) {
      JudgeWith(i);
    }
    if (StartsLock(i)) statement_.Refuse(Breach::kLock, i);
    if (statement_.Reads(i, "next value for")) {
      statement_.Refuse(Breach::kSequence, DottedName{{}, i, i + 3});
    }
    const bool starts_statement = Is(i, rules_.unseparated_statements) &&
                                  !(Is(i, "insert truncate") && Is(i + 1, "(")) &&
                                  !statement_.Reads(i, "merge join");
    if ((Is(i, "select") && bracket.has_select) || starts_statement) {
      statement_.Refuse(Breach::kSecondStatement, i);
    }
    if (brackets_.size() == 1) JudgeOutermostKeyword(i);
  }

  bool StartsLock(size_t i) const {
    if (statement_.Reads(i, "lock in share mode")) return true;
    if (!Is(i, "for") || Is(brackets_.back().first - 2, "substring substr overlay")) return false;
    // PIVOT has FOR column IN (…).
    return (Is(i + 1, "update share") && !Is(i + 2, "in")) ||
           statement_.Reads(i + 1, "no key update") || statement_.Reads(i + 1, "key share");
  }

  void JudgeOutermostKeyword(size_t i) const {
    if (rules_.has_parallel_with && statement_.Reads(i, "parallel with")) {
      statement_.Refuse(Breach::kSecondStatement, i);
    }
    if (!rules_.has_format_clause) return;
    const bool is_last = i + 2 == statement_.size() || Is(i + 2, "settings");
    const bool is_column = Is(i - 1, ", select distinct") || Is(i + 1, "asc desc end final");
    if (Is(i, "format") && reach_.IsName(i + 1) && is_last && !is_column) {
      statement_.Refuse(i, "FORMAT changes how the result is sent", "remove it; Weir chooses one");
    }
  }

  // Not that of EXTRACT(a FROM b), IS DISTINCT FROM, WITH FILL FROM or NTH_VALUE(…) FROM FIRST.
  bool StartsFromClause(size_t i) const {
    const Bracket& bracket = brackets_.back();
    if (!Is(i, "from") || statement_.Reads(i - 2, "with fill") ||
        (Is(i - 1, "distinct") && Is(i - 2, "is not")))
      return false;
    if (Is(i + 1, "first last") && Is(i + 2, "over respect ignore") && Is(i - 1, ")")) return false;
    if (bracket.clause == Clause::kColumns) return true;
    return StartsQuery(i) && bracket.clause == Clause::kOther && !bracket.has_select &&
           (i == bracket.first || bracket.has_with || FollowsSetOperator(i));
  }

  // Only those that a comma can follow matter. MySQL has USE INDEX FOR ORDER BY (…) inside FROM.
  bool EndsFromClause(size_t i) const {
    if (Is(i, "group order")) return Is(i + 1, "by") && !Is(i - 1, "for");
    if (Is(i, "limit")) return statement_.Is(i + 1, Kind::kNumber);
    return Is(i, "where having union intersect except");
  }

  void FollowClause(size_t i) {
    Bracket& bracket = brackets_.back();
    const bool is_in_from = bracket.clause == Clause::kFrom || bracket.clause == Clause::kArrayJoin;
    if (Is(i, "union intersect except minus")) bracket.has_select = false;
    if (Is(i, "unpivot pivot_longer") && rules_.has_unpivot_into) bracket.has_unpivot = true;
    if (Is(i, "select")) {
      bracket.has_select = true;
      bracket.clause = Clause::kColumns;
    } else if (StartsFromClause(i)) {
      bracket.clause = Clause::kFrom;
      bracket.expects_table = true;
    } else if (IntroducesTable(i) && rules_.has_table_queries) {
      bracket.expects_table = true;
    } else if (i == bracket.first && Is(i, "with values")) {
      bracket.clause = Clause::kOther;
      bracket.has_with = Is(i, "with");
    } else if (bracket.clause != Clause::kColumns && (is_in_from || bracket.has_select) &&
               StartsJoin(i)) {
      const bool is_array =
          rules_.has_array_join && Is(i - 1, "array") && !Is(i - 2, "as . from join ,");
      bracket.clause = is_array ? Clause::kArrayJoin : Clause::kFrom;
      bracket.expects_table = !is_array;
    } else if (is_in_from && EndsFromClause(i)) {
      bracket.clause = Clause::kOther;
    }
  }

  bool StartsJoin(size_t i) const {
    if (Is(i, "apply")) return Is(i - 1, "cross outer");
    if (rules_.has_join_hints) return Is(i, "join straight_join") && !Is(i - 1, "for");
    return Is(i, "join");
  }

  const BoundaryTraits& rules_;
  const NameTraits& names_;
  const LexedStatement& statement_;
  Reach reach_;
  std::vector<Bracket> brackets_;  // Those still open, after one for the statement itself.
};

}  // namespace

void JudgeByLexemes(Dialect dialect, const LexedStatement& statement, std::string_view database) {
  LexicalJudge(dialect, statement, database).Judge();
}

}  // namespace weir::sql
