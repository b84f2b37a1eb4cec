#include "sql/boundary/boundary.h"

#include <gmock/gmock.h>

#include <random>

#include "base/text.h"
#include "sql/lexemes.h"

namespace weir::sql {
namespace {

using enum Dialect;
using testing::ElementsAre;
using testing::HasSubstr;
using Queries = std::initializer_list<std::string_view>;

constexpr std::array kDialects{kPostgres, kMySql,  kMariaDb, kSqlServer, kOracle,  kClickHouse,
                               kTrino,    kSqlite, kDuckDb,  kOdbc,      kBigQuery};

std::vector<std::string> Texts(Dialect dialect, std::string_view sql) {
  std::vector<std::string> texts;
  for (const Lexeme& lexeme : Lex(dialect, sql)) {
    texts.push_back((lexeme.kind == Lexeme::Kind::kInvalid ? "invalid " : "") +
                    std::string(lexeme.text));
  }
  return texts;
}

Refusal Judge(Dialect dialect, std::string_view sql) {
  const char* database = dialect == kTrino || dialect == kBigQuery ? "shop/sales" : "shop";
  return JudgeQuery(dialect, sql, database).refusal.value_or(Refusal{"accepted"});
}

std::string Traced(Dialect dialect, std::string_view sql) {
  return DialectNames()[static_cast<size_t>(dialect)] + ": " + std::string(sql);
}

void ExpectAccepted(Dialect dialect, Queries queries) {
  for (const std::string_view sql : queries) {
    EXPECT_EQ(Judge(dialect, sql).message, "accepted") << Traced(dialect, sql);
  }
}

void ExpectRefused(Dialect dialect, const std::string& cause, Queries queries) {
  for (const std::string_view sql : queries) {
    EXPECT_THAT(Judge(dialect, sql).message, HasSubstr(cause)) << Traced(dialect, sql);
  }
}

std::string_view Blamed(Dialect dialect, std::string_view sql) {
  const Refusal refusal = Judge(dialect, sql);
  return sql.substr(refusal.offset, refusal.length);
}

TEST(DialectLexer, ReadsQuotesAsEachDatabaseDoes) {
  EXPECT_THAT(Texts(kPostgres, R"('a\' E'\'' $t$ $$ $t$ a$$ $1 "b""c")"),
              ElementsAre(R"('a\')", R"(E'\'')", "$t$ $$ $t$", "a$$", "$", "1", R"("b""c")"));
  EXPECT_THAT(Texts(kDuckDb, "e'a' -- b\n'\\'' 'c'"), ElementsAre("e'a' -- b\n'\\''", "'c'"));
  EXPECT_THAT(Texts(kMySql, R"('\'' "\"" `\` 2024_a 1e1b)"),
              ElementsAre(R"('\'')", R"("\"")", R"(`\`)", "2024_a", "1e1", "b"));
  EXPECT_THAT(Texts(kSqlServer, "[a]]b] N'\\' @@v #t $1.5 {{"),
              ElementsAre("[a]]b]", "N'\\'", "@@v", "#t", "$1.5", "{", "{"));
  EXPECT_THAT(Texts(kOracle, "q'[it's]' Nq'é'é' seq'a' a#"),
              ElementsAre("q'[it's]'", "Nq'é'é'", "seq", "'a'", "a#"));
  EXPECT_THAT(Texts(kClickHouse, R"(`\`` $1$'$1$ a‘'’ “b”)"),
              ElementsAre(R"(`\``)", "$1$'$1$", "a", "‘'’", "“b”"));
  EXPECT_THAT(Texts(kSqlite, "[a']] `b``c`"), ElementsAre("[a']", "]", "`b``c`"));
  EXPECT_THAT(Texts(kOdbc, "[a b] [']']"), ElementsAre("[a b]", "[", "']'", "]"));
  EXPECT_THAT(Texts(kBigQuery, R"(`\`` """a"b""" r"\"" '' 'a' # b)"),
              ElementsAre(R"(`\``)", R"("""a"b""")", R"(r"\"")", "''", "'a'"));
  EXPECT_THAT(Texts(kTrino, "a 'b"), ElementsAre("a", "invalid 'b"));
}

TEST(DialectLexer, ReadsCommentsAsEachDatabaseDoes) {
  for (const Dialect dialect : {kPostgres, kDuckDb, kSqlServer, kClickHouse}) {
    EXPECT_THAT(Texts(dialect, "/* /* */ a */ b"), ElementsAre("b"));
  }
  for (const Dialect dialect : {kMySql, kMariaDb, kOracle, kTrino, kSqlite}) {
    EXPECT_THAT(Texts(dialect, "/* /* */ a */"), ElementsAre("a", "*", "/"));
  }
  EXPECT_THAT(Texts(kMySql, "1--1 -- a\rb\n#c\n/*+ d */ /*!e*/ /*M!f*/"),
              ElementsAre("1", "-", "-", "1", "invalid /*!e*/", "invalid /*M!f*/"));
  EXPECT_THAT(Texts(kClickHouse, "# a\n#!b\n// c\n#d"), ElementsAre("#", "d"));
  EXPECT_THAT(Texts(kPostgres, "--a\rb /*/"), ElementsAre("b", "invalid /*/"));
  EXPECT_THAT(Texts(kOdbc, "/* /* */"), ElementsAre("invalid /* /* */"));
}

TEST(DialectLexer, ReadsWhatTheLiteralWriterWritesAsOneLexeme) {
  for (const Dialect dialect : kDialects) {
    for (const char* text : {"", "'", "\\", "\\'", "\"`]", "a\\\n", "$$ -- /*", "’"}) {
      for (const std::string& quoted : {QuoteText(dialect, text), QuoteName(dialect, text)}) {
        EXPECT_THAT(Texts(dialect, quoted + ";"), ElementsAre(quoted, ";"));
      }
    }
  }
}

TEST(Boundary, AcceptsOneQueryInEveryDialect) {
  for (const Dialect dialect : kDialects) {
    ExpectAccepted(
        dialect,
        {
            "SELECT 'a; DELETE', \"into\", updated /* ; DROP */ FROM t -- ; INTO",
            "WITH a (x) AS (SELECT 1), b AS (SELECT 2) SELECT * FROM a, b",
            "(SELECT 1) UNION ALL (SELECT 2) EXCEPT SELECT 3",
            "SELECT REPLACE(t.a, 'a', 'b'), u.b FROM t JOIN u ON t.a = u.a GROUP BY t.a, u.b",
            "SELECT t.a IS DISTINCT FROM t.b, t.c FROM t WHERE t.a IN (t.b, t.c) ORDER BY t.a, t.b",
        });
    const std::string sql = "; /* a */ SELECT 1 /* b */ + 2 ;; -- c";
    const Verdict verdict = JudgeQuery(dialect, sql, "");
    EXPECT_EQ(sql.substr(verdict.begin, verdict.end - verdict.begin), "SELECT 1 /* b */ + 2");
  }
}

TEST(Boundary, RefusesAnythingElseInEveryDialect) {
  using std::string_view_literals::operator""sv;
  for (const Dialect dialect : kDialects) {
    ExpectRefused(dialect, "there is no query", {"", " ; -- SELECT 1"});
    ExpectRefused(dialect, "a second statement", {"SELECT 1; SELECT 2", "SELECT 1;;DROP TABLE t"});
    ExpectRefused(dialect, "does not start a query",
                  {
                      "DELETE FROM t",
                      "CREATE TABLE u AS SELECT 1",
                      "EXPLAIN SELECT 1",
                      "CALL p()",
                      "WITH a AS (SELECT 1) DELETE FROM t",
                      "WITH a AS (SELECT 1) INSERT INTO t SELECT 1",
                  });
    ExpectRefused(dialect, "SELECT INTO writes", {"SELECT a INTO u FROM t"});
    ExpectRefused(dialect, "changes data",
                  {
                      "WITH a AS (SELECT 1), b AS (DELETE FROM t RETURNING a) SELECT 1",
                      "SELECT * FROM (WITH a AS (UPDATE t SET a = 1) SELECT 1) b",
                  });
    ExpectRefused(dialect, "locking clause", {"SELECT * FROM (SELECT a FROM t FOR UPDATE) u"});
    ExpectRefused(dialect, "closes no (", {"SELECT 1) a, (SELECT 2"});
    ExpectRefused(dialect, "never closed", {"SELECT (1", "SELECT 'a", "SELECT 1 /* a"});
    ExpectRefused(dialect, "NUL", {"SELECT 1 -- \0\n"sv});
    ExpectRefused(dialect, "levels deep", {"SELECT " + std::string(100'000, '(')});
  }
}

TEST(Boundary, Postgres) {
  ExpectAccepted(
      kPostgres,
      {
          "VALUES (1), (2)",
          "TABLE shop.public.t",
          "SELECT $a$;$a$, a[1], 1 AS into, true FROM s.t",
          "WITH RECURSIVE a AS MATERIALIZED (SELECT 1) SELECT substring(x FROM 1 FOR 2) FROM a",
          "SELECT dblink, 'dblink(', E'\\x01\\\\' FROM dblink_log",
      });
  ExpectRefused(kPostgres, "syntax error", {"SELECT 1 SELECT 2", "SELECT a FROM t WHERE"});
  ExpectRefused(kPostgres, "SELECT INTO", {"SELECT 1 INTO u UNION SELECT 2"});
  ExpectRefused(kPostgres, "locking", {"SELECT 1 UNION (SELECT a FROM t FOR KEY SHARE)"});
  ExpectRefused(kPostgres, "another database", {"TABLE other.s.t", "SELECT other.s.f(1)"});
  ExpectRefused(kPostgres, "outside",
                {
                    "SELECT * FROM public.DBLINK('a', 'b') AS t (a int)",
                    "SELECT U&\"d\\0062link_exec\"('a')",
                    "SELECT pg_read_file('a')",
                });
  ExpectRefused(kPostgres, "sequence", {"SELECT nextval('s')"});
  ExpectRefused(kPostgres, "no columns", {"SELECT FROM t"});
  ExpectRefused(kPostgres, "UTF-8", {"SELECT '\xff'"});
}

TEST(Boundary, PostgresPositionsAreInBytes) {
  EXPECT_EQ(Blamed(kPostgres, "-- é\nSELECT 'ééééééééé' FROM FROM t"), "FROM");
  EXPECT_EQ(Judge(kPostgres, "SELECT 'éééééé', 1 2 3").offset, 25);
  EXPECT_EQ(Blamed(kPostgres, "/* é */ SELECT 'é' FROM other.s.t x"), "other.s.t");
  EXPECT_EQ(Blamed(kPostgres, "SELECT 1 INTO TEMP u"), "INTO");
}

TEST(Boundary, PostgresSurvivesATreeAsDeepAsTheQueryIsLong) {
  std::string sql = "SELECT 1";
  for (int i = 0; i < 100'000; ++i) sql += "+1";
  EXPECT_EQ(Judge(kPostgres, sql).message, "accepted");
}

TEST(Boundary, MySqlAndMariaDb) {
  for (const Dialect dialect : {kMySql, kMariaDb}) {
    ExpectAccepted(
        dialect,
        {
            "SELECT EXTRACT(DAY FROM t.c), TRIM(a FROM t.c), INSERT(a, 1, 1, '') FROM shop.t",
            "SELECT STRAIGHT_JOIN t.into, @into FROM `shop`.`t` # ;",
            "SELECT SUBSTRING(a FROM t.b FOR share) FROM t",
            "SELECT 1 FROM t, JSON_TABLE(t.doc, '$' COLUMNS (a INT PATH '$')) j GROUP BY t.a, t.b",
            "SELECT NTH_VALUE(a, 1) FROM FIRST OVER (), t.b FROM t",
            "SELECT 1 FROM t FOR SYSTEM_TIME FROM t.a TO t.b",
            "TABLE t",
            "VALUES ROW(1)",
            R"(SELECT 'it\'s; ', "say \"hi\"", "a\\")",
        });
    ExpectRefused(dialect, "another database",
                  {
                      "SELECT * FROM other.t",
                      "SELECT * FROM t, `other` . u",
                      "SELECT * FROM \"other\".t",
                      "SELECT * FROM (t, (other.u))",
                      "SELECT * FROM t JOIN u ON t.a = u.a, other.v",
                      "SELECT * FROM t STRAIGHT_JOIN other.2024_u",
                      "SELECT (SELECT 1 FROM 1db.t)",
                      "SELECT * FROM t USE INDEX FOR ORDER BY (i), other.u",
                      "TABLE other.t",
                      "SELECT * FROM { OJ other.t LEFT JOIN u ON 1 }",
                      "SELECT other.f(1)",
                      "SELECT * FROM (SELECT 1) a, other.t",
                      "SELECT 1e1FROM other.t",
                  });
    ExpectRefused(dialect, "SELECT INTO",
                  {"SELECT 1 INTO OUTFILE 'a'", "SELECT 1--1 INTO @a", "SELECT 1.INTO @a"});
    ExpectRefused(dialect, "would run this comment", {"SELECT 1 /*!50000 INTO @a */"});
    ExpectRefused(dialect, "ANSI_QUOTES", {R"(SELECT 1 AS "\" FROM other.t -- ")"});
    ExpectRefused(dialect, "not expected", {"SELECT \\NINTO @a", "SELECT * FROM other 1.e.t"});
    ExpectRefused(dialect, "outside", {"SELECT LOAD_FILE('a')", "SELECT `load_file` ('a')"});
    ExpectRefused(dialect, "locking", {"SELECT 1 FROM t LOCK IN SHARE MODE", "TABLE t FOR SHARE"});
    ExpectRefused(dialect, "sequence", {"SELECT NEXT VALUE FOR s", "SELECT NEXTVAL(s)"});
    ExpectRefused(dialect, "second statement", {"SELECT 1 SELECT 2"});
    EXPECT_FALSE(JudgeQuery(dialect, "SELECT * FROM other.t", "").refusal);
  }
}

TEST(Boundary, ClickHouse) {
  ExpectAccepted(
      kClickHouse,
      {
          "WITH 1 AS a, (SELECT 2) AS b, c AS (SELECT 3) SELECT a FROM numbers(9), shop.t FINAL",
          "SELECT t.pair.1 FROM t LEFT ARRAY JOIN t.arr, t.more JOIN u USING a WHERE a IN t.arr",
          "SELECT format('{}', a), url, file, delete, format f FROM t ORDER BY format DESC",
          "SELECT * EXCEPT (a) FROM t ORDER BY a WITH FILL FROM t.b LIMIT 1 BY t.a, t.b",
          "SELECT a FROM values('a UInt8', 1) GROUP BY ALL WITH TOTALS SETTINGS a = 1, b = 2",
          "FROM t SELECT t.a, t.b",
          "SELECT {'a': [1]}, a ? b : c, $x$;$x$ // ;",
      });
  ExpectRefused(kClickHouse, "another database",
                {
                    "SELECT * FROM other.t",
                    "SELECT * EXCEPT (a) FROM other.t",
                    "FROM other.t SELECT a",
                    "WITH 1 AS a FROM other.t SELECT a",
                    "SELECT * FROM t ARRAY JOIN a JOIN other.u USING a",
                    "SELECT * FROM t AS array JOIN other.u USING a",
                    "SELECT 1 IN other.t",
                    "SELECT 1 IN (other.t)",
                    "SELECT * FROM view(SELECT * FROM “other”.t)",
                });
  ExpectRefused(kClickHouse, "outside",
                {
                    "SELECT * FROM url('a')",
                    "SELECT * FROM t, `remote`('a', b)",
                    "SELECT file('a')",
                    "SELECT * FROM t JOIN icebergS3('a') USING a",
                    "SELECT * FROM (loop(other.t))",
                });
  ExpectRefused(kClickHouse, "FORMAT",
                {"SELECT 1 FORMAT CSV", "SELECT * FORMAT Null SETTINGS a = 1"});
  ExpectRefused(kClickHouse, "SELECT INTO", {"SELECT ‘'’ INTO OUTFILE 'a' -- '"});
  ExpectRefused(kClickHouse, "second statement", {"SELECT 1 PARALLEL WITH DROP TABLE t"});
}

TEST(Boundary, Trino) {
  ExpectAccepted(
      kTrino,
      {
          "SELECT t.a.b.c, EXTRACT(DAY FROM s.t.c) FROM s.t, SHOP.s.u, UNNEST(t.a.b) x (y)",
          "SELECT * FROM TABLE(sequence(start => 1, stop => 9)), LATERAL (VALUES t.a.b, t.a.c)",
          "SELECT * FROM TABLE(exclude_columns(input => TABLE(s.t), columns => DESCRIPTOR(a)))",
          "WITH function AS (VALUES 1) TABLE function",
      });
  ExpectRefused(kTrino, "another database",
                {
                    "SELECT * FROM other.s.t",
                    "TABLE \"other\".s.t",
                    "SELECT * FROM t limit, other.s.t",
                    "SELECT * FROM TABLE(exclude_columns(TABLE(other.s.t), DESCRIPTOR(a)))",
                });
  ExpectRefused(kTrino, "outside",
                {
                    "SELECT * FROM TABLE(shop.system.query(query => 'DELETE FROM t'))",
                    "SELECT * FROM TABLE(system.\"raw_query\"('a'))",
                });
  ExpectRefused(kTrino, "WITH FUNCTION", {"WITH FUNCTION f() RETURNS int RETURN 1 SELECT f()"});
}

TEST(Boundary, BigQuery) {
  ExpectAccepted(
      kBigQuery,
      {
          "SELECT t.a.b.c, EXTRACT(DAY FROM t.a.b) FROM s.t, shop.s.u, `shop.s.v`",
          "SELECT * EXCEPT (a), SAFE.NET.HOST(b), s.f(c) FROM t, UNNEST(t.a.b.c) x",
          "SELECT model m, \"\"\"a\"; DROP\"\"\" FROM s.INFORMATION_SCHEMA.TABLES # ; INTO",
          "SELECT ARRAY(SELECT AS STRUCT 1 a), [1, 2][OFFSET(0)] FROM `s.t_*`",
          "SELECT * FROM t FOR SYSTEM_TIME AS OF CURRENT_TIMESTAMP()",
      });
  ExpectRefused(kBigQuery, "another database",
                {
                    "SELECT * FROM other.s.t",
                    "SELECT * FROM `other.s.t`",
                    "SELECT * FROM `other.s`.t",
                    "SELECT * FROM t, shop-12.s.t",
                    "SELECT * FROM `example.com:shop`.s.t",
                    R"(SELECT * FROM `other\x2es.t`)",
                    "SELECT * FROM other.s.INFORMATION_SCHEMA.TABLES",
                    "SELECT SAFE.other.s.f(1)",
                    "SELECT * FROM ML.PREDICT(MODEL s.m, TABLE other.s.t)",
                    "SELECT * FROM ML.PREDICT(MODEL `other.s.m`, TABLE s.t)",
                });
  ExpectRefused(kBigQuery, "outside", {"SELECT * FROM EXTERNAL_QUERY('c', 'DELETE FROM t')"});
  ExpectRefused(kBigQuery, "pipe syntax",
                {"SELECT * FROM t |> JOIN other.s.t", "SELECT (FROM other.s.t)"});
  ExpectRefused(kBigQuery, "does not start a query",
                {"FROM t", "EXPORT DATA OPTIONS (uri = 'a') AS SELECT 1", "EXECUTE IMMEDIATE 'a'"});
}

TEST(Boundary, Oracle) {
  ExpectAccepted(
      kOracle,
      {
          "SELECT q'[it's; @]', hr.pkg.f(a), s.CURRVAL, nextval FROM hr.t WHERE a = b (+)\n/\n",
          "SELECT a FROM t MINUS SELECT a FROM u PIVOT (SUM(a) FOR share IN (1))",
          "WITH r (a) AS (SELECT 1 FROM dual) SEARCH DEPTH FIRST BY a, b SET o SELECT a FROM r",
      });
  ExpectRefused(kOracle, "database link", {"SELECT * FROM t@other", "SELECT f@\"o\"(1) FROM dual"});
  ExpectRefused(kOracle, "sequence",
                {"SELECT s.NEXTVAL FROM dual", "SELECT hr.s.\"NEXTVAL\" FROM t"});
  ExpectRefused(kOracle, "WITH FUNCTION",
                {
                    "WITH FUNCTION f RETURN NUMBER IS BEGIN RETURN 1; END; SELECT f FROM dual",
                    "SELECT * FROM (WITH PROCEDURE p IS x SELECT 1 FROM dual)",
                });
}

TEST(Boundary, Sqlite) {
  ExpectAccepted(
      kSqlite,
      {
          "SELECT [into], `;`, a ->> '$.b' FROM main.t, TEMP.u, json_each(t.doc) WHERE a IN (t.b)",
          "WITH a AS NOT MATERIALIZED (VALUES (1)) SELECT * FROM a",
      });
  ExpectRefused(kSqlite, "another database",
                {
                    "SELECT * FROM other.t",
                    "SELECT * FROM t, 'other'.u",
                    "SELECT * FROM t for JOIN other.u",
                    "SELECT 1 WHERE 1 IN [other].t",
                });
  ExpectRefused(kSqlite, "outside", {"SELECT load_extension('a')"});
  ExpectRefused(kSqlite, "parameter", {"SELECT * FROM t WHERE a = :a", "SELECT ?"});
  ExpectRefused(kSqlite, "does not start a query",
                {
                    "PRAGMA user_version = 1",
                    "ATTACH 'a' AS b",
                    "WITH a AS (SELECT 1) REPLACE INTO t VALUES (1)",
                });
}

TEST(Boundary, DuckDb) {
  ExpectAccepted(kDuckDb, {
                              "FROM t",
                              "WITH a AS (FROM t) FROM a SELECT {'a': [1]}",
                              "PIVOT t ON a USING sum(b)",
                              "UNPIVOT t ON a, b INTO NAME k VALUE v",
                              "SELECT 1 AS into UNION ALL BY NAME SELECT $$;$$",
                          });
  ExpectRefused(kDuckDb, "does not start a query", {"COPY t TO 'a'", "ATTACH 'a'", "INSTALL a"});
}

TEST(Boundary, Odbc) {
  ExpectAccepted(
      kOdbc,
      {
          "SELECT {fn INSERT(a, 1, 1, '')}, [into], s.t.a FROM {oj s.t LEFT OUTER JOIN u ON 1 = 1}",
          "SELECT ARRAY['a'], `delete`, {d '2024-01-31'} FROM t INNER MERGE JOIN u ON 1 = 1",
      });
  ExpectRefused(kOdbc, "another database",
                {
                    "SELECT * FROM a.b.c",
                    "SELECT * FROM [a]..[c]",
                    "SELECT * FROM t CROSS APPLY a.b.f(1)",
                });
  ExpectRefused(kOdbc, "does not start a query", {"{call p}", "{? = call f}"});
  ExpectRefused(kOdbc, "runs a procedure", {"SELECT 1 {call p}"});
  ExpectRefused(kOdbc, "second statement", {"SELECT 1 DROP TABLE t"});
  ExpectRefused(kOdbc, "changes data", {"SELECT * FROM OLD TABLE (DELETE FROM t)"});
}

TEST(Boundary, AnyTextGetsAVerdictThatPointsIntoIt) {
  const std::vector<std::string> pieces = Split(
      "SELECT SELECT FROM WITH AS JOIN ON IN CASE FOR TABLE UNION VALUES OVER CAST INTO a b.c "
      "d.e.f 1 ( ( ) ) () [ ] { } , . * = ; ' 'a' \" ` \\ $ $$ q' e' -- /* */ # @a :: \n \xe2 £ ‘",
      ' ');
  std::mt19937 random(1);
  for (int round = 0; round < 3000; ++round) {
    std::string sql = round % 4 == 0 ? "WITH " : "SELECT ";
    for (size_t count = random() % 9; count > 0; --count) {
      sql += pieces[random() % pieces.size()] + (random() % 4 == 0 ? "" : " ");
    }
    for (const Dialect dialect : kDialects) {
      const Verdict verdict = JudgeQuery(dialect, sql, "shop");
      const size_t end =
          verdict.refusal ? verdict.refusal->offset + verdict.refusal->length : verdict.end;
      ASSERT_LE(end, sql.size()) << Traced(dialect, sql);
      ASSERT_GT(end, 0) << Traced(dialect, sql);
    }
  }
}

}  // namespace
}  // namespace weir::sql
