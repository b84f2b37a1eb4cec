#include "store/store.h"
#include "team/connections/shared_connections.h"
#include "team/flows/hosted_flows.h"
#include "unattended_fixture.h"

namespace weir::team {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

using Schedules = UnattendedTest;

TEST_F(Schedules, WritesTheSavedVersionAtEachSlotAndSurvivesARestart) {
  const std::string script = NewScript("n", "SELECT 1");
  Plan(script, "0 6 * * 1-5", "Europe/Rome");
  Pass(5 * kHour - 1);
  EXPECT_THAT(RunsOf(script), IsEmpty());
  Pass(1);
  Pass(0);
  EXPECT_EQ(ValueOf("FROM n"), "1");
  ChangeSql(Ada(), script, "SELECT 2");
  Start();
  Pass(kDay);
  EXPECT_EQ(ValueOf("FROM n"), "2");
  const ItemRun friday = RunsOf(script).back();
  EXPECT_EQ(std::tie(friday.user, friday.cause, friday.slot),
            std::tuple("ada", ItemRun::Cause::kSchedule, now_.load()));
  Pass(2 * kDay);
  now_ -= 3 * kDay;  // The machine's clock is set back.
  Pass(kDay);
  EXPECT_THAT(StatusesOf(script), ElementsAre("ok", "ok"));
}

TEST_F(Schedules, FiresOnceInEachNightWhenClocksChange) {
  for (const auto& [midnight, first] : {std::pair{1'774'738'800'000, "2026-03-29T01:00:00.000Z"},
                                        {1'792'879'200'000, "2026-10-25T00:30:00.000Z"}}) {
    now_ = midnight;
    const std::string script = NewScript(NewId(), "SELECT 1");
    Plan(script, "30 2 * * *", "Europe/Rome");
    for (int minutes = 0; minutes < 6 * 60; ++minutes) Pass(kMinute);
    ASSERT_THAT(StatusesOf(script), ElementsAre("ok"));
    EXPECT_EQ(UtcText(RunsOf(script)[0].started), first);
  }
}

TEST_F(Schedules, FiresOnEitherKindOfDay) {
  const std::string script = NewScript("n", "SELECT 1");
  Plan(script, "0 0 6 * 5");
  for (int day = 1; day < 10; ++day) Pass(kDay);
  std::vector<std::string> days;
  for (const ItemRun& run : RunsOf(script)) days.push_back(UtcText(run.slot).substr(0, 10));
  EXPECT_THAT(days, ElementsAre("2026-01-02", "2026-01-06", "2026-01-09"));
}

TEST_F(Schedules, MissedSlotsMakeOneRun) {
  const std::string script = NewScript("n", "SELECT 1");
  Plan(script);
  now_ += 5 * kDay;
  Start();
  ResumeWork(*team_);
  Pass(0);
  Pass(kMinute);
  ASSERT_THAT(StatusesOf(script), ElementsAre("ok"));
  EXPECT_THAT(RunsOf(script)[0].notes, ElementsAre(HasSubstr("missed")));
  Pass(6 * kHour);
  EXPECT_THAT(StatusesOf(script), ElementsAre("ok", "ok"));
}

TEST_F(Schedules, ASlotIsSkippedAndRecordedWhileTheLastRunGoesOn) {
  const std::string script = NewScript("n", kEndless);
  Plan(script, "* * * * *");
  Tick(kMinute);
  AwaitRunning(script);
  Tick(kMinute);
  EXPECT_THAT(StatusesOf(script), ElementsAre("running", "skipped"));
  EXPECT_THAT([&] { DeleteItem(Ada(), script); }, IsRefusedWith("it is running"));
  StopWork(Ada(), RunsOf(script)[0].id);
  Pass(0);
  ChangeSql(Ada(), script, "SELECT 1");
  Pass(kMinute);
  EXPECT_THAT(StatusesOf(script), ElementsAre("failed", "skipped", "ok"));
}

TEST_F(Schedules, AFiringThatHadNotBegunRunsAfterARestart) {
  const std::string script = NewScript("n", "SELECT 1");
  Plan(script);
  now_ += 6 * kHour;
  ASSERT_EQ(FireDueSchedules(*team_->data_folder.Connect(), now_).size(), 1);
  for (int restart = 0; restart < 2; ++restart) {
    Start();
    ResumeWork(*team_);
    Pass(kMinute);
    EXPECT_THAT(StatusesOf(script), ElementsAre("ok"));
  }
}

TEST_F(Schedules, ARefusedFiringFailsWithItsReasonAndTheScheduleStays) {
  const std::string script = NewScript("n", "SELECT 1");
  Plan(script);
  const auto refusal = [&] {
    Pass(kDay);
    EXPECT_EQ(RunsOf(script).back().attempts, 0);
    return GetScript(Bo(), script).last_run.value().error;
  };
  SetGrant(Admin(), sales_, {ada_.id, {Level::kRun}});
  EXPECT_THAT(refusal(), HasSubstr("needs Edit on the folder 'Sales'"));
  SetGrant(Admin(), sales_, {ada_.id, {}});
  EXPECT_THAT(refusal(), HasSubstr("ada no longer has Run"));
  SetGrant(Admin(), sales_, {ada_.id, {Level::kEdit}});
  UpdateUser(Admin(), ada_.id, {.disabled = true});
  EXPECT_THAT(refusal(), HasSubstr("'ada' is disabled"));
  UpdateUser(Admin(), ada_.id, {.disabled = false});
  Pass(kDay);
  EXPECT_THAT(StatusesOf(script), ElementsAre("failed", "failed", "failed", "ok"));
}

TEST_F(Schedules, AnothersChangeSwitchesItOffAndTheAuthorsOwnDoesNot) {
  const std::string other = CreateFolder(Admin(), sales_, "Other", "").item.id;
  for (const User& user : {ada_, bo_}) SetGrant(Admin(), other, {user.id, {.connect = true}});
  Value settings = Value::Map();
  settings.Put("type") = Value::Text("postgres");
  settings.Put("url") = Value::Text("postgres://nobody@127.0.0.1:1/none");
  const std::string shop =
      CreateSharedConnection(Admin(), {.folder = other, .name = "shop"}, settings).shown.item.id;
  using Way = std::function<void(const Caller&, const std::string&)>;
  const std::vector<Way> ways = {
      [](const Caller& by, const std::string& id) { ChangeSql(by, id, "SELECT 2"); },
      [&](const Caller& by, const std::string& id) {
        Change(by, id, [&](ScriptContent& content) { content.sql.connection = shop; });
      },
      [&](const Caller& by, const std::string& id) {
        Change(by, id, [&](ScriptContent& content) { content.target_folder = other; });
      },
      [](const Caller& by, const std::string& id) { RestoreScript(by, id, 1, false); },
      [&](const Caller& by, const std::string& id) { UpdateItem(by, id, {.folder = other}); },
      [&](const Caller& by, const std::string& id) {
        const std::string around = CreateFolder(Admin(), sales_, NewId(), "").item.id;
        SetGrant(Admin(), around, {by.user.id, {Level::kManage}});
        UpdateItem(Ada(), id, {.folder = around});
        UpdateItem(by, around, {.folder = other});
      }};
  for (const Way& way : ways) {
    for (const Caller& by : {Ada(), Bo()}) {
      const std::string script = NewScript(NewId(), "SELECT 0");
      ChangeSql(Ada(), script, "SELECT 1");
      Plan(script);
      UpdateItem(Bo(), script, {.name = NewId(), .description = "Neither of these matters."});
      way(by, script);
      const std::vector<AuditEvent> events =
          ReadAuditLog(Admin(), {.event = "sql_script.schedule_off", .item = script});
      EXPECT_EQ(ScheduleOf(script).next == 0, by.user.name == "bo");
      ASSERT_EQ(events.size(), by.user.name == "bo" ? 1 : 0);
      if (events.empty()) continue;
      EXPECT_THAT(events[0].details.at("why"), testing::ContainsRegex("bo .* the script"));
      Pass(kDay);
      EXPECT_THAT(RunsOf(script), IsEmpty());
    }
  }
}

TEST_F(Schedules, AChangeToACellSwitchesOffItsGroupAndStopsItsFiring) {
  const std::string slow = NewScript("slow", kEndless);
  const std::string next = NewScript("next", "SELECT 1");
  const std::string group = NewGroup({{{{slow}}, {{next}}}});
  Plan(group);
  Tick(kDay);
  AwaitRunning(slow);
  ChangeSql(Bo(), next, "SELECT 2");
  Pass(0);
  EXPECT_EQ(ScheduleOf(group).switched_off, "bo changed the SQL of one of the group's cells");
  EXPECT_EQ(ScheduleOf(group).changed, next);
  EXPECT_THAT(RunsOf(group).at(0).error, HasSubstr("since bo changed"));
  EXPECT_THAT(StatusesOf(next), ElementsAre("skipped"));
  Plan(group);
  SaveFlowGroup(Bo(), group, {{{{next}}}, 30, 1});
  EXPECT_EQ(ScheduleOf(group).switched_off, "bo changed the flow group");
}

TEST_F(Schedules, OnlyWhoCouldRunItSetsOneAndOnlyAnEditorReplacesAnothers) {
  const std::string flow =
      CreateHostedFlow(Ada(), {.kind = ItemKind::kFlow, .folder = sales_, .name = "f"}).item.id;
  Plan(flow);
  SetGrant(Admin(), sales_, {bo_.id, {Level::kRun}});
  EXPECT_THAT([&] { DeleteSchedule(Bo(), flow); }, IsRefusedWith("needs Edit"));
  const std::string script = NewScript("n", "SELECT 1");
  EXPECT_THAT(
      [&] {
        SetSchedule(Bo(), {script, "@daily", "UTC"}, true);
      },
      IsRefusedWith("needs Edit"));
  EXPECT_THAT([&] { Plan(UploadCsv("u", "n\n1\n").shown.item.id); }, IsRefusedWith("from a file"));
  SetSchedule(Ada(), {flow, "@daily", "UTC"}, false);
  Pass(2 * kDay);
  EXPECT_THAT(RunsOf(flow), IsEmpty());
}

TEST_F(Schedules, OldRunsAreForgottenButForTheLastAndTheLastSuccess) {
  const std::string script = NewScript("n", "SELECT 1");
  for (const char* sql : {"SELECT 1", "SELECT 2", "SELECT error('a')", "SELECT error('b')"}) {
    ChangeSql(Ada(), script, sql);
    RunNow(script);
  }
  now_ += 89 * kDay;
  team_->Tidy();
  Pass(0);
  EXPECT_EQ(RunsOf(script).size(), 4);
  now_ += 2 * kDay;
  team_->Tidy();
  Pass(0);
  EXPECT_THAT(StatusesOf(script), ElementsAre("ok", "failed"));
  EXPECT_EQ(ValueOf("FROM n"), "2");
}

TEST_F(Schedules, AFlowThatIsInUseAtTheSweepIsSweptOnceItIsFree) {
  const std::string folder = team_->data_folder.FlowFolder(
      CreateHostedFlow(Ada(), {.kind = ItemKind::kFlow, .folder = sales_, .name = "f"}).item.id);
  const std::string unused = folder + "/.weir/objects/unused.parquet";
  {
    const store::Store running(folder, store::Store::Access::kWrite);
    WriteFile(unused, "");
    team_->Tidy();
    Pass(kMinute);
    EXPECT_TRUE(StatFile(unused));
  }
  team_->Tidy();
  Pass(0);
  EXPECT_FALSE(StatFile(unused));
}

}  // namespace
}  // namespace weir::team
