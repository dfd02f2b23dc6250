// Computes what a correct run must produce, so that every run can be verified.
//
// Each task computes a token: a hash of its identity, its frame and the sum of its prerequisites' tokens. It reads
// those tokens before its work, and publishes its own afterwards. The token of a group is the sum of its tasks' tokens.
// A task that is lost, repeated or started early therefore changes the count or the sum of its step's tokens.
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

// The tokens of adjacent ranges form a telescoping sum. The total is therefore the same however the loop is split, and
// no work is needed for each item.
constexpr uint64_t RangeToken(uint64_t vertexToken, uint32_t begin, uint32_t end) {
    return TaskToken(vertexToken, end) - TaskToken(vertexToken, begin);
}

// Engines differ in how many chunks of a failing loop they run. Only the last chunk, which throws, is counted.
inline bool LeavesOnlyLastToken(const Vertex& vertex) {
    return vertex.traits.fail && vertex.kind == VertexKind::Loop;
}

struct Tally {
    uint64_t runs = 0;
    uint64_t sum = 0;

    bool operator==(const Tally&) const = default;
};

struct Expected {
    std::vector<Tally> tallies;          // one for each of Plan::groups, in each frame
    std::vector<KernelAmounts> amounts;  // for each frame, of the tasks that run
    WorkDone work;                       // without the checksum, which comes from a real run
};

Expected WorkOutExpected(const Plan& plan);

}  // namespace chika::bench
