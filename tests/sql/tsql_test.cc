#include <gmock/gmock.h>

#include "sql/boundary/boundary.h"

namespace weir::sql {
namespace {

using testing::HasSubstr;
using Queries = std::initializer_list<std::string_view>;

Verdict Judge(std::string_view sql) {
  return JudgeQuery(Dialect::kSqlServer, sql, "reporting");
}

std::string Ruling(std::string_view sql) {
  return Judge(sql).refusal.value_or(Refusal{"accepted"}).message;
}

void ExpectAccepted(Queries queries) {
  for (const std::string_view sql : queries) EXPECT_EQ(Ruling(sql), "accepted") << sql;
}

void ExpectRefused(const std::string& cause, Queries queries) {
  for (const std::string_view sql : queries) EXPECT_THAT(Ruling(sql), HasSubstr(cause)) << sql;
}

std::string Repeat(std::string_view text, size_t count) {
  std::string repeated;
  for (size_t i = 0; i < count; ++i) repeated += text;
  return repeated;
}

TEST(Tsql, AcceptsTheClausesOfAQuery) {
  ExpectAccepted({
      "SELECT TOP (5) i.id, dbo.incidents.priority FROM dbo.incidents AS i ORDER BY 1;",
      ";WITH a AS (SELECT 1 AS x) SELECT x FROM a UNION ALL (SELECT 2) EXCEPT SELECT 3",
      "WITH a (x, y) AS (SELECT 1, 2), b AS ((SELECT 3)) SELECT * FROM a, b",
      "WITH XMLNAMESPACES ('u' AS n, DEFAULT 'v'), a AS (SELECT 1 x) SELECT x FROM a",
      "((SELECT 1) UNION (SELECT 2)) INTERSECT ((SELECT 3)) ORDER BY 1",
      "SELECT DISTINCT TOP 10 PERCENT WITH TIES * FROM t ORDER BY a DESC, b ASC",
      "SELECT TOP (SELECT COUNT(*) FROM u) t.*, dbo.t.*, * FROM dbo.t",
      "SELECT total = a + b, 'x y' = 1, [z] = 2, 3 'three', 4 AS N'four', 5 \"five\" FROM t",
      "SELECT a FROM t ORDER BY a OFFSET 2 * 5 ROWS FETCH FIRST (5) ROW ONLY",
      "SELECT a FROM t GROUP BY ALL a, b WITH ROLLUP HAVING COUNT(*) > 1",
      "SELECT a FROM t GROUP BY ROLLUP ((a, b), c), CUBE (d), GROUPING SETS ((a), (a, b), ())",
      "SELECT SUM(a) OVER w FROM t WINDOW w AS (PARTITION BY b), v AS (w ORDER BY c)",
      "SELECT a FROM t FOR XML RAW('r'), ROOT('x'), ELEMENTS XSINIL, BINARY BASE64, TYPE",
      "SELECT a FROM t ORDER BY a FOR JSON PATH, INCLUDE_NULL_VALUES, WITHOUT_ARRAY_WRAPPER",
      "SELECT a FROM t OPTION (MAXRECURSION 0, MERGE JOIN, USE HINT ('X'), OPTIMIZE FOR UNKNOWN)",
      "\ufeffSELECT\u00a0größe FROM 表\r\nGO\r\n",
  });
}

TEST(Tsql, AcceptsEveryKindOfTable) {
  ExpectAccepted({
      "SELECT * FROM t AS i WITH (NOLOCK, INDEX(ix), FORCESEEK (ix (a))), u (NOLOCK), v x (NOLOCK)",
      "SELECT * FROM t WITH (INDEX = ix) INNER HASH JOIN u ON 1 = 1 LEFT OUTER MERGE JOIN v ON a=b",
      "SELECT * FROM a JOIN b FULL JOIN c ON b.x = c.x ON a.x = b.x CROSS JOIN d",
      "SELECT * FROM ((a JOIN b ON a.x = b.x) RIGHT JOIN (SELECT 1 x) c ON 1 = 1)",
      "SELECT * FROM ((SELECT 1 x) a JOIN ((SELECT 1) UNION SELECT 2) b (x) ON a.x = b.x)",
      "SELECT * FROM t CROSS APPLY dbo.f(t.a, DEFAULT) f OUTER APPLY (SELECT TOP 1 b FROM u) v",
      "SELECT * FROM t PIVOT (SUM(a) FOR t.y IN ([2023], [2024])) p UNPIVOT (v FOR k IN (a, b)) u",
      "SELECT * FROM (VALUES (1, 'a'), (2, NULL)) AS v (snapshot, name)",
      "SELECT * FROM t x TABLESAMPLE SYSTEM (10 PERCENT) REPEATABLE (1) WITH (NOLOCK)",
      "SELECT * FROM t FOR SYSTEM_TIME AS OF '2024-01-01' AS a, u FOR SYSTEM_TIME ALL",
      "SELECT * FROM t FOR SYSTEM_TIME BETWEEN '1' AND '2', u FOR SYSTEM_TIME FROM '1' TO '2' b",
      "SELECT * FROM t FOR SYSTEM_TIME CONTAINED IN ('1', '2') FOR JSON AUTO",
      "SELECT * FROM OPENJSON(N'[]', '$') WITH (a int '$.a', b nvarchar(max) AS JSON) AS j",
      "SELECT value, [key] FROM STRING_SPLIT('a,b', ',', 1), GENERATE_SERIES(1, 9) g, OPENJSON(a)",
      "SELECT * FROM CONTAINSTABLE(dbo.t, (a, b), 'x', LANGUAGE N'English', 5) k",
      "SELECT * FROM CHANGETABLE(CHANGES dbo.t, 0) c, CHANGETABLE(VERSION t, (id), (1)) v",
      "SELECT * FROM PREDICT(MODEL = (SELECT m FROM u), DATA = dbo.t AS d) WITH (s float) p",
      "SELECT * FROM {oj a LEFT OUTER JOIN b ON a.x = b.x}, #temp, ::fn_helpcollations()",
      "SELECT a.$node_id FROM person a, likes, person b WHERE MATCH(a-(likes)->b)",
      "SELECT reporting.dbo.t.a, Reporting.dbo.f(1) FROM [REPORTING].dbo.t, reporting..u",
  });
}

TEST(Tsql, AcceptsEveryKindOfValue) {
  ExpectAccepted({
      "SELECT 1., .5, 1e-3, 0x, 0xFF, $12.50, -$1, £3.5, €4, N'it''s', -+~1, a % 2 & 3 | 4 ^ 5",
      "SELECT a << 1, a >> 1, a || b",
      "SELECT @@ROWCOUNT, CURRENT_TIMESTAMP, USER, $PARTITION.f(a), $IDENTITY",
      "SELECT CASE a WHEN 1 THEN 2 ELSE CASE WHEN b IS NULL THEN 3 END END c, IIF(a > 1, 1, 0)",
      "SELECT CAST(a AS decimal(9, 2)), TRY_CAST(a AS double precision), CAST(a AS dbo.[my type])",
      "SELECT CONVERT(varchar(max), a, 120), TRY_CONVERT(national char varying(5), a)",
      "SELECT PARSE(a AS date USING 'en-US'), TRY_PARSE(a AS int), CAST(a AS xml(CONTENT dbo.s))",
      "SELECT TRIM(a), TRIM('x' FROM a), TRIM(LEADING 'x' FROM a), TRIM(BOTH FROM a), TRIM(both)",
      "SELECT LEFT(a, 1), RIGHT(a, 1), COALESCE(a, (SELECT 1)), NULLIF(a, 0), DATEADD(day, -1, a)",
      "SELECT COUNT(*), COUNT(DISTINCT a), SUM(ALL a), CHECKSUM(*), GETDATE(), dbo.f(DEFAULT)",
      "SELECT SUM(a) OVER (PARTITION BY b, c ORDER BY d ROWS BETWEEN 2 PRECEDING AND CURRENT ROW)",
      "SELECT LAG(a) IGNORE NULLS OVER (ORDER BY b RANGE UNBOUNDED PRECEDING), COUNT(*) OVER ()",
      "SELECT PERCENTILE_CONT(0.5) WITHIN GROUP (ORDER BY a DESC) OVER (PARTITION BY b) FROM t",
      "SELECT a AT TIME ZONE 'UTC' AT TIME ZONE z at, b COLLATE Latin1_General_CI_AS + c FROM t",
      "SELECT JSON_OBJECT('a':1, 'b':b NULL ON NULL), JSON_ARRAY(ABSENT ON NULL) FROM t",
      "SELECT JSON_ARRAYAGG(a ORDER BY a), JSON_VALUE(a, '$' RETURNING int) FROM t",
      "SELECT {fn NOW()}, {d '2024-01-31'}, {fn CONVERT(a, SQL_INTEGER)}, {fn EXTRACT(DAY FROM a)}",
      "SELECT ((SELECT 1) + 2), ((SELECT 1) UNION (SELECT 2)), (((SELECT 1)))",
      "SELECT 1 WHERE a <> 1 AND NOT (b != 2 OR c !< 3) AND (d + 1) * 2 >= 4 AND e < -1",
      "SELECT 1 WHERE a NOT BETWEEN 1 AND 2 AND b NOT LIKE 'x' ESCAPE '\\' AND c IS NOT NULL",
      "SELECT 1 WHERE a IN (1, 2) AND b NOT IN (SELECT 1) AND c IN ((SELECT 1), 2) AND d = @d",
      "SELECT 1 WHERE a > ALL (SELECT 1) AND NOT EXISTS (SELECT 1) AND b IS NOT DISTINCT FROM c.d",
      "SELECT 1 WHERE CONTAINS(*, 'x') OR FREETEXT((a, b), 'x', LANGUAGE 1033)",
      "SELECT 1 FROM t WHERE CONTAINS(t.*, 'x')",
      "SELECT %%lockres%%, t.%%physloc%% FROM t WHERE a LIKE 'x' {escape '!'}",
  });
}

TEST(Tsql, TellsMethodsFromFunctionsOfAnotherDatabase) {
  ExpectAccepted({
      "SELECT doc.value('a', 'int'), t.doc.query('a').exist('b') FROM t",
      "SELECT dbo.t.doc.value('a', 'int') FROM t",
      "SELECT n.c.value('.', 'int') FROM dbo.t AS X CROSS APPLY x.doc.nodes('/a') AS n (c)",
      "SELECT (SELECT 1 FROM t.doc.nodes('/a') n (c) WHERE t.doc.exist('a') = 1) FROM t",
      "SELECT STUFF((SELECT ',' + a FROM u FOR XML PATH(''), TYPE).value('.', 'nchar'), 1, 1, '')",
      "SELECT geography::Point(1, 2, 4326).STDistance(t.spot), t.spot.Lat, dbo.t.spot.Long FROM t",
      "SELECT CAST(a AS xml).value('a', 'int'), hierarchyid::GetRoot(), t.c.OwnMethod() FROM t",
      "SELECT a FROM t ORDER BY t.node.GetLevel()",
  });
  ExpectRefused("another database", {
                                        "SELECT other.dbo.f(1)",
                                        "SELECT other..f(1) FROM t other",
                                        "SELECT other.dbo.value('a', 'int') FROM t AS other",
                                        "SELECT other.sales.value('a', 'int') FROM t",
                                        "SELECT other.sales.f(1), (SELECT 1 FROM t AS other)",
                                        "SELECT 1 FROM other UNION SELECT other.sales.f(1)",
                                        "SELECT srv.other.dbo.f(1)",
                                        "SELECT other.$PARTITION.f(1)",
                                        "SELECT other.dbo.point::Parse('')",
                                        "SELECT * FROM t CROSS APPLY other.dbo.f(t.a)",
                                        "SELECT * FROM t CROSS APPLY other.dbo.nodes('a') n (c)",
                                        "SELECT * FROM t CROSS APPLY t.sales.f(1)",
                                    });
}

TEST(Tsql, TakesKeywordsInQuotesAndCommentsAsText) {
  ExpectAccepted({
      "SELECT [into], N'; DELETE' AS s FROM [a.b].[c.d] /* x /* DROP */ INTO */",
      "SELECT [a]]; DROP TABLE t --], \"exec\" FROM t -- ; SHUTDOWN",
      "SELECT updated, deleted_at, next, value, go, window, load, disk, precision FROM throw",
      "SELECT 1 throw, 2 AS receive, 3 window FROM t send",
  });
}

TEST(Tsql, RefusesASecondStatement) {
  for (const char* first : {"SELECT 1", "SELECT a FROM t", "SELECT a = 1", "SELECT * FROM t x",
                            "SELECT a FROM t WITH (NOLOCK)", "SELECT a FROM t WHERE b = c",
                            "SELECT a FROM t ORDER BY a", "SELECT 1 OPTION (RECOMPILE)",
                            "(SELECT 1)", "SELECT a FROM t FOR XML AUTO", "SELECT 1;"}) {
    for (const char* second : {"SELECT 2",
                               "(SELECT 2)",
                               "SHUTDOWN",
                               "COMMIT",
                               "DELETE t",
                               "EXEC p",
                               "USE other",
                               "WAITFOR DELAY '1:00'",
                               "SET ROWCOUNT 1",
                               "DECLARE @x int",
                               "IF 1 = 1 PRINT 1",
                               "WITH a AS (SELECT 1 x) SELECT x FROM a",
                               "MERGE t USING u ON 1 = 1",
                               "DBCC CHECKDB",
                               "THROW 50000, 'x', 1",
                               "RECEIVE * FROM q",
                               "RECEIVE a FROM q",
                               "SEND ON CONVERSATION @h",
                               "DISABLE TRIGGER ALL ON t",
                               "GET CONVERSATION GROUP @g FROM q",
                               "END CONVERSATION @h",
                               "ADD SIGNATURE TO p BY CERTIFICATE c",
                               "again: GOTO again",
                               "\nGO\nSELECT 2",
                               "\nGO 5"}) {
      const std::string sql = std::string(first) + " " + second;
      EXPECT_THAT(Ruling(sql), HasSubstr("a second statement starts here")) << sql;
    }
  }
  ExpectRefused("a second statement", {
                                          "SELECT 1DELETE t",
                                          "SELECT 1.DELETE t",
                                          "SELECT 1eDELETE t",
                                          "SELECT 0xSHUTDOWN",
                                          "SELECT $1DELETE t",
                                          "SELECT £DELETE t",
                                          "SELECT a\u00a0DELETE t",
                                          "SELECT 'a\\' DELETE t --'",
                                          "SELECT 1 AS a THROW",
                                          "SELECT a = 1 THROW",
                                          "SELECT * THROW",
                                          "SELECT a FROM t WITH (NOLOCK) THROW",
                                          "SELECT @@VERSION ((SELECT 2))",
                                      });
  ExpectRefused("carriage return", {"SELECT 1 -- a\rDELETE t"});
  ExpectRefused("more than one result set", {"SELECT a FROM t ORDER BY a COMPUTE SUM(a)"});
}

TEST(Tsql, RefusesWhatWrites) {
  ExpectRefused("does not start a query", {
                                              "EXEC dbo.report",
                                              "dbo.report",
                                              "sp_who",
                                              "UPDATE t SET a = 1",
                                              "SET NOCOUNT ON; SELECT 1",
                                              "WITH a AS (SELECT 1 AS x) DELETE FROM t",
                                              "WITH a AS (SELECT 1 x) INSERT t SELECT x FROM a",
                                          });
  ExpectRefused("SELECT INTO writes a table", {
                                                  "SELECT a INTO #x FROM t",
                                                  "WITH a AS (SELECT 1 x) SELECT x INTO u FROM a",
                                                  "SELECT 1 a UNION SELECT 2 INTO u",
                                                  "(SELECT IDENTITY(int, 1, 1) id INTO u FROM t)",
                                              });
  ExpectRefused("changes data", {
                                    "SELECT * FROM (DELETE FROM t OUTPUT deleted.a) d",
                                    "WITH a AS (UPDATE t SET a = 1) SELECT 1",
                                });
  ExpectRefused("assigns a variable", {"SELECT @x = 1", "SELECT TOP 1 a, @x += a FROM t"});
  ExpectRefused("changes a sequence",
                {
                    "SELECT NEXT VALUE FOR dbo.seq",
                    "SELECT 1 + ABS(next /* */ value FOR s OVER (ORDER BY a)) FROM t",
                });
  ExpectRefused("locking clause", {"SELECT a FROM t FOR UPDATE"});
}

TEST(Tsql, RefusesWhatLeavesTheDatabase) {
  ExpectRefused("reaches another database",
                {
                    "SELECT * FROM other.dbo.t",
                    "SELECT * FROM other..t",
                    "SELECT * FROM \"other\" . /* */ dbo . t",
                    "SELECT * FROM t, [srv].[db].[dbo].[u]",
                    "SELECT * FROM reporting.reporting.dbo.t",
                    "SELECT * FROM srv...t",
                    "SELECT 1 FROM t ORDER BY (SELECT 1 FROM (a JOIN other.dbo.t ON 1 = 1))",
                    "WITH a AS (SELECT * FROM other.dbo.t) SELECT 1",
                    "SELECT * FROM CONTAINSTABLE(other.dbo.t, *, 'x') k",
                    "SELECT * FROM CHANGETABLE(CHANGES other.dbo.t, 0) c",
                    "SELECT * FROM PREDICT(MODEL = 0x, DATA = other.dbo.t AS d) WITH (s float) p",
                });
  ExpectRefused("reaches outside the database",
                {
                    "SELECT * FROM OPENQUERY(srv, 'SELECT 1')",
                    "SELECT (SELECT * FROM OpenRowset(BULK 'f', SINGLE_CLOB) x)",
                    "SELECT * FROM t JOIN OPENDATASOURCE('p', 's').db.dbo.t u ON 1 = 1",
                });
}

TEST(Tsql, NamesWhatTheGrammarExpected) {
  EXPECT_EQ(Ruling("SELECT a FROM t WHERE"), "expected a value, but the query ends");
  EXPECT_EQ(Ruling("SELECT FROM t"), "expected a value, but found FROM");
  EXPECT_EQ(Ruling("SELECT 1 FROM a JOIN b WHERE 1 = 1"), "expected ON, but found WHERE");
  const Refusal refusal = Judge("SELECT a, key FROM t").refusal.value_or(Refusal{});
  EXPECT_EQ(refusal.hint, "if it is a name, write [key]");
  EXPECT_EQ(refusal.offset, 10);
  EXPECT_EQ(refusal.length, 3);
}

TEST(Tsql, BoundsNestingButNotLength) {
  const auto nested = [](std::string_view open, std::string_view close, size_t depth) {
    return Ruling("SELECT " + Repeat(open, depth) + "1" + Repeat(close, depth));
  };
  for (const auto& [open, close] : {std::pair{"(", ")"},
                                    {"(SELECT ", ")"},
                                    {"f(", ")"},
                                    {"(", "+1)"},
                                    {"CASE WHEN 1 = 1 THEN ", " END"}}) {
    EXPECT_EQ(nested(open, close, 200), "accepted") << open;
    EXPECT_THAT(nested(open, close, 201), HasSubstr("more than 200 levels")) << open;
    EXPECT_THAT(nested(open, close, 20'000), HasSubstr("more than 200 levels")) << open;
  }
  for (const char* link : {" + - 1", " UNION SELECT 1", ", 1"}) {
    EXPECT_EQ(Ruling("SELECT 1" + Repeat(link, 20'000)), "accepted") << link;
  }
  EXPECT_EQ(Ruling("SELECT 1 FROM t" + Repeat(" JOIN t", 20'000) + Repeat(" ON NOT a", 20'000)),
            "accepted");
}

TEST(Tsql, LeavesOutTheTerminators) {
  const std::string sql = "-- Report\nGO\n;SELECT 1 AS go; -- done\r\n go \r\n";
  const Verdict verdict = Judge(sql);
  EXPECT_EQ(sql.substr(verdict.begin, verdict.end - verdict.begin), "SELECT 1 AS go");
}

std::string Parts(std::string_view query) {
  const TsqlParts parts = SplitTsql(query);
  return std::string(parts.with) + "|" + std::string(parts.body) + "|" + std::string(parts.option);
}

TEST(Tsql, SplitsAQueryForWrapping) {
  EXPECT_EQ(Parts("SELECT a FROM db.dbo.t -- all\nORDER BY a"), "|SELECT a FROM db.dbo.t|");
  EXPECT_EQ(Parts("WITH a AS (SELECT 1 x), b AS (SELECT 2 y) -- c\nSELECT x FROM a ORDER BY x "
                  "OPTION (MAXRECURSION 0)"),
            "a AS (SELECT 1 x), b AS (SELECT 2 y)|SELECT x FROM a|OPTION (MAXRECURSION 0)");
  EXPECT_EQ(Parts("WITH XMLNAMESPACES ('u' AS n) SELECT 1"), "XMLNAMESPACES ('u' AS n)|SELECT 1|");
  EXPECT_EQ(Parts("SELECT TOP 1 a FROM t UNION SELECT TOP 1 a FROM u ORDER BY a"),
            "|SELECT TOP 1 a FROM t UNION SELECT TOP 1 a FROM u|");
  EXPECT_EQ(Parts("SELECT (SELECT TOP 1 a FROM t ORDER BY a) b ORDER BY b"),
            "|SELECT (SELECT TOP 1 a FROM t ORDER BY a) b|");
  for (const std::string whole :
       {"SELECT TOP 1 a FROM t ORDER BY a", "SELECT a FROM t ORDER BY a OFFSET 1 ROWS",
        "SELECT a FROM t ORDER BY a FOR JSON PATH", "SELECT RANK() OVER (ORDER BY a) FROM t"}) {
    EXPECT_EQ(Parts(whole), "|" + whole + "|");
  }
}

}  // namespace
}  // namespace weir::sql
