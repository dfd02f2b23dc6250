#pragma once

#include <chika/trace/trace.hpp>

#include <string_view>

namespace chika::trace {

enum class UnfinishedState : uint8_t {
    Thread,  // in a wait, outside any job
    Waiting,
    Running,
    Ready,
    ReadyForMainThread,
    NeedsPrerequisites,
    NeedsChildren,
    Counter,
    Lock,
    Unknown,  // it was scheduled before the recording began
};

// Something that was pending when the recording stopped: an unfinished job, a waiting thread, or a lock that was being
// waited for.
struct Unfinished {
    std::string name;
    UnfinishedState state = UnfinishedState::Unknown;
    JobIndex job = kNone;
    std::vector<uint32_t> waitsFor{};  // indices into UnfinishedWork::all
};

struct UnfinishedWork {
    std::vector<Unfinished> all;  // the threads first
    // If the trace shows a hang, `stall` says who waits for whom, down to the cause. Otherwise it is empty.
    std::string stall;
    int64_t stalledSinceNs = 0;
    uint32_t stallCause = kNone;
    bool stallIsCycle = false;
};

// The result is empty if the capture lost its last events.
UnfinishedWork FindUnfinished(const Trace& trace);

// Returns the state as text for a report, such as "needs prerequisites".
std::string_view WordsFor(UnfinishedState state);

}  // namespace chika::trace
