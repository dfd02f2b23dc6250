// Random programs, what a sequential model says of them, and a run on the real scheduler to compare with it.
#pragma once

#include <chika/jobs.hpp>

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

namespace chika::jobs::test {

struct Node {
    enum class Kind : uint8_t {
        Awaited,  // whoever schedules it also waits for it
        Child,
        Loop,     // awaited too
        Counter,  // only at the top; an outside thread signals it
    };

    Kind kind = Kind::Awaited;
    JobOptions options;
    bool throws = false;
    bool isolated = false;  // it is scheduled last of all, and awaited with WaitIsolated
    uint32_t chunks = 0;
    std::vector<uint32_t> after;  // earlier nodes of the same spawner
    std::vector<uint32_t> spawns;
    std::vector<uint32_t> waitsFor;  // top nodes, scheduled earlier or later
};

struct Program {
    std::vector<Node> nodes;
    std::vector<uint32_t> top;
};

// `pick(n)` gives a number below n, and the simplest program comes from all zeros. With `crossWaits`, jobs wait for
// arbitrary top jobs as well as their own spawns, but never in a cycle.
Program MakeProgram(const std::function<uint32_t(uint32_t)>& pick, uint32_t mostTopNodes, bool crossWaits);

// The fewest slots in which it must run without a refusal.
uint32_t SlotsNeeded(const Program& program);

// On the main thread. Gives the first difference from the model, or nothing.
std::string RunAndCompare(JobSystem& jobs, const Program& program);

// Outside threads submit more than fits, and race Cancel, Detach and ScheduleAfter with completion and with Shutdown.
// Gives what went wrong, or null.
const char* OverloadAndShutDown(JobSystem& jobs, JobShutdownPolicy policy, uint32_t rounds);

}  // namespace chika::jobs::test
