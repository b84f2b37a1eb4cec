#include "team/schedules/cron.h"

#include <gmock/gmock.h>

#include "base/diagnostic.h"

namespace weir::team {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

// The next ones after a time in UTC, as the zone's clocks show them.
std::vector<std::string> FiringTimes(const char* text, const char* zone, const char* after,
                                     int count) {
  cctz::time_zone local;
  cctz::time_point<std::chrono::milliseconds> at;
  EXPECT_TRUE(cctz::load_time_zone(zone, &local));
  EXPECT_TRUE(cctz::parse("%Y-%m-%d %H:%M", after, cctz::utc_time_zone(), &at));
  const Cron cron(text, zone);
  std::vector<std::string> firings;
  while (count-- > 0) {
    at = decltype(at)(std::chrono::milliseconds(cron.Next(at.time_since_epoch().count())));
    firings.push_back(cctz::format("%a %Y-%m-%d %H:%M%Ez", at, local));
  }
  return firings;
}

TEST(Cron, ATimeThatDoesNotExistFiresWhenTheGapEnds) {
  EXPECT_THAT(FiringTimes("30 2 * * *", "Europe/Rome", "2026-03-28 00:00", 3),
              ElementsAre("Sat 2026-03-28 02:30+01:00", "Sun 2026-03-29 03:00+02:00",
                          "Mon 2026-03-30 02:30+02:00"));
  EXPECT_THAT(FiringTimes("0,30 2,3 * * *", "Europe/Rome", "2026-03-29 00:00", 2),
              ElementsAre("Sun 2026-03-29 03:00+02:00", "Sun 2026-03-29 03:30+02:00"));
}

TEST(Cron, ATimeThatComesTwiceFiresOnce) {
  EXPECT_THAT(FiringTimes("30 2 * * *", "Europe/Rome", "2026-10-24 12:00", 2),
              ElementsAre("Sun 2026-10-25 02:30+02:00", "Mon 2026-10-26 02:30+01:00"));
  EXPECT_THAT(FiringTimes("30 2 * * *", "Europe/Rome", "2026-10-25 01:10", 1),
              ElementsAre("Mon 2026-10-26 02:30+01:00"));
}

TEST(Cron, EveryHourFollowsTheClock) {
  EXPECT_THAT(FiringTimes("30 * * * *", "Europe/Rome", "2026-10-25 00:00", 2),
              ElementsAre("Sun 2026-10-25 02:30+02:00", "Sun 2026-10-25 02:30+01:00"));
  EXPECT_THAT(FiringTimes("30 * * * *", "Europe/Rome", "2026-03-29 00:00", 2),
              ElementsAre("Sun 2026-03-29 01:30+01:00", "Sun 2026-03-29 03:30+02:00"));
}

TEST(Cron, EitherDayMatchesWhenBothAreSet) {
  EXPECT_THAT(FiringTimes("0 0 13 * fri", "UTC", "2026-01-08 00:00", 3),
              ElementsAre("Fri 2026-01-09 00:00+00:00", "Tue 2026-01-13 00:00+00:00",
                          "Fri 2026-01-16 00:00+00:00"));
  EXPECT_THAT(FiringTimes("0 0 */2 * 5", "UTC", "2026-01-08 00:00", 2),
              ElementsAre("Fri 2026-01-09 00:00+00:00", "Fri 2026-01-23 00:00+00:00"));
  EXPECT_THAT(FiringTimes("0 0 29 feb *", "UTC", "2096-03-01 00:00", 1),
              ElementsAre("Fri 2104-02-29 00:00+00:00"));
}

TEST(Cron, ReadsInPlainWords) {
  for (const auto& [text, reading] : std::vector<std::pair<const char*, const char*>>{
           {"0 6 * * 1-5", "At 06:00, on Monday to Friday"},
           {" 30  6,18\t* * SAT-SUN ", "At 06:30 and 18:30, on Saturday and Sunday"},
           {"* * * * *", "Every minute, every day"},
           {"*/15 9-17 * * *", "Every 15 minutes of hours 9 to 17, every day"},
           {"*/25 * * * 0", "At minute 0, 25 and 50 of every hour, on Sunday"},
           {"0 6 * * sun/3", "At 06:00, on Wednesday, Saturday and Sunday"},
           {"@yearly", "At 00:00, on day 1 of the month, in January"},
           {"0 0 1,15 * 7", "At 00:00, on day 1 and 15 of the month and also on Sunday"},
           {"0 0 1-31 * 1", "At 00:00, every day"}})
    EXPECT_EQ(Cron(text, "UTC").Description(), reading);
}

TEST(Cron, SaysWhatIsWrong) {
  for (const auto& bad : std::vector<std::array<const char*, 3>>{
           {"0 6 * *", "UTC", "five fields, not 4"},
           {"0 0 6 * * *", "UTC", "five fields, not 6"},
           {"60 * * * *", "UTC", "the minute is from 0 to 59, not '60'"},
           {"* * * * 1,,2", "UTC", "not ''"},
           {"* * * * 1,", "UTC", "comma"},
           {"*/0 * * * *", "UTC", "a step of the minute"},
           {"* 17-9 * * *", "UTC", "backwards"},
           {"* *-5 * * *", "UTC", "not '*'"},
           {"0 0 30 2 *", "UTC", "such a day"},
           {"0 0 * * *", "Europe/Atlantis", "no time zone"},
           {"0 0 * * *", "Europe", "no time zone"},
           {"0 0 * * *", "/etc/localtime", "no time zone"},
           {"0 0 * * *", "localtime", "no time zone"}})
    EXPECT_THAT([&] { return Cron(bad[0], bad[1]); }, ThrowsMessage<Error>(HasSubstr(bad[2])));
}

}  // namespace
}  // namespace weir::team
