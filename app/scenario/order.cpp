#include "scenario/order.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "support/text.hpp"

namespace chika::bench {
namespace {

uint32_t HashId(std::string_view id) {
    return static_cast<uint32_t>(std::hash<std::string_view>()(id));
}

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

// Returns each item's index in topological order. The depth-first search uses an explicit stack, because a chain may be
// millions of items long.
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
    const std::vector<uint32_t> ranks = RankByDependency(items, places);
    const auto renumber = [&](std::vector<uint32_t>& prerequisites) {
        for (uint32_t& prerequisite : prerequisites) prerequisite = ranks[prerequisite];
        std::ranges::sort(prerequisites);
        prerequisites.erase(std::unique(prerequisites.begin(), prerequisites.end()), prerequisites.end());
    };
    for (Item& item : items) {
        renumber(item.after);
        if constexpr (std::is_same_v<Item, Step>) renumber(item.afterPrevious);
    }
    if (std::ranges::is_sorted(ranks)) return;
    std::vector<Item> sorted(items.size());
    for (size_t i = 0; i < items.size(); ++i) sorted[ranks[i]] = std::move(items[i]);
    items = std::move(sorted);
}

}  // namespace

IdTable::IdTable(std::string_view noun, size_t count)
    : m_noun(noun), m_ids(count), m_slots(std::bit_ceil(2 * count + 1)) {}

size_t IdTable::SlotFor(std::string_view id, uint32_t hash) const {
    const size_t mask = m_slots.size() - 1;
    for (size_t index = hash & mask;; index = (index + 1) & mask) {
        const Slot slot = m_slots[index];
        if (slot.position == Slot::kEmpty || (slot.hash == hash && m_ids[slot.position] == id)) return index;
    }
}

void IdTable::Add(std::string_view id, uint32_t position, JsonValue place) {
    const uint32_t hash = HashId(id);
    Slot& slot = m_slots[SlotFor(id, hash)];
    if (slot.position != Slot::kEmpty) place.Fail(fmt::format("another {} already has the id {}", m_noun, Quoted(id)));
    slot = {hash, position};
    m_ids[position] = id;
}

uint32_t IdTable::Find(std::string_view id, JsonValue place) const {
    const uint32_t position = m_slots[SlotFor(id, HashId(id))].position;
    if (position != Slot::kEmpty) return position;
    std::vector<std::string_view> known = m_ids;
    std::erase(known, "");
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
