#include "team/lineage/item_lineage.h"

#include <algorithm>
#include <map>
#include <set>

#include "base/enum_names.h"
#include "commands/flow_status.h"
#include "team/datasources/datasource_names.h"
#include "team/datasources/datasource_records.h"
#include "team/flows/flow_reads_and_writes.h"
#include "team/runs/queue_slot.h"
#include "team/schedules/schedule_records.h"

namespace weir::team {
namespace {

constexpr std::array<std::string_view, 4> kItemFreshnessNames = {"fresh", "behind", "failed",
                                                                 "never"};

constexpr std::array<std::string_view, 3> kDirectionNames = {"upstream", "downstream", "both"};

constexpr ItemKinds kDrawnKinds("item",
                                {ItemKind::kConnection, ItemKind::kDatasource, ItemKind::kScript,
                                 ItemKind::kFlow, ItemKind::kExtract, ItemKind::kFlowGroup});

using Ids = std::set<std::string>;

class LineageGraph {
 public:
  explicit LineageGraph(const Caller& caller) : caller_(caller), session_(caller) {
    std::vector<Item> items;
    SearchItems(session_.records(), std::nullopt, "", [&](Item item, bool) {
      if (kDrawnKinds.Has(item.kind) && session_.access().CanSee(item))
        items.push_back(std::move(item));
    });
    for (const Item& item : items) nodes_.emplace(item.id, Describe(item));
    for (const Item& item : items) AddEdgesOf(item);
    MarkBehind();
    MarkFailures();
  }

  // With the groups that run any of them.
  Ids Around(const std::string& focus, LineageDirection direction) const {
    Ids start = {focus};
    for (const LineageEdge& edge : edges_) {
      if (!edge.is_data && edge.from == focus) start.insert(edge.to);
    }
    Ids found = direction != LineageDirection::kDownstream ? Reach(start, upstream_) : Ids();
    if (direction != LineageDirection::kUpstream) found.merge(Reach(start, downstream_));
    for (const LineageEdge& edge : edges_) {
      if (!edge.is_data && found.contains(edge.to)) found.insert(edge.from);
    }
    return found;
  }

  // Of those in `only`, unless it is empty. Past the limit it keeps what hangs together, starting
  // at the focus, and what has no edge goes first.
  Lineage Part(const Ids& only, const std::string& focus) const {
    constexpr size_t kMostNodes = 500;
    Neighbours linked;
    for (const LineageEdge& edge : edges_)
      linked.insert({{edge.from, edge.to}, {edge.to, edge.from}});
    Lineage part;
    Ids taken;
    const auto take = [&](const std::string& id) {
      if ((only.empty() || only.contains(id)) && taken.insert(id).second)
        part.nodes.push_back(nodes_.at(id));
    };
    std::vector<std::string> starts;
    for (const auto& entry : nodes_) starts.push_back(entry.first);
    const auto place = [&](const std::string& id) {
      const ShownItem& shown = nodes_.at(id).shown;
      return std::tuple<bool, bool, const std::string&, const std::string&>(
          id != focus, !linked.contains(id), shown.path, shown.item.name);
    };
    std::ranges::sort(starts, {}, place);
    size_t next = 0;
    for (const std::string& start : starts) {
      for (take(start); next < part.nodes.size(); ++next) {
        const auto [first, end] = linked.equal_range(part.nodes[next].shown.item.id);
        for (auto other = first; other != end; ++other) take(other->second);
      }
    }
    part.total = part.nodes.size();
    part.nodes.resize(std::min(part.total, kMostNodes));
    std::ranges::sort(part.nodes, {},
                      [&](const LineageNode& node) { return place(node.shown.item.id); });
    Ids shown;
    for (const LineageNode& node : part.nodes) shown.insert(node.shown.item.id);
    for (const LineageEdge& edge : edges_) {
      if (shown.contains(edge.from) && shown.contains(edge.to)) part.edges.push_back(edge);
    }
    return part;
  }

 private:
  using Neighbours = std::multimap<std::string, std::string>;

  LineageNode Describe(const Item& item) const {
    SqliteDatabase& records = session_.records();
    LineageNode node{session_.Show(item)};
    if (item.kind == ItemKind::kConnection) return node;
    const std::optional<DatasourceRecord> record = FindDatasource(records, item.id);
    node.succeeded =
        record ? record->written : LastSuccessOf(records, item.id).value_or(ItemRun()).ended;
    node.has_contract = record && !DefinitionOf(records, item.id).empty();
    node.is_scheduled = FindSchedule(records, item.id).value_or(Schedule()).Fires();
    node.freshness = node.succeeded == 0 ? ItemFreshness::kNever : ItemFreshness::kFresh;
    return node;
  }

  // Those that a flow or an extract is judged in: of its datasources and its schedule, or else of
  // its last run. Any other item has only one, without a name.
  Ids EnvironmentsOf(const Item& item) const {
    if (!kFlowKinds.Has(item.kind)) return {""};
    SqliteDatabase& records = session_.records();
    Ids names;
    for (const auto& [datasource, record] : DatasourcesFrom(records, item.id))
      names.insert(record.origin.scope);
    if (const std::optional<Schedule> schedule = FindSchedule(records, item.id))
      names.insert(schedule->environment);
    if (names.empty()) names.insert(LastRunOf(records, item.id).value_or(ItemRun()).environment);
    return names;
  }

  void AddEdge(const std::string& from, const std::string& to, bool is_data = true) {
    if (!nodes_.contains(from) || !nodes_.contains(to)) return;
    if (!edges_.insert({from, to, is_data}).second || !is_data) return;
    downstream_.emplace(from, to);
    upstream_.emplace(to, from);
  }

  // Where the viewer has two of that name, it is the one that its author has.
  std::string Resolve(const DatasourceName& name, const std::string& author) const {
    std::vector<Item> found = MatchDatasources(session_.records(), session_.access(), name);
    if (found.size() > 1) {
      const FolderRights access(session_.records(),
                                FindUserNamed(session_.records(), author).value());
      found = MatchDatasources(session_.records(), access, name);
    }
    return found.size() == 1 ? found[0].id : "";
  }

  void AddEdgesOf(const Item& item) {
    SqliteDatabase& records = session_.records();
    if (item.kind == ItemKind::kDatasource) {
      // Several scripts may name it, and its origin is the one whose rows it has.
      AddEdge(FindDatasource(records, item.id).value_or(DatasourceRecord()).origin.item, item.id);
    } else if (item.kind == ItemKind::kFlowGroup) {
      for (const Item& cell : UsedBy(records, item.id)) AddEdge(item.id, cell.id, false);
    } else if (item.kind == ItemKind::kScript) {
      const ScriptVersion version = CurrentVersion(records, item.id);
      const ScriptContent& content = version.content;
      AddEdge(content.sql.connection, item.id);
      for (const DatasourceName& name : version.tables)
        AddEdge(Resolve(name, version.saved_by), item.id);
    } else if (item.kind != ItemKind::kConnection) {
      const FlowReach reach = ReachOf(caller_, item.id, {});
      for (const Item& read : reach.datasources) AddEdge(read.id, item.id);
      for (const Item& connection : UsedBy(records, item.id)) {
        const bool writes = reach.writes.contains(connection.name);
        if (writes) AddEdge(item.id, connection.id);
        if (!writes || reach.reads.contains(connection.name)) AddEdge(connection.id, item.id);
      }
    }
  }

  // It does not go through a connection: what is written there need not be what is read.
  Ids Reach(Ids found, const Neighbours& neighbours) const {
    std::vector<std::string> open(found.begin(), found.end());
    while (!open.empty()) {
      const auto [first, end] = neighbours.equal_range(open.back());
      open.pop_back();
      for (auto next = first; next != end; ++next) {
        const std::string& id = next->second;
        if (found.insert(id).second && nodes_.at(id).shown.item.kind != ItemKind::kConnection)
          open.push_back(id);
      }
    }
    return found;
  }

  // The item, and all that its runs in this environment lead to.
  Ids Fed(const std::string& item, const std::string& environment) const {
    Ids next;
    const auto [first, end] = downstream_.equal_range(item);
    for (auto edge = first; edge != end; ++edge) {
      const std::optional<DatasourceRecord> record =
          FindDatasource(session_.records(), edge->second);
      if (record && record->origin.scope == environment) next.insert(edge->second);
    }
    Ids found = Reach(environment.empty() ? Ids{item} : next, downstream_);
    found.insert(item);
    return found;
  }

  void MarkBehind() {
    Ids behind;
    for (const auto& [from, to] : downstream_) {
      const LineageNode& read = nodes_.at(from);
      if (read.shown.item.kind != ItemKind::kDatasource || edges_.contains({to, from})) continue;
      for (const std::string& environment : EnvironmentsOf(nodes_.at(to).shown.item)) {
        const std::optional<ItemRun> success = LastRunIn(session_.records(), to, environment, true);
        if (read.succeeded > success.value_or(ItemRun()).started)
          behind.merge(Fed(to, environment));
      }
    }
    for (const std::string& id : behind) {
      if (nodes_.at(id).freshness == ItemFreshness::kFresh)
        nodes_.at(id).freshness = ItemFreshness::kBehind;
    }
  }

  // What comes from a failed run lacks the rows that the run should have brought.
  void MarkFailures() {
    std::vector<std::pair<std::string, ItemRun>> failures;
    for (const auto& [id, node] : nodes_) {
      for (const std::string& environment : EnvironmentsOf(node.shown.item)) {
        const std::optional<ItemRun> last =
            environment.empty() ? LastRunOf(session_.records(), id)
                                : LastRunIn(session_.records(), id, environment, false);
        if (last && last->status == ItemRun::Status::kFailed) failures.emplace_back(id, *last);
      }
    }
    std::ranges::stable_sort(failures, std::greater(),
                             [](const auto& it) { return it.second.ended; });
    for (const auto& [item, run] : failures) {
      LineageNode& node = nodes_.at(item);
      if (!node.failure) node.failure = {item, run.id, run.ended};
      node.freshness = ItemFreshness::kFailed;
    }
    for (const auto& [item, run] : failures) {
      for (const std::string& id : Fed(item, run.environment)) {
        LineageNode& node = nodes_.at(id);
        if (node.failure || !node.freshness) continue;
        node.failure = {item, run.id, run.ended};
        if (node.freshness == ItemFreshness::kFresh) node.freshness = ItemFreshness::kBehind;
      }
    }
  }

  const Caller& caller_;
  AuthorizedSession session_;
  std::map<std::string, LineageNode> nodes_;
  std::set<LineageEdge> edges_;
  Neighbours upstream_;
  Neighbours downstream_;
};

}  // namespace

std::string_view NameOf(ItemFreshness freshness) {
  return NameIn(kItemFreshnessNames, freshness);
}

LineageDirection LineageDirectionNamed(std::string_view name) {
  const auto direction = FindNamed<LineageDirection>(kDirectionNames, name);
  if (!direction) throw Error::Refused("the direction is upstream, downstream or both");
  return *direction;
}

Lineage GetLineage(const Caller& caller, const std::string& focus, LineageDirection direction) {
  if (!focus.empty()) AuthorizedSession(caller).Require(focus, kDrawnKinds, Level::kNone);
  return WithQueueSlot(caller.team.questions, caller, [&] {
    const LineageGraph graph(caller);
    return graph.Part(focus.empty() ? Ids() : graph.Around(focus, direction), focus);
  });
}

}  // namespace weir::team
