#include <nlohmann/json.hpp>

#include "base/text.h"
#include "team/contracts/contracts.h"
#include "team/lineage/item_lineage.h"
#include "unattended_fixture.h"

namespace weir::team {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::UnorderedElementsAre;

using FlowGroups = UnattendedTest;

TEST_F(FlowGroups, EachStepReadsWhatTheStepsBeforeItWrote) {
  const std::string a = NewScript("a", "SELECT 1 AS n");
  const std::string b = NewScript("b", "SELECT 10 AS n");
  const std::string sum = NewScript("total", "SELECT a.n + b.n FROM a, b");
  Plan(NewGroup({{{{a}, {b}}, {{sum}}}}));
  Pass(kDay);
  EXPECT_EQ(ValueOf("FROM total"), "11");
  ChangeSql(Ada(), a, "SELECT 2 AS n");
  Pass(kDay);
  EXPECT_EQ(ValueOf("FROM total"), "12");
  EXPECT_EQ(RunsOf(sum).at(1).cause, ItemRun::Cause::kGroup);
}

TEST_F(FlowGroups, CellsRunAtOnceAndAStopEndsThemAll) {
  const std::string a = NewScript("a", kEndless);
  const std::string b = NewScript("b", kEndless);
  const std::string group = NewGroup({{{{a}, {b}}}});
  const std::string run = StartWork(Ada(), group).id;
  AwaitRunning(a);
  AwaitRunning(b);
  EXPECT_THAT([&] { StartWork(Bo(), group); }, IsRefusedWith("has a run already"));
  StopWork(Bo(), run);
  Pass(0);
  for (const std::string& item : {group, a, b}) EXPECT_TRUE(RunsOf(item).at(0).interrupted);
}

TEST_F(FlowGroups, AFailureLetsItsStepEndAndSkipsTheRest) {
  const std::string bad = NewScript("bad", "SELECT error('no luck')");
  const std::string good = NewScript("good", "SELECT 1");
  const std::string later = NewScript("later", "SELECT 1");
  const ItemRun run = RunNow(NewGroup({{{{bad}, {good}}, {{later}}}}));
  EXPECT_EQ(run.error, "1 cell of step 1 failed");
  std::vector<std::string> cells;
  for (const auto& [cell, shown] : GetWorkDetails(Bo(), run.id).cells)
    cells.push_back(shown.value().item.name + " " + std::string(NameOf(cell.status)));
  EXPECT_THAT(cells, ElementsAre("bad failed", "good ok", "later skipped"));
}

TEST_F(FlowGroups, AScriptInOneKeepsItselfAndItsDatasource) {
  const std::string script = NewScript("n", "SELECT 1");
  const std::string group = NewGroup({{{{script}}}});
  RunNow(group);
  const auto clear = [&] { Change(Ada(), script, [](ScriptContent& it) { it = {it.sql}; }); };
  EXPECT_THAT([&] { DeleteItem(Ada(), script); }, IsRefusedWith("used by the flow group"));
  EXPECT_THAT([&] { DeleteItem(Ada(), DatasourceNamed("n")); }, IsRefusedWith("flow group"));
  EXPECT_THAT(clear, IsRefusedWith("a flow group runs it"));
  EXPECT_THAT([&] { SaveFlowGroup(Ada(), group, {.version = 7}); }, IsRefusedWith("meanwhile"));
  SaveFlowGroup(Ada(), group, {.version = 1});
  clear();
  EXPECT_THAT([&] { NewGroup({{{{script}}}}); }, IsRefusedWith("names no datasource"));
  EXPECT_THAT([&] { NewGroup({{{{group}}}}); }, IsRefusedWith("cannot be a cell"));
  DeleteItem(Ada(), script);
}

TEST_F(FlowGroups, ARetryWaitsTwiceAsLongEachTime) {
  UploadCsv("input", "ready\nno\n");
  const std::string script =
      NewScript("n", "SELECT if(ready::TEXT = 'now', 1, error('not yet')) FROM input");
  StartWork(Ada(), NewGroup({{{{script, "", 3}}}, 60}));
  const auto await_pause_after = [&](int64_t attempts) {
    Await([&] {
      const std::vector<ItemRun> runs = RunsOf(script);
      return !runs.empty() && runs[0].attempts == attempts &&
             runs[0].status == ItemRun::Status::kWaiting;
    });
  };
  await_pause_after(1);
  now_ += kMinute;
  await_pause_after(2);
  now_ += 2 * kMinute - 1;
  UploadCsv("input", "ready\nnow\n");
  EXPECT_EQ(RunsOf(script)[0].attempts, 2);
  Pass(1);
  const RunDetails details = GetWorkDetails(Ada(), RunsOf(script)[0].id);
  EXPECT_EQ(std::tie(details.listed.run.status, details.listed.run.attempts),
            std::tuple(ItemRun::Status::kOk, 3));
  EXPECT_THAT(details.log.text, HasSubstr("Attempt 2 failed"));
}

TEST_F(FlowGroups, NeitherABreachNorARefusalIsTriedAgain) {
  const std::string breaks = NewScript("n", "SELECT 1 AS n");
  const std::string refused = NewScript("m", "FROM nothing_here");
  const std::string fails = NewScript("o", "SELECT error('always')");
  RunNow(breaks);
  SetContract(Ada(), DatasourceNamed("n"), {{.kind = Rule::Kind::kSql, .sql = "n > 1"}});
  RunNow(NewGroup({{{{breaks, "", 2}, {refused, "", 2}, {fails, "", 2}}}, 0}));
  EXPECT_EQ(RunsOf(breaks).back().attempts, 1);
  EXPECT_EQ(RunsOf(refused).back().attempts, 1);
  EXPECT_EQ(RunsOf(fails).back().attempts, 3);
}

class LineagePage : public UnattendedTest {
 protected:
  static std::vector<std::string> Edges(const Lineage& lineage) {
    std::map<std::string, std::string> names;
    for (const LineageNode& node : lineage.nodes) {
      const Item& item = node.shown.item;
      names[item.id] = item.kind == ItemKind::kFlowGroup
                           ? "group"
                           : KindInWords(item.kind).substr(0, 1) + ":" + item.name;
    }
    std::vector<std::string> edges;
    for (const LineageEdge& edge : lineage.edges)
      edges.push_back(names.at(edge.from) + (edge.is_data ? " > " : " runs ") + names.at(edge.to));
    return edges;
  }
  std::string FreshnessOf(const std::string& name) const {
    return std::string(NameOf(GetLineage(Ada(), DatasourceNamed(name), LineageDirection::kBoth)
                                  .nodes.at(0)
                                  .freshness.value()));
  }
};

TEST_F(LineagePage, DrawsWhatAScriptNamesWritesAndIsRunBy) {
  UploadCsv("orders", "n\n1\n");
  UploadCsv("unused", "n\n1\n");
  const std::string a = NewScript("a", "WITH unused AS (FROM Orders) FROM unused");
  const std::string b = NewScript("b", "FROM sales.a");
  RunNow(NewGroup({{{{a}}, {{b}}}}));
  EXPECT_THAT(Edges(GetLineage(Bo(), "", LineageDirection::kBoth)),
              UnorderedElementsAre("d:orders > s:a", "s:a > d:a", "d:a > s:b", "s:b > d:b",
                                   "group runs s:a", "group runs s:b"));
  EXPECT_THAT(Edges(GetLineage(Bo(), DatasourceNamed("a"), LineageDirection::kUpstream)),
              UnorderedElementsAre("d:orders > s:a", "s:a > d:a", "group runs s:a"));
  EXPECT_THAT(Edges(GetLineage(Bo(), DatasourceNamed("a"), LineageDirection::kDownstream)),
              UnorderedElementsAre("d:a > s:b", "s:b > d:b", "group runs s:b"));

  EXPECT_EQ(FreshnessOf("b"), "fresh");
  now_ += kHour;
  UploadCsv("orders", "n\n2\n");
  EXPECT_EQ(FreshnessOf("b"), "behind");
  RunNow(a);
  ChangeSql(Ada(), b, "SELECT error('no') FROM a");
  RunNow(b);
  EXPECT_EQ(FreshnessOf("a") + " " + FreshnessOf("b"), "fresh failed");
}

TEST_F(LineagePage, PastItsLimitKeepsWhatHangsTogether) {
  for (int i = 0; i < 260; ++i)
    NewGroup({{{{NewScript("script " + std::to_string(i), "SELECT 1")}}}});
  const Lineage lineage = GetLineage(Bo(), "", LineageDirection::kBoth);
  EXPECT_EQ(std::tuple(lineage.total, lineage.nodes.size(), lineage.edges.size()),
            std::tuple(520, 500, 250));
}

TEST_F(LineagePage, HasNothingThatTheViewerMayNotSee) {
  const std::string secret = CreateFolder(Admin(), kTopFolder, "Secret", "").item.id;
  SetGrant(Admin(), secret, {ada_.id, {Level::kEdit}});
  const std::string hidden =
      CreateScript(Ada(), {.folder = secret, .name = "hidden"}, {{"SELECT 1"}, secret, "salaries"})
          .shown.item.id;
  const ItemRun run = RunNow(NewGroup({{{{hidden}}, {{NewScript("total", "FROM salaries")}}}}));
  EXPECT_EQ(Edges(GetLineage(Ada(), "", LineageDirection::kBoth)).size(), 5);
  const Lineage seen = GetLineage(Bo(), "", LineageDirection::kBoth);
  EXPECT_THAT(Edges(seen), UnorderedElementsAre("s:total > d:total", "group runs s:total"));
  EXPECT_EQ(seen.total, 3);
  EXPECT_THAT([&] { GetLineage(Bo(), hidden, LineageDirection::kBoth); },
              IsRefusedWith("no such item"));
  EXPECT_EQ(GetFlowGroup(Bo(), run.item).items.size(), 1);
  EXPECT_FALSE(GetWorkDetails(Bo(), run.id).cells.at(0).second);
  EXPECT_EQ(ListWork(Bo(), {}).size(), 2);
}

TEST_F(LineagePage, EveryWriteIsARunOfAnOpenLineageJob) {
  settings_.lineage_file = folder_ + "/events.jsonl";
  Start();
  UploadCsv("orders", "n\n1\n");
  Plan(NewScript("Revenue", "FROM orders"));
  Pass(6 * kHour);
  Start();
  const std::vector<std::string> lines = Split(Trim(ReadFile(settings_.lineage_file)), '\n');
  ASSERT_EQ(lines.size(), 2);
  const auto event = nlohmann::json::parse(lines[1]);
  EXPECT_EQ(event["job"]["name"], "Sales/Revenue (SQL script)");
  EXPECT_EQ(event["job"]["facets"]["sql"]["query"], "FROM orders");
  EXPECT_EQ(event["inputs"][0]["name"], "Sales/orders");
  EXPECT_EQ(event["outputs"][0]["name"], "Sales/Revenue");
  EXPECT_EQ(event["run"]["facets"]["nominalTime"]["nominalStartTime"], "2026-01-01T06:00:00.000Z");
}

using Contracts = UnattendedTest;

TEST_F(Contracts, FreshnessGoesByTheServersClock) {
  const std::string script = NewScript(
      "n", "SELECT TIMESTAMP '2025-12-31 23:00:00' AS at_time, DATE '2025-12-31' AS on_day");
  RunNow(script);
  const std::vector<Rule> rules = {
      {.kind = Rule::Kind::kFreshness, .column = "at_time", .minutes = 1440},
      {.kind = Rule::Kind::kFreshness, .column = "on_day", .minutes = 1440}};
  SetContract(Ada(), DatasourceNamed("n"), rules);
  Plan(script, "0 23 * * *");
  Pass(23 * kHour);
  now_ += 1;
  EXPECT_EQ(TryContract(Ada(), DatasourceNamed("n"), rules).size(), 1);
  Pass(kDay);
  EXPECT_THAT(StatusesOf(script), ElementsAre("ok", "ok", "failed"));
  EXPECT_THAT(RunsOf(script).back().error, HasSubstr("at most 24 hours old, and 1 more rule"));
}

}  // namespace
}  // namespace weir::team
