// Not instrumented. It also stands in for the library's platform/linux.cpp and platform/posix.cpp.
#include "machine.hpp"

#include "access.hpp"
#include "cache.hpp"
#include "platform/clock.hpp"
#include "platform/cpu.hpp"
#include "platform/fiber.hpp"
#include "platform/futex.hpp"
#include "queues/shuffler.hpp"
#include "work.hpp"
#include "worker/thread_locals.hpp"

#include <chika/profiler/detail/recorder.hpp>

#include <sys/mman.h>

#include <bit>
#include <cstdio>
#include <cstdlib>
#include <deque>
#include <limits>
#include <vector>

namespace chika::jobs::simulation {
namespace {

constexpr size_t kStackSize = size_t{4} << 20;
constexpr double kNever = std::numeric_limits<double>::infinity();
constexpr double kStartTime = 1e6;  // to the library, 0 is no time at all
constexpr uint64_t kMostSteps = 2'000'000'000;
constexpr uint64_t kMostSeededSteps = 200'000'000;

struct Thread {
    uint32_t core = 0;
    double clock = kStartTime;
    double storesDoneAt = 0;  // a store that misses holds up only the next locked access
    const void* sleepsOn = nullptr;
    uint32_t wakeUpDepth = 0;
    uint32_t hasEnded = 0;
    void (*run)(void*) = nullptr;
    void* argument = nullptr;
    void* stack = nullptr;
    platform::Fiber fiber;
    detail::ThreadLocals locals;
};

struct Turn {
    double time;
    Thread* thread;

    // For a heap with the earliest on top.
    bool operator<(const Turn& other) const {
        return time != other.time ? time > other.time : thread->core > other.thread->core;
    }
};

class Machine;
Machine* g_machine = nullptr;

class Machine {
public:
    explicit Machine(const Settings& chosen)
        : settings(chosen),
          cache(chosen.costs.transfer),
          m_random(chosen.seed, 0),
          m_stallOneIn(uint64_t{8} << m_random.Below(8)),
          m_longestStallBits(8 + m_random.Below(12)) {}

    void Run(void (*main)(void*), void* argument) {
        Start(main, argument);
        self = TakeEarliest();
        platform::Fiber::Switch(m_host, self->fiber);
    }

    Thread& Start(void (*run)(void*), void* argument) {
        Thread& thread = threads.emplace_back();
        thread.core = static_cast<uint32_t>(threads.size() - 1);
        thread.clock = self != nullptr ? self->clock : kStartTime;
        thread.run = run;
        thread.argument = argument;
        thread.stack = platform::Fiber::MapStack(kStackSize);
        if (thread.stack == nullptr || !thread.fiber.Start(thread.stack, kStackSize, Enter)) {
            platform::Abort("no memory for a simulated thread");
        }
        Queue(thread);
        return thread;
    }

    // Lets every thread run that is earlier by more than `slack`.
    void Spend(double nanoseconds, double slack = 0) {
        self->clock += nanoseconds;
        if (++m_steps > (m_random.IsOn() ? kMostSeededSteps : kMostSteps)) Hang("the threads run without end");
        if (m_turns.empty() || self->clock <= m_turns.front().time + slack) return;
        Queue(*self);
        SwitchToEarliest();
    }

    // False if the line had to come from another core.
    bool Touch(const volatile void* address, Access access) {
        ++counts.accesses;
        Thread& thread = *self;
        thread.clock += access == Access::Locked ? settings.costs.lockedAccess : settings.costs.access;
        // Every simulated thread has its own at this one address.
        if (reinterpret_cast<uintptr_t>(address) - m_locals < sizeof(detail::ThreadLocals)) return true;
        const Cache::Arrival arrival = cache.Request(address, access != Access::Load, thread.core, thread.clock);
        if (access != Access::Load) thread.storesDoneAt = std::max(thread.storesDoneAt, arrival.time);
        if (access != Access::Store) thread.clock = access == Access::Load ? arrival.time : thread.storesDoneAt;
        return arrival.isHit;
    }

    bool OneIn(uint64_t count) { return m_random.IsOn() && m_random.Below(count) == 0; }
    // As when a thread loses its core, for anything from a few instructions to longer than a search.
    double Stall() {
        if (!OneIn(m_stallOneIn)) return 0;
        return static_cast<double>(m_random.Below(uint64_t{2} << m_random.Below(m_longestStallBits)));
    }

    void SleepOn(const void* word, double limit) {
        self->sleepsOn = word;
        self->clock += limit;
        if (limit != kNever) Queue(*self);
        SwitchToEarliest();
        self->sleepsOn = nullptr;
    }

    // False if no thread sleeps there.
    bool Wake(const void* word, double delay) {
        for (Thread& thread : threads) {
            if (thread.sleepsOn != word) continue;
            if (std::erase_if(m_turns, [&](const Turn& turn) { return turn.thread == &thread; }) != 0) {
                std::make_heap(m_turns.begin(), m_turns.end());
            }
            thread.sleepsOn = nullptr;
            thread.clock = self->clock + delay;
            thread.wakeUpDepth = self->wakeUpDepth + 1;
            if (thread.core != 0) counts.wakeUpDepth = std::max(counts.wakeUpDepth, thread.wakeUpDepth);
            ++counts.wakeUps;
            Queue(thread);
            return true;
        }
        return false;
    }

    const Settings settings;
    Cache cache;
    Counts counts;
    std::deque<Thread> threads;
    Thread* self = nullptr;

private:
    static void Enter(void* /*stack*/) {
        Machine& machine = *g_machine;
        Thread& thread = *machine.self;
        thread.run(thread.argument);
        Increment(thread.hasEnded);
        if (thread.core == 0) platform::Fiber::Switch(thread.fiber, machine.m_host);
        machine.SwitchToEarliest();
    }

    [[noreturn]] static void Hang(const char* how) {
        std::printf("hang: %s\n", how);
        std::fflush(stdout);
        std::_Exit(kHangExitCode);
    }

    void Queue(Thread& thread) {
        m_turns.push_back({thread.clock, &thread});
        std::push_heap(m_turns.begin(), m_turns.end());
    }

    Thread* TakeEarliest() {
        if (m_turns.empty()) Hang("every thread is asleep");
        std::pop_heap(m_turns.begin(), m_turns.end());
        Thread* earliest = m_turns.back().thread;
        m_turns.pop_back();
        return earliest;
    }

    void SwitchToEarliest() {
        Thread& from = *std::exchange(self, TakeEarliest());
        if (self == &from) return;
        from.locals = std::exchange(detail::t_thread, self->locals);
        // All simulated threads share the profiler's thread-local state.
        const profiler::detail::StackSwitchScope profilersLocals;
        platform::Fiber::Switch(from.fiber, self->fiber);
    }

    detail::Shuffler m_random;
    uint64_t m_stallOneIn;
    uint64_t m_longestStallBits;
    uint64_t m_steps = 0;
    uintptr_t m_locals = reinterpret_cast<uintptr_t>(&detail::t_thread);
    std::vector<Turn> m_turns;
    platform::Fiber m_host;
};

const Costs& TheCosts() {
    return g_machine->settings.costs;
}

void Prefetch(const void* address, bool isWrite) {
    g_machine->cache.Request(address, isWrite, g_machine->self->core, g_machine->self->clock);
}

}  // namespace

void Simulate(const Settings& settings, void (*main)(void*), void* argument) {
    Machine machine(settings);
    g_machine = &machine;
    machine.Run(main, argument);
    g_machine = nullptr;
}

bool IsPlanted(Fault fault) {
    return g_machine->settings.fault == fault;
}

void PlainAccess(const volatile void* address, Access access) {
    if (g_machine != nullptr) g_machine->Touch(address, access);
}

void AtomicAccess(const volatile void* address, Access access) {
    if (g_machine == nullptr) return;
    // A load that hits may run ahead by as long as a write elsewhere would take to reach it, which saves most switches.
    const bool mayRunAhead = g_machine->Touch(address, access) && access == Access::Load;
    g_machine->Spend(g_machine->Stall(), mayRunAhead ? TheCosts().transfer : 0);
}

bool FailsForNoReason() {
    return g_machine != nullptr && g_machine->OneIn(16);
}

void Work(double nanoseconds) {
    g_machine->Spend(nanoseconds);
}

double NowInNanoseconds() {
    return g_machine->self->clock;
}

void Sleep(double nanoseconds) {
    g_machine->SleepOn(nullptr, nanoseconds);
}

void AwaitAtLeast(const uint32_t& word, uint32_t least) {
    while (word < least) g_machine->SleepOn(&word, kNever);
}

void Increment(uint32_t& word) {
    ++word;
    while (g_machine->Wake(&word, 0)) {
    }
}

void ResetCounts() {
    g_machine->counts = {};
    g_machine->cache.ForEachLine([](Cache::Line& line) { line.writers = line.transfers = line.writeTransfers = 0; });
}

void ForgetWhoWokeWhom() {
    for (Thread& thread : g_machine->threads) thread.wakeUpDepth = 0;
}

Counts ReadCounts(std::span<LineCounts> hottest) {
    Counts counts = g_machine->counts;
    g_machine->cache.ForEachLine([&](const Cache::Line& line) {
        counts.transfers += line.transfers;
        LineCounts next{line.number * Cache::kLineSize, line.transfers, line.writeTransfers,
                        static_cast<uint32_t>(std::popcount(line.writers))};
        for (LineCounts& kept : hottest) {
            if (next.writeTransfers > kept.writeTransfers) std::swap(next, kept);
        }
    });
    return counts;
}

}  // namespace chika::jobs::simulation

namespace chika::jobs {

using simulation::g_machine;
using simulation::TheCosts;

uint64_t detail::Ticks() noexcept {
    g_machine->self->clock += TheCosts().clockRead;
    return static_cast<uint64_t>(g_machine->self->clock);
}

namespace platform {

void Pause() {
    g_machine->Spend(TheCosts().pause, TheCosts().transfer);
}

void YieldThread() {
    g_machine->Spend(TheCosts().yield);
}

void PrefetchForWrite(const void* address) {
    simulation::Prefetch(address, true);
}

void PrefetchForRead(const void* address) {
    simulation::Prefetch(address, false);
}

void SleepWhileEqual(void* word, uint32_t value, uint32_t limitMicroseconds) {
    g_machine->Spend(TheCosts().yield + g_machine->Stall());
    if (*static_cast<uint32_t*>(word) != value || g_machine->OneIn(64)) return;
    g_machine->SleepOn(word, limitMicroseconds != 0 ? limitMicroseconds * 1000.0 : simulation::kNever);
}

void WakeAddress(void* word) {
    g_machine->Spend(g_machine->Stall());
    g_machine->Spend(g_machine->Wake(word, TheCosts().wakeDelay) ? TheCosts().wakeCall : TheCosts().yield);
}

bool Thread::Start(void (*run)(void*), void* argument, size_t /*extraStack*/) {
    m_run = run;
    m_argument = argument;
    m_handle = 1 + g_machine->Start([](void* self) { static_cast<const Thread*>(self)->Run(); }, this).core;
    return true;
}

void Thread::Join() {
    if (m_handle != 0) simulation::AwaitAtLeast(g_machine->threads[std::exchange(m_handle, 0) - 1].hasEnded, 1);
}

bool StartDetachedThread(void* (* /*run*/)(void*), void* /*argument*/) {
    Abort("a job that destroys its own system is not simulated");
}

StackBounds ThreadStackBounds() {
    return g_machine->self->fiber.Bounds();
}

uint32_t AllowedCpuCount() {
    return g_machine->settings.cpus;
}

uint32_t CpuQuota() {
    return 0;
}

uint32_t CurrentCpu() {
    return UINT32_MAX;
}

void MoveThreadToCpu(bool (* /*isWanted*/)(const void*, uint32_t), const void* /*argument*/) {}
void PinThread(uint32_t /*position*/) {}
void SpreadThread(uint32_t /*position*/) {}
void MoveThreadToBackground() {}
void NameThread(const char* /*name*/) {}
void AtFork(void (* /*before*/)(), void (* /*inParent*/)(), void (* /*inChild*/)()) {}

void* MapZeroedPages(size_t bytes) {
    void* pages = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    return pages == MAP_FAILED ? nullptr : pages;
}

void* ReservePages(size_t bytes) {
    return MapZeroedPages(bytes);
}

bool CommitPages(void* /*pages*/, size_t /*bytes*/) {
    return true;
}

// Addresses are never given back, so each run must make do with few.
size_t AddressSpaceLimit() {
    return size_t{1} << 30;
}

// The addresses stay taken, so that a late access faults.
void UnmapPages(void* pages, size_t bytes) {
    if (mmap(pages, bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED, -1, 0) != pages) {
        Abort("pages could not be given back");
    }
}

}  // namespace platform
}  // namespace chika::jobs
