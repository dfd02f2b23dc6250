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

// The greatest first. Each change is undone by itself in a simulation of the later run, so the figures leave preemption
// out and need not add up. In another tool's traces they are just the rises in each name's own time.
std::vector<Change> ExplainChanges(const Trace& before, const Trace& after);

}  // namespace chika::trace
