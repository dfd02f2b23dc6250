#pragma once

#include <chika/trace/trace.hpp>

namespace chika::trace {

// Two accesses race if they overlap, one of them writes, and no dependency, spawn, wait, signal or common lock orders
// them. This is all such pairs between code of two names.
struct Race {
    std::string resource;
    std::string first;  // the one that was scheduled earlier; a scope or a thread, for code outside jobs
    std::string second;
    uint64_t count = 0;
    // The first such pair, in Trace::accesses.
    uint32_t firstAccess = 0;
    uint32_t secondAccess = 0;
    int64_t firstNs = 0;  // the time of firstAccess
    std::string finding{};
    std::string remedy{};
};

struct RaceReport {
    std::vector<Race> races;         // the commonest first
    std::vector<uint32_t> accesses;  // each one in any race, in order
    std::string partial;             // why there may be more, if there may
};

RaceReport FindRaces(const Trace& trace);

}  // namespace chika::trace
