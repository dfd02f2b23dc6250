// Why one recorded run is slower than another.
#pragma once

#include <chika/trace/trace.hpp>

#include <string_view>

namespace chika::trace {

enum class ChangeKind : uint8_t { Work, Dependency, Lock, Blocked, Queue, Scheduler };
inline constexpr std::string_view kChangeKindWords[] = {"work", "dependency", "lock", "blocked", "queue", "scheduler"};

struct Change {
    std::string name;  // of the job, the scope or the lock, or "A:B" if B now waits for A
    ChangeKind kind = ChangeKind::Work;
    int64_t ns = 0;          // what it adds to the mean frame, or to the run if either trace has no frames
    std::string sentence{};  // it quotes names from the traces
};

// Returns the changes, with the most costly first. The cost of a change is found by undoing it alone in a simulation of
// the later run. The figures therefore exclude preemption, and need not add up to the total difference. For traces from
// another tool, they are simply the increases in each name's self time.
std::vector<Change> ExplainChanges(const Trace& before, const Trace& after);

}  // namespace chika::trace
