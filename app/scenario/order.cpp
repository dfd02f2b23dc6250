#include "scenario/order.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "support/text.hpp"

namespace chika::bench {
namespace {

struct Visit {
    uint32_t item;
    uint32_t nextPrerequisite = 0;
};

template <class Item>
std::string ShowCycle(const std::vector<Item>& items, std::span<const Visit> cycle) {
    constexpr size_t kMostShown = 12;
    std::string shown;
    for (const Visit& visit : cycle.first(std::min(cycle.size(), kMostShown))) {
        shown += Quoted(items[visit.item].id) + " -> ";
    }
    if (cycle.size() > kMostShown) shown += fmt::format("({} more) -> ", FormatCount(cycle.size() - kMostShown));
    return fmt::format("a cycle, in which each waits for the next: {}{}", shown, Quoted(items[cycle[0].item].id));
}

// Each item's place in dependency order. The search keeps its own stack, as a chain may be millions long.
template <class Item>
std::vector<uint32_t> RankByDependency(const std::vector<Item>& items, std::span<const JsonValue> places) {
    constexpr uint32_t kUnseen = UINT32_MAX;
    constexpr uint32_t kOnPath = UINT32_MAX - 1;
    std::vector<uint32_t> ranks(items.size(), kUnseen);
    std::vector<Visit> path;
    uint32_t nextRank = 0;

    const auto enter = [&](uint32_t item) {
        if (ranks[item] == kOnPath) {
            places[item].Fail(ShowCycle(items, {std::ranges::find(path, item, &Visit::item), path.end()}));
        }
        if (ranks[item] != kUnseen) return;
        ranks[item] = kOnPath;
        path.push_back({item});
    };
    for (uint32_t start = 0; start < items.size(); ++start) {
        enter(start);
        while (!path.empty()) {
            Visit& visit = path.back();
            if (const auto& after = items[visit.item].after; visit.nextPrerequisite < after.size()) {
                enter(after[visit.nextPrerequisite++]);
            } else {
                ranks[visit.item] = nextRank++;
                path.pop_back();
            }
        }
    }
    return ranks;
}

template <class Item>
void SortItems(std::vector<Item>& items, std::span<const JsonValue> places) {
    std::vector<uint32_t> ranks = RankByDependency(items, places);
    for (Item& item : items) {
        for (uint32_t& prerequisite : item.after) prerequisite = ranks[prerequisite];
        std::ranges::sort(item.after);
        item.after.erase(std::unique(item.after.begin(), item.after.end()), item.after.end());
    }
    for (uint32_t i = 0; i < items.size(); ++i) {
        while (ranks[i] != i) {
            const uint32_t rank = ranks[i];
            std::swap(items[i], items[rank]);
            std::swap(ranks[i], ranks[rank]);
        }
    }
}

}  // namespace

void IdTable::Add(std::string_view id, uint32_t position, JsonValue place) {
    if (m_positions.emplace(id, position).second) return;
    place.Fail(fmt::format("another {} already has the id {}", m_noun, Quoted(id)));
}

uint32_t IdTable::Find(std::string_view id, JsonValue place) const {
    if (const auto found = m_positions.find(id); found != m_positions.end()) return found->second;
    std::vector<std::string_view> known;
    known.reserve(m_positions.size());
    for (const auto& entry : m_positions) known.push_back(entry.first);
    std::ranges::sort(known);
    place.Fail(fmt::format("no {} has the id {}{}", m_noun, Quoted(id), Suggest(id, known)));
}

std::string ReadId(JsonValue value) {
    if (value.Is(JsonKind::Number)) return std::to_string(value.AsCount());
    if (value.AsString().empty()) value.Fail("an id cannot be empty");
    return std::string(value.AsString());
}

void SortByDependency(std::vector<Node>& nodes, std::span<const JsonValue> places) {
    SortItems(nodes, places);
}

void SortByDependency(std::vector<Step>& steps, std::span<const JsonValue> places) {
    SortItems(steps, places);
}

}  // namespace chika::bench
