// Reads "ZONE CRON" lines, and runs the scheduler on them from one time to another, minute by
// minute on a clock of its own. Prints "LINE SLOT" for each firing. Times are seconds since 1970.

#include <iostream>

#include "team/auth/account_records.h"
#include "team/records/item_records.h"
#include "team/records/migrations.h"
#include "team/schedules/cron.h"
#include "team/schedules/schedule_records.h"

int main(int argc, char** argv) {
  if (argc != 3) return 2;
  const int64_t from = std::stoll(argv[1]) * 1000;
  const int64_t to = std::stoll(argv[2]) * 1000;
  weir::SqliteDatabase records(":memory:");
  weir::team::MigrateRecords(records);
  weir::team::PutUser(records, {.id = "user", .name = "user"});
  std::string zone;
  std::string cron;
  for (int line = 0; std::cin >> zone && std::getline(std::cin, cron); ++line) {
    const std::string id = std::to_string(line);
    weir::team::PutItem(records, {id, weir::team::ItemKind::kFlow, weir::team::kTopFolder, id});
    weir::team::PutSchedule(records,
                            {id, cron, zone, "", "user", weir::team::Cron(cron, zone).Next(from)});
  }
  for (int64_t now = from; now <= to; now += 60'000) {
    const std::vector<weir::team::ItemRun> runs = weir::team::FireDueSchedules(records, now);
    for (const weir::team::ItemRun& run : runs) {
      if (run.status == weir::team::ItemRun::Status::kWaiting)
        std::cout << run.item << ' ' << now / 1000 << '\n';
    }
    if (!runs.empty()) records.Run("DELETE FROM runs");
  }
}
