// Ids and dependencies, for steps, nodes and imported tasks alike.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "scenario/scenario.hpp"
#include "support/json.hpp"

namespace chika::bench {

// The ids must outlive the table.
class IdTable {
public:
    // `noun` says in messages what the ids belong to: "step", "node of this step".
    IdTable(std::string_view noun, size_t expected) : m_noun(noun) { m_positions.reserve(expected); }

    // Fails at `place` if the id is taken.
    void Add(std::string_view id, uint32_t position, JsonValue place);
    // Fails at `place` if the id is unknown.
    uint32_t Find(std::string_view id, JsonValue place) const;

private:
    std::string_view m_noun;
    std::unordered_map<std::string_view, uint32_t> m_positions;
};

// An id is text or a whole number.
std::string ReadId(JsonValue value);

// Puts each item after its prerequisites, keeping the given order where it can, and drops repeated prerequisites.
// A cycle is shown in a failure at the place of one of its items.
void SortByDependency(std::vector<Node>& nodes, std::span<const JsonValue> places);
void SortByDependency(std::vector<Step>& steps, std::span<const JsonValue> places);

}  // namespace chika::bench
