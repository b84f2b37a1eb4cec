#include "team/sample_folder.h"

#include <algorithm>
#include <array>

#include "team/datasources/datasource_writes.h"
#include "team/folders/folder_grants.h"
#include "team/folders/folders_and_items.h"
#include "team/records/temporary_folder.h"

namespace weir::team {
namespace {

struct SampleTable {
  const char* name;
  bool is_private;
  const char* description;
  const char* sql;
};

// Each value comes from its row's number, so that every server has the same.
constexpr std::array<SampleTable, 4> kTables = {{
    {"products", false, "What the sample shop sells.",
     R"(SELECT i AS id,
          ['Oak', 'Linen', 'Copper', 'Slate', 'Wool'][1 + i % 5] || ' ' ||
            ['lamp', 'stool', 'tray', 'shelf', 'basket', 'bowl', 'rug', 'clock'][1 + i % 8] AS name,
          ['Lighting', 'Furniture', 'Kitchen', 'Furniture', 'Storage', 'Kitchen', 'Textiles', 'Decor'][1 + i % 8] AS category,
          (9.9 + i * 37 % 140)::DECIMAL(8, 2) AS list_price
        FROM range(1, 41) t(i))"},
    {"customers", false, "The sample shop's accounts.",
     R"(SELECT i AS id, 'Account ' || lpad(i::TEXT, 4, '0') AS name,
          ['Lyon', 'Porto', 'Graz', 'Leeds', 'Malmö', 'Gdańsk', 'Turin'][1 + i * i % 101 % 7] AS city,
          ['FR', 'PT', 'AT', 'GB', 'SE', 'PL', 'IT'][1 + i * i % 101 % 7] AS country,
          DATE '2020-01-01' + (i * 53 % 1090)::INTEGER AS joined_on
        FROM range(1, 1201) t(i))"},
    {"orders", true, "One row for each order.",
     R"(SELECT i AS id, 1 + i * 7919 % 1200 AS customer_id,
          DATE '2023-01-01' + ((i - 1) * 1127 // 20000)::INTEGER AS ordered_on,
          ['web', 'web', 'web', 'web', 'store', 'store', 'store', 'marketplace', 'marketplace', 'phone', 'partner'][1 + i * i % 9973 % 11] AS channel,
          CASE WHEN i * 31 % 97 < 6 THEN 'cancelled' WHEN i > 19900 THEN 'paid' ELSE 'delivered' END AS status
        FROM range(1, 20001) t(i))"},
    {"order_rows", true, "One row for each product in an order.",
     R"(SELECT i AS order_id, 1 + (i * i % 1009 + line * 7) % 40 AS product_id, 1 + (i + line) * 13 % 17 % 4 AS quantity,
          (9.9 + product_id * 37 % 140)::DECIMAL(8, 2) AS unit_price,
          [0, 0, 0, 5, 10, 20][1 + i * 11 % 29 % 6] AS discount_pct
        FROM range(1, 20001) t(i), range(4) l(line) WHERE line <= i * 5 % 23 % 4 ORDER BY i, line)"},
}};

}  // namespace

void AddSampleFolder(Team& team) {
  const std::shared_ptr<SqliteDatabase> records = team.data_folder.Connect();
  if (FindItem(*records, kTopFolder, ItemKind::kFolder, "Sample")) return;
  const std::vector<User> users = AllUsers(*records);
  const Caller admin{team, *std::ranges::find_if(users, [](const User& user) {
                       return user.is_admin && !user.disabled;
                     })};
  const std::string sample =
      CreateFolder(admin, kTopFolder, "Sample", "A made-up shop, to try things on.").item.id;
  const std::string open =
      CreateFolder(admin, sample, "Shared tables", "What everyone may read.").item.id;
  const std::string closed = CreateFolder(admin, sample, "Private tables", "Its orders.").item.id;
  SetGrant(admin, open, {kEveryone, {Level::kView}});
  for (const SampleTable& table : kTables) {
    const std::shared_ptr<const std::string> folder = NewWorkFolder(team.data_folder);
    AuthorizedQuery query(admin, std::vector<protocol::Relation>{{.sql = table.sql}}, *folder);
    ActiveRun run{{.id = NewId(), .user = admin.user.name, .started = team.now()}};
    Publish(admin, StoreRows(query, *folder),
            {.kind = Origin::Kind::kUpload, .subject = "sample data"}, run,
            [&](AuthorizedSession& session) {
              Item item = session.Create(ItemKind::kDatasource, table.is_private ? closed : open,
                                         table.name, table.description);
              run.item = item.id;
              return item;
            });
  }
}

}  // namespace weir::team
