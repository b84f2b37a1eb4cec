#include "ide/completion.h"
#include "analysis_fixture.h"

namespace weir::ide {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::ElementsAre;
using testing::EndsWith;
using testing::IsEmpty;
using testing::IsSupersetOf;
using testing::Not;

Completions At(const std::string& marked, const NodeContext& context = ShopContext()) {
  const Marked at(marked);
  return Complete(at.text, at.offset, context, SmallVocabulary());
}

std::vector<std::string> Labels(const std::string& marked) {
  std::vector<std::string> labels;
  for (const Completion& item : At(marked).items) labels.push_back(item.label);
  return labels;
}

// The text once the first completion is accepted.
std::string Accept(const std::string& marked) {
  const Completions found = At(marked);
  if (found.items.empty()) return "nothing";
  return Marked(marked).text.replace(found.range.start, found.range.end - found.range.start,
                                     found.items[0].text);
}

std::string InNode(const std::string& sql) {
  return ShopNode("-- @output result\n" + sql);
}

const auto kOrderColumns = ElementsAre("id", "amount", "Order Date");
const auto kCustomerColumns = ElementsAre("id", "name", "group");

TEST(Completion, Directives) {
  EXPECT_THAT(Labels("-- @‸"), ElementsAre("label", "description", "column", "tags", "input",
                                           "param", "output", "test", "message"));
  EXPECT_EQ(Accept("-- @ou‸\r\nSELECT 1"), "-- @output \r\nSELECT 1");
  EXPECT_EQ(Accept("--@in‸pt source"), "--@input source");
  EXPECT_THAT(Labels("SELECT 1 -- @‸"), IsEmpty());
  EXPECT_THAT(Labels("-- @label Note: ‸"), IsEmpty());
}

TEST(Completion, OnlyANodeWithPeriodsHasTheirBounds) {
  const auto first = [](const std::string& marked) {
    const Completions found = At(marked, {.has_periods = true});
    return Marked(marked).text.substr(0, found.range.start) + found.items.at(0).text;
  };
  EXPECT_EQ(first("SELECT $period_e‸"), "SELECT $period_end");
  EXPECT_EQ(first("SELECT per‸"), "SELECT $period_start");
  EXPECT_EQ(first("-- @output o\nSELECT per‸"), "-- @output o\nSELECT {{ period.start }}");
  EXPECT_EQ(first("-- @output o\nSELECT {{ period.end_‸"),
            "-- @output o\nSELECT {{ period.end_utc }}");
  EXPECT_THAT(Labels("SELECT $per‸"), IsEmpty());
}

TEST(Completion, ParameterTypesNameWhatTheyNeed) {
  EXPECT_THAT(Labels(ShopNode("-- @param db: connection\n-- @param s: schema_name(db)\n"
                              "-- @param p: ‸")),
              IsSupersetOf({"text", "list<number>", "choice(a|b)", "file(db)", "table_name(s)",
                            "column(orders)", "expression(customers)", "list<column(orders)>"}));
  EXPECT_EQ(Accept("-- @param p:‸"), "-- @param p: text");
  EXPECT_EQ(Accept("-- @param p: fil‸"), "-- @param p: file");
  EXPECT_EQ(Accept("-- @param p: nu‸mb = 1"), "-- @param p: number = 1");
  EXPECT_EQ(Accept("-- @param p: list<da‸>"), "-- @param p: list<date>");
}

TEST(Completion, ArgumentsOfATypeAreDeclaredNames) {
  EXPECT_THAT(Labels(ShopNode("-- @param c: column(‸)")), ElementsAre("orders", "customers"));
  EXPECT_THAT(Accept("-- @param db: connection\n-- @param f: file(‸"), EndsWith("file(db)"));
  EXPECT_THAT(Labels("-- @param c: choice(=|‸"), IsEmpty());
}

TEST(Completion, Defaults) {
  EXPECT_THAT(Labels("-- @param c: connection = ‸"), ElementsAre("lake", "shop", "\"\""));
  EXPECT_EQ(Accept("-- @param c: connection = \"s‸\""), "-- @param c: connection = \"shop\"");
  EXPECT_EQ(Accept("-- @param c: connection = \"s‸"), "-- @param c: connection = \"shop\"");
  EXPECT_THAT(Labels("-- @param c: choice(=|<>) = ‸"), ElementsAre("=", "<>"));
  EXPECT_THAT(Labels(ShopNode("-- @param c: column(orders) = ‸")), kOrderColumns);
  EXPECT_THAT(Labels("-- @param c: text = ‸"), IsEmpty());
}

TEST(Completion, Severities) {
  EXPECT_THAT(Labels("-- @test positive: ‸"), ElementsAre("error", "warning"));
}

TEST(Completion, AnOutputReadsOnlyEarlierOutputs) {
  EXPECT_THAT(Labels(ShopNode("-- @output a\nSELECT 1;\n-- @output b\nFROM {{ ‸ }};\n"
                              "-- @output c\nSELECT 1;")),
              ElementsAre("orders", "customers", "a", "status"));
}

TEST(Completion, ACheckReadsEveryOutput) {
  for (const std::string check : {"-- @test t", "-- @message"}) {
    EXPECT_THAT(Labels("-- @output a\nSELECT 1;\n" + check + "\nFROM {{‸\n-- @output b\nSELECT 1;"),
                ElementsAre("a", "b"));
  }
}

TEST(Completion, AReferenceIsClosedOnce) {
  for (const char* typed : {"{{‸", "{{‸}}", "{{ or‸", "{{ or‸}", "{{ or‸der }}", "{{ ‸ }}"}) {
    EXPECT_EQ(Accept(InNode(std::string("FROM ") + typed + " o")), InNode("FROM {{ orders }} o"));
  }
  EXPECT_THAT(Accept(InNode("SELECT {{‸")), EndsWith("{{ status }}"));
}

TEST(Completion, ColumnsComeFirstWithTheirTypes) {
  const Completions found = At(InNode("SELECT ‸ FROM {{ customers }} c;"));
  EXPECT_EQ(found.items.at(0).label, "id");
  EXPECT_EQ(found.items.at(0).detail, "INTEGER · c");
  EXPECT_THAT(Labels(InNode("SELECT ‸")),
              IsSupersetOf({"amount", "name", "sum", "CASE", "status"}));
}

TEST(Completion, AQualifierLimitsTheColumns) {
  const std::string join = " FROM {{ orders }} o JOIN {{ customers }} AS \"C\" ON ";
  EXPECT_THAT(Labels(InNode("SELECT o.‸" + join)), kOrderColumns);
  EXPECT_THAT(Labels(InNode("SELECT 1" + join + "o.id = c.‸")), kCustomerColumns);
  EXPECT_THAT(Labels(InNode("SELECT {{ orders }}.‸")), kOrderColumns);
  EXPECT_THAT(Labels(InNode("SELECT orders.‸ FROM {{ orders }}")), kOrderColumns);
  EXPECT_THAT(Labels(InNode("SELECT unknown.‸ FROM {{ orders }}")), IsEmpty());
}

TEST(Completion, AnAliasBelongsToItsOwnQuery) {
  EXPECT_THAT(Labels(InNode("FROM {{ orders }} t WHERE id IN (SELECT t.‸ FROM {{ customers }} t)")),
              kCustomerColumns);
  EXPECT_THAT(Labels(InNode("FROM {{ orders }} o WHERE EXISTS (FROM {{ customers }} WHERE o.‸")),
              kOrderColumns);
  EXPECT_THAT(Labels(InNode("FROM {{ orders }} t UNION SELECT t.‸ FROM {{ customers }} t")),
              kCustomerColumns);
  EXPECT_THAT(Labels(InNode("SELECT t.‸\n-- @test t\nFROM {{ orders }} t")), IsEmpty());
}

TEST(Completion, ColumnsOfEarlierOutputsAndSubqueries) {
  EXPECT_THAT(
      Labels(ShopNode("-- @output paid\nSELECT 1;\n-- @test t\nSELECT p.‸ FROM {{paid}} p")),
      ElementsAre("total"));
  EXPECT_THAT(Labels(InNode("WITH big AS (SELECT * EXCLUDE (id), amount * 2 AS twice "
                            "FROM {{ orders }}) SELECT b.‸ FROM big b")),
              ElementsAre("amount", "Order Date", "twice"));
  EXPECT_THAT(Labels(InNode("SELECT s.‸ FROM (SELECT o.id, sum(amount) n FROM {{ orders }} o) s")),
              ElementsAre("id", "n"));
  EXPECT_THAT(Labels(InNode("SELECT r.‸ FROM range(1, 3) r(step)")), ElementsAre("step"));
}

TEST(Completion, SlotsOfPlainSql) {
  EXPECT_THAT(Labels("SELECT o.‸ FROM orders o"), kOrderColumns);
  EXPECT_EQ(Accept("FROM cu‸"), "FROM customers");
  EXPECT_EQ(Accept("FROM orders WHERE x = $‸"), "FROM orders WHERE x = $status");
  EXPECT_THAT(Labels("FROM {{ ‸"), IsEmpty());
}

TEST(Completion, QuotesNamesWhenNeeded) {
  EXPECT_EQ(Accept("SELECT ord‸ FROM orders"), "SELECT \"Order Date\" FROM orders");
  EXPECT_EQ(Accept("SELECT gr‸ FROM customers"), "SELECT \"group\" FROM customers");
  EXPECT_EQ(Accept("SELECT o.\"Order D‸ FROM orders o"), "SELECT o.\"Order Date\" FROM orders o");
  EXPECT_EQ(Accept("SELECT \"am‸\", \"id\" FROM orders"), "SELECT \"amount\", \"id\" FROM orders");
}

TEST(Completion, FunctionsAndKeywords) {
  const Completion round = At("SELECT rou‸").items.at(0);
  EXPECT_EQ(round.detail, "round(x, digits INTEGER)");
  EXPECT_EQ(round.documentation, "Rounds a number.");
  EXPECT_THAT(Labels("SELECT vac‸"), ElementsAre("VACUUM"));
  EXPECT_EQ(Accept("sel‸"), "SELECT");
  EXPECT_EQ(Accept("SELECT id a‸"), "SELECT id AS");
  EXPECT_EQ(Accept("SELECT extract(year FROM o‸"), "SELECT extract(year FROM \"Order Date\"");
}

TEST(Completion, TablesAndTheTableFunctionsThatANodeMayCall) {
  EXPECT_THAT(Labels(InNode("FROM ‸")),
              ElementsAre("orders", "customers", "load_csv", "load_json", "range", "read_csv",
                          "read_database", "read_xlsx"));
  EXPECT_THAT(Accept(InNode("FROM or‸")), EndsWith("FROM {{ orders }}"));
}

TEST(Completion, Types) {
  EXPECT_THAT(Labels("SELECT id::var‸"), ElementsAre("VARCHAR", "VARIANT"));
  EXPECT_THAT(Labels("SELECT try_cast(round(id) AS ‸)"),
              AllOf(Contains("UUID"), Not(Contains("id"))));
  EXPECT_THAT(Labels("SELECT id AS ‸"), IsEmpty());
}

TEST(Completion, OptionsOfTableFunctions) {
  EXPECT_THAT(Labels(InNode("FROM read_csv({{ path }}, ‸)")), ElementsAre("header", "delim"));
  EXPECT_THAT(Labels("FROM read_csv(['a', 'b'], ‸, header = true)"), ElementsAre("delim"));
  EXPECT_EQ(Accept("FROM read_xlsx('a', sh‸"), "FROM read_xlsx('a', sheet = ");
  EXPECT_EQ(Accept("FROM read_csv('a', he‸ = true)"), "FROM read_csv('a', header = true)");
  EXPECT_THAT(Labels("FROM read_csv(‸"), Not(Contains("header")));
  EXPECT_THAT(Labels("FROM range(1, ‸"), Not(Contains("stop")));
}

TEST(Completion, NothingInStringsCommentsAndNumbers) {
  for (const char* text : {"SELECT 'a‸'", "SELECT '{{ ‸", "SELECT $$ o.‸ $$", "-- a‸", "-- {{ ‸",
                           "/* ‸ */", "/*\n-- @‸", "SELECT 1‸", "SELECT 1.‸"}) {
    EXPECT_THAT(Labels(InNode(text)), IsEmpty()) << text;
  }
}

TEST(Completion, BrokenSql) {
  EXPECT_THAT(Labels("SELECT round(sum(o.‸ FROM orders o"), kOrderColumns);
  EXPECT_THAT(Labels("SELECT o.‸, )) FROM orders o JOIN"), kOrderColumns);
  EXPECT_THAT(Labels("SELECT '😀' /* 😀 */ || sum(o.‸,) + FROM orders o WHERE '"), kOrderColumns);
}

TEST(Completion, ALongListIsCut) {
  NodeContext context = ShopContext();
  for (int i = 0; i < 500; ++i) context.inputs[0].columns.push_back({"c" + std::to_string(i), ""});
  const Completions all = At("SELECT ‸", context);
  EXPECT_EQ(all.items.size(), kMostCompletions);
  EXPECT_TRUE(all.is_incomplete);
  const Completions few = At("SELECT c499‸", context);
  EXPECT_EQ(few.items.size(), 1);
  EXPECT_FALSE(few.is_incomplete);
}

}  // namespace
}  // namespace weir::ide
