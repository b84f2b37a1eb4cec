#include "ide/hover.h"
#include "analysis_fixture.h"
#include "ide/signature.h"

namespace weir::ide {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::StartsWith;

std::string HoverAt(const std::string& marked, const NodeContext& context = ShopContext()) {
  const Marked at(marked);
  return FindHover(at.text, at.offset, context, SmallVocabulary()).value_or(Hover()).markdown;
}

// The active signature, with its active parameter in angle brackets.
std::string SignatureAt(const std::string& marked) {
  const Marked at(marked);
  const std::optional<SignatureHelp> help = FindSignature(at.text, at.offset, SmallVocabulary());
  if (!help) return {};
  FormLabel label = help->signatures.at(help->active_signature).label;
  if (help->active_parameter >= label.parameters.size()) return label.text;
  const TextRange active = label.parameters[help->active_parameter];
  return label.text.insert(active.end, ">").insert(active.start, "<");
}

TEST(Hover, TheBoundsOfAPeriod) {
  const NodeContext context{.has_periods = true};
  EXPECT_THAT(HoverAt("SELECT $period_e‸nd", context), HasSubstr("the next period"));
  EXPECT_THAT(HoverAt("-- @output o\nSELECT {{ period.st‸art_utc }}", context), HasSubstr("UTC"));
  EXPECT_EQ(HoverAt("SELECT $period_e‸nd"), "");
}

TEST(Hover, AnInputShowsItsUpstreamNodeAndColumns) {
  EXPECT_EQ(HoverAt(ShopNode("-- @output o\nSELECT '😀', FROM {{ ord‸ers }} WHERE (")),
            "**Input** `orders` from `load.result`\n\n```text\nid          BIGINT\n"
            "amount      DECIMAL(18,2)\nOrder Date  DATE\n```");
  EXPECT_THAT(HoverAt("-- @input cust‸omers"), HasSubstr("Described from the upstream code"));
  EXPECT_THAT(HoverAt("-- @input ne‸w"), HasSubstr("not connected"));
  EXPECT_THAT(HoverAt("SELECT ‸o.id FROM orders o"), StartsWith("**Input** `orders`"));
}

TEST(Hover, AParameterShowsItsTypeDefaultValueAndVariable) {
  EXPECT_EQ(HoverAt(ShopNode("-- @output o\nSELECT {{ status }}‸;")),
            "**Parameter** `status`\n\n- Type: `text`\n- Default: `\"paid\"`\n- Value: `'open'`\n"
            "- Bound to `var.wanted`");
  EXPECT_THAT(HoverAt("-- @param ‸n: list<number> = [1, 2]"), HasSubstr("Default: `[1, 2]`"));
  EXPECT_THAT(HoverAt("-- @param ‸n: number"), HasSubstr("Required"));
  EXPECT_THAT(HoverAt("SELECT $sta‸tus"), HasSubstr("Value: `'open'`"));
  EXPECT_THAT(HoverAt("SELECT ‸?"), HasSubstr("`status`"));
}

TEST(Hover, AnOutput) {
  EXPECT_THAT(HoverAt("-- @output paid\nSELECT 1;\n-- @test t\nFROM {{ ‸paid }};"),
              AllOf(StartsWith("**Output** `paid`"), HasSubstr("total  DOUBLE")));
}

TEST(Hover, AColumnShowsItsType) {
  EXPECT_EQ(HoverAt("SELECT c.i‸d FROM orders o, customers c"),
            "**Column** `id` of `customers`\n\n`INTEGER`");
  EXPECT_THAT(HoverAt("SELECT \"order ‸date\" FROM orders"), HasSubstr("`DATE`"));
}

TEST(Hover, AFunctionShowsItsDescriptionAndAnExample) {
  EXPECT_EQ(HoverAt("SELECT RO‸UND(amount"),
            "```sql\nround(x DOUBLE) → DOUBLE\nround(x, digits INTEGER)\n```\n\n"
            "Rounds a number.\n\nExample: `round(4.2)`");
  EXPECT_THAT(HoverAt("FROM load‸_csv('a')"), HasSubstr("Example:"));
  EXPECT_THAT(HoverAt("FROM read‸_csv('a')"), HasSubstr("Example:"));
}

TEST(Hover, DirectivesAndTypes) {
  EXPECT_THAT(HoverAt("-- @te‸st t"), StartsWith("`-- @test name: error`"));
  EXPECT_THAT(HoverAt("-- @param c: col‸umn(orders)"), StartsWith("**Type** `column`"));
}

TEST(Hover, NothingElsewhere) {
  for (const char* text : {"‸", "SELECT 'am‸ount'", "-- am‸ount", "FROM {{ un‸known }}"}) {
    EXPECT_EQ(HoverAt(text), "") << text;
  }
}

TEST(Hover, NamesAndValuesStayText) {
  NodeContext context = ShopContext();
  context.inputs[0].columns = {{"a\n```\n<script>", "INT"}};
  context.values[0].value = "'`\n\n[a](b)'";
  EXPECT_THAT(HoverAt("FROM or‸ders", context), HasSubstr("````text\na\n```\n<script>  INT\n````"));
  EXPECT_THAT(HoverAt("SELECT $‸status", context), HasSubstr("`` '`  [a](b)' ``"));
}

TEST(Signature, FollowsTheArguments) {
  EXPECT_EQ(SignatureAt("SELECT round(‸"), "round(<x DOUBLE>) → DOUBLE");
  EXPECT_EQ(SignatureAt("SELECT round(sum(a), ‸)"), "round(x, <digits INTEGER>)");
  EXPECT_EQ(SignatureAt("SELECT round(sum(‸), 1)"), "sum(<arg DOUBLE>) → DOUBLE");
  EXPECT_EQ(SignatureAt("SELECT round(([1, ‸"), "round(<x DOUBLE>) → DOUBLE");
  EXPECT_EQ(SignatureAt("SELECT concat('😀,', 1, 'a‸'"), "concat(value ANY, <…>) → VARCHAR");
}

TEST(Signature, TellsTableFunctionsFromOthers) {
  EXPECT_EQ(SignatureAt("SELECT range(‸"), "range(<stop BIGINT>) → BIGINT[]");
  EXPECT_EQ(SignatureAt("FROM range(‸"), "range(<start BIGINT>, stop BIGINT)");
  EXPECT_EQ(SignatureAt("FROM read_csv('a', ‸"), "read_csv(path, <option = value…>)");
  EXPECT_EQ(SignatureAt("FROM read_csv('a', delim = ';', header = ‸"),
            "read_csv(path, <header = BOOLEAN>)");
  EXPECT_EQ(SignatureAt("FROM read_database({{ c }}, ‸"),
            "read_database(connection, <query VARCHAR>)");
}

TEST(Signature, NothingOutsideACall) {
  for (const char* text : {"SELECT round(1)‸", "SELECT round(; SELECT ‸", "SELECT unknown(‸",
                           "SELECT round((SELECT ‸", "-- round(‸", "SELECT 'round(‸'"}) {
    EXPECT_EQ(SignatureAt(text), "") << text;
  }
}

}  // namespace
}  // namespace weir::ide
