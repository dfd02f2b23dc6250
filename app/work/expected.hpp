// What a correct run leaves behind.
//
// Each task makes a token from its identity, its frame and the sum of its prerequisites' tokens, which it reads before
// its work and which they publish after theirs. A group's token is the sum of its tasks'. So a task that is lost,
// repeated or started early changes the count or the sum of its step's tokens.
#pragma once

#include <cstdint>
#include <vector>

#include "support/random.hpp"
#include "work/plan.hpp"

namespace chika::bench {

constexpr uint64_t VertexToken(const Vertex& vertex, uint32_t frame, uint64_t input) {
    return Mix(vertex.identity + frame * kGoldenStep + input);
}

constexpr uint64_t TaskToken(uint64_t vertexToken, uint32_t task) {
    return Mix(vertexToken + task);
}

// The sum over ranges is the same however they are cut, and takes no time for each item.
constexpr uint64_t RangeToken(uint64_t vertexToken, uint32_t begin, uint32_t end) {
    return TaskToken(vertexToken, end) - TaskToken(vertexToken, begin);
}

// Engines differ in how many chunks of a failing loop they run, so only the last, which throws, leaves a token.
inline bool LeavesOnlyLastToken(const Vertex& vertex) {
    return vertex.traits.fail && vertex.kind == VertexKind::Loop;
}

struct Tally {
    uint64_t runs = 0;
    uint64_t sum = 0;

    bool operator==(const Tally&) const = default;
};

struct Expected {
    std::vector<Tally> tallies;          // all of the plan's, for each frame
    std::vector<KernelAmounts> amounts;  // for each frame, of the tasks that run
    WorkDone work;                       // without the checksum, which comes from a real run
};

Expected WorkOutExpected(const Plan& plan);

}  // namespace chika::bench
