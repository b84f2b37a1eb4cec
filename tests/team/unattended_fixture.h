#pragma once

#include <gmock/gmock.h>

#include "base/cancellation.h"
#include "team/datasources/datasource_names.h"
#include "team/flow_groups/flow_groups.h"
#include "team/runs/run_history.h"
#include "team/runs/run_launcher.h"
#include "team/schedules/schedules.h"
#include "team/scripts/saved_scripts.h"
#include "team/scripts/script_editor.h"
#include "team_fixture.h"

namespace weir::team {

constexpr int64_t kMinute = 60'000;
constexpr int64_t kHour = 60 * kMinute;
constexpr int64_t kDay = 24 * kHour;
constexpr const char* kEndless =
    "SELECT count(*) FROM range(100000000000) t(i) WHERE hash(i) % 7 = 0";

// Ada and Bo may edit the folder Sales.
class UnattendedTest : public TeamTest {
 protected:
  void SetUp() override {
    TeamTest::SetUp();
    ada_ = CreateUser(Admin(), "ada", {.password = "a long password"});
    bo_ = CreateUser(Admin(), "bo", {.password = "a long password"});
    for (const User& user : {ada_, bo_}) SetGrant(Admin(), sales_, {user.id, {Level::kEdit}});
  }
  void TearDown() override {
    for (const ItemRun& run : UnfinishedRuns(*team_->data_folder.Connect()))
      team_->stoppable_work.Stop(run.id);
    TeamTest::TearDown();
  }

  Caller Ada() const { return {*team_, ada_}; }
  Caller Bo() const { return {*team_, bo_}; }

  // Ada's. It writes the datasource of its own name.
  std::string NewScript(const std::string& name, const std::string& sql) const {
    return CreateScript(Ada(), {.folder = sales_, .name = name}, {{sql}, sales_, name})
        .shown.item.id;
  }
  static void Change(const Caller& caller, const std::string& script,
                     const std::function<void(ScriptContent&)>& change) {
    ScriptVersion version = GetScript(caller, script).current;
    change(version.content);
    SaveScript(caller, script, version.number, version.content);
  }
  static void ChangeSql(const Caller& caller, const std::string& script, const std::string& sql) {
    Change(caller, script, [&](ScriptContent& content) { content.sql.text = sql; });
  }
  std::string NewGroup(const GroupPlan& plan) const {
    return CreateFlowGroup(Ada(), {.folder = sales_, .name = NewId()}, plan).shown.item.id;
  }
  void Plan(const std::string& item, const std::string& cron = "0 6 * * *",
            const std::string& zone = "UTC") const {
    SetSchedule(Ada(), {item, cron, zone}, true);
  }
  Schedule ScheduleOf(const std::string& item) const {
    return GetAutomation(Admin(), item).schedule.value().schedule;
  }

  static void Await(const std::function<bool()>& is_so) {
    for (const Stopwatch waited; !is_so(); Sleep(std::chrono::milliseconds(5))) {
      if (waited.Milliseconds() > 60'000) throw Error::Failed("the test has waited a minute");
    }
  }
  void Tick(int64_t time) {
    now_ += time;
    FireSchedules(*team_);
  }
  // And lets all that it starts end.
  void Pass(int64_t time) {
    Tick(time);
    Await([&] { return team_->IsIdle(); });
  }
  ItemRun RunNow(const std::string& item) {
    const std::string run = StartWork(Ada(), item).id;
    Pass(0);
    return GetWork(Admin(), run);
  }
  // Oldest first.
  std::vector<ItemRun> RunsOf(const std::string& item) const {
    std::vector<ItemRun> runs;
    for (const ListedRun& listed : ListWork(Admin(), {.item = item}))
      runs.insert(runs.begin(), listed.run);
    return runs;
  }
  std::vector<std::string> StatusesOf(const std::string& item) const {
    std::vector<std::string> statuses;
    for (const ItemRun& run : RunsOf(item)) statuses.emplace_back(NameOf(run.status));
    return statuses;
  }
  void AwaitRunning(const std::string& item) const {
    Await([&] {
      return !ListWork(Admin(), {.item = item, .status = ItemRun::Status::kRunning}).empty();
    });
  }
  std::string ValueOf(const std::string& sql) const {
    return RunSql(Admin(), {{sql}}).rows.rows.at(0).at(0).value_or("NULL");
  }
  std::string DatasourceNamed(const std::string& name) const {
    const Caller admin = Admin();
    return ResolveDatasource(AuthorizedSession(admin), name).id;
  }

  User ada_;
  User bo_;
};

inline auto IsRefusedWith(const char* text) {
  return testing::ThrowsMessage<Error>(testing::HasSubstr(text));
}

}  // namespace weir::team
