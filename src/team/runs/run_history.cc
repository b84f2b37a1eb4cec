#include "team/runs/run_history.h"

#include "team/runs/run_launcher.h"

namespace weir::team {

std::vector<ListedRun> ListWork(const Caller& caller, const RunFilter& filter) {
  constexpr size_t kPage = 100;
  const AuthorizedSession session(caller);
  std::map<std::string, std::optional<Item>> items;
  std::vector<ListedRun> runs;
  ListRuns(session.records(), filter, [&](ItemRun run) {
    const auto [item, is_new] = items.try_emplace(run.item);
    if (is_new) item->second = session.FindVisible(run.item);
    if (item->second)
      runs.push_back({session.Show(std::move(run)), session.Show(item->second.value())});
    return runs.size() < kPage;
  });
  return runs;
}

RunDetails GetWorkDetails(const Caller& caller, const std::string& id) {
  const ItemRun run = GetWork(caller, id);
  const AuthorizedSession session(caller);
  const std::string& seen = session.FindVisible(run.item) ? run.item : run.datasource;
  RunDetails details{{run, session.Show(session.Require(seen, kAllKinds, Level::kView))},
                     LogOf(session.records(), id)};
  if (!run.sources.empty()) details.log.text.clear();
  if (!session.FindVisible(run.datasource)) details.log.findings.clear();
  for (const ItemRun& cell : CellsOf(session.records(), id)) {
    const std::optional<Item> item = session.FindVisible(cell.item);
    details.cells.emplace_back(session.Show(cell),
                               item ? std::optional(session.Show(*item)) : std::nullopt);
  }
  return details;
}

}  // namespace weir::team
