#include "team/startup.h"

#include "base/diagnostic.h"
#include "base/log.h"
#include "team/auth/administration.h"
#include "team/auth/sign_in.h"
#include "team/flows/result_source_migration.h"
#include "team/sample_folder.h"
#include "team/schedules/schedules.h"

namespace weir::team {

void PrepareTeam(Team& team, const commands::HostingOptions& hosting, const std::string& password,
                 const std::function<void(const std::string&)>& on_new_password) {
  MigrateResultSources(team);
  if (const std::optional<std::string> made = AddFirstAdmin(team, password)) {
    on_new_password(*made);
  } else if (hosting.reset_admin) {
    if (password.empty())
      throw Error::Refused("--reset-admin takes the new password from WEIR_ADMIN_PASSWORD");
    ResetAdmin(team, password);
  }
  if (hosting.sample) AddSampleFolder(team);
}

void StartUnattendedWork(Team& team) {
  if (const int64_t paused = CountPausedSchedules(*team.data_folder.Connect())) {
    Log("warning", "paused",
        {{"schedules", paused},
         {"message",
          "the schedules of this restored backup wait for an administrator to resume them"}});
  }
  ResumeWork(team);
}

}  // namespace weir::team
