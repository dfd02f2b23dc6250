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
    Unknown,  // it was scheduled before the record
};

// A job that had not ended when the record stops, a thread that was waiting then, or a lock that was awaited.
struct Unfinished {
    std::string name;
    UnfinishedState state = UnfinishedState::Unknown;
    JobIndex job = kNone;
    std::vector<uint32_t> waitsFor{};  // others in the same list
};

struct UnfinishedWork {
    std::vector<Unfinished> all;  // the threads first
    // If the trace is of a hang: who waits for whom, down to the cause, and since when.
    std::string stall;
    int64_t stalledSinceNs = 0;
    uint32_t stallCause = kNone;
    bool stallIsCycle = false;
};

// Empty if the capture lost its last events.
UnfinishedWork FindUnfinished(const Trace& trace);

// As in "waits for prerequisites".
std::string_view WordsFor(UnfinishedState state);

}  // namespace chika::trace
