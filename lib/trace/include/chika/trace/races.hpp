#pragma once

#include <chika/trace/trace.hpp>

namespace chika::trace {

// Two accesses race if they overlap, at least one of them writes, and no dependency, spawn, wait, signal or common lock
// orders them. One Race stands for all racing pairs that have the same resource and the same two names.
struct Race {
    std::string resource;
    // The name of the job that was scheduled earlier. Code outside jobs is named after its scope or its thread.
    std::string first;
    std::string second;
    uint64_t count = 0;
    // The first racing pair, as indices into Trace::accesses.
    uint32_t firstAccess = 0;
    uint32_t secondAccess = 0;
    int64_t firstNs = 0;  // the time of firstAccess
    std::string finding{};
    std::string remedy{};
};

struct RaceReport {
    std::vector<Race> races;         // the commonest first
    std::vector<uint32_t> accesses;  // the index of every access that is part of a race, in ascending order
    std::string partial;             // why the search may have missed races; empty if it was complete
};

RaceReport FindRaces(const Trace& trace);

}  // namespace chika::trace
