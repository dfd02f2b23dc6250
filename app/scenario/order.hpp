// Ids and dependencies, for steps, nodes and imported tasks alike.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "scenario/scenario.hpp"
#include "support/json.hpp"

namespace chika::bench {

// The ids must outlive the table. It is flat, as std::unordered_map doubled the time to link a million nodes.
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

// Puts each item after its prerequisites, keeping the given order where it can, and drops repeated prerequisites.
// A cycle is shown in a failure at the place of one of its items.
void SortByDependency(std::vector<Node>& nodes, std::span<const JsonValue> places);
void SortByDependency(std::vector<Step>& steps, std::span<const JsonValue> places);

}  // namespace chika::bench
