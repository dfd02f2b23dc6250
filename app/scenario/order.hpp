// Ids and dependencies, for steps, nodes and imported tasks alike.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "scenario/scenario.hpp"
#include "support/json.hpp"

namespace chika::bench {

// Maps ids to positions. The id strings must outlive the table. It uses open addressing, because linking a million
// nodes takes twice as long with std::unordered_map.
class IdTable {
public:
    // `noun` says in messages what the ids belong to: "step", "node of this step". Positions are below `count`.
    IdTable(std::string_view noun, size_t count);

    // Fails at `place` if the id is taken.
    void Add(std::string_view id, uint32_t position, JsonValue place);
    // Fails at `place` if the id is unknown.
    uint32_t Find(std::string_view id, JsonValue place) const;

private:
    struct Slot {
        static constexpr uint32_t kEmpty = UINT32_MAX;
        uint32_t hash = 0;
        uint32_t position = kEmpty;
    };

    // The slot that holds the id, or the empty one where it belongs.
    size_t SlotFor(std::string_view id, uint32_t hash) const;

    std::string_view m_noun;
    std::vector<std::string_view> m_ids;  // by position
    std::vector<Slot> m_slots;
};

// An id is text or a whole number.
std::string ReadId(JsonValue value);

// Sorts the items topologically, keeping the given order where possible, and removes duplicate prerequisites. If there
// is a cycle, throws an InputError that lists it and points to one of its items in the file.
void SortByDependency(std::vector<Node>& nodes, std::span<const JsonValue> places);
void SortByDependency(std::vector<Step>& steps, std::span<const JsonValue> places);

}  // namespace chika::bench
