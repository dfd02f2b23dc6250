// A machine with a core for every thread, in virtual time. Each thread is a fiber with a clock of its own, and the
// earliest runs next. Memory is sequentially consistent: weaker orders are for the model checks.
#pragma once

#include "costs.hpp"

#include <cstdint>
#include <span>

namespace chika::jobs::simulation {

// Faults that CMakeLists.txt plants in a copy of queues/sleepers.hpp.
enum class Fault : uint8_t { None, NoLookBeforeSleep, NoLookByLastSearcher };
bool IsPlanted(Fault fault);

struct Settings {
    Costs costs{};
    uint32_t cpus = 1024;  // only what the library is told
    // If not 0, threads stall at atomic operations, and futexes and a weak compare-and-swap fail for no reason, as
    // drawn from it.
    uint64_t seed = 0;
    Fault fault = Fault::None;
};

constexpr int kHangExitCode = 3;

// Runs `main` as the first thread, once in a process. Exits with kHangExitCode if all threads sleep or none ends.
void Simulate(const Settings& settings, void (*main)(void*), void* argument);

// The rest is for simulated threads.
void Sleep(double nanoseconds);
// Blocks until `word`, which only Increment changes, is at least `least`. It gives the scheduler no help.
void AwaitAtLeast(const uint32_t& word, uint32_t least);
void Increment(uint32_t& word);

struct LineCounts {
    uintptr_t address = 0;
    uint32_t transfers = 0;
    uint32_t writeTransfers = 0;
    uint32_t writers = 0;
};

struct Counts {
    uint64_t accesses = 0;
    uint64_t transfers = 0;
    uint32_t wakeUps = 0;
    uint32_t wakeUpDepth = 0;  // the longest chain of threads that woke each other, up to any but the first
};

void ResetCounts();
void ForgetWhoWokeWhom();
// Also fills `hottest` with the lines that were most often taken for a write, the hottest first.
Counts ReadCounts(std::span<LineCounts> hottest = {});

}  // namespace chika::jobs::simulation
