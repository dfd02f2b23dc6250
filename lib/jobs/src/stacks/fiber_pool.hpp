#pragma once

#include "platform/sync.hpp"
#include "stacks/stack.hpp"

#include <cstdint>

namespace chika::jobs::detail {

// Makes a job system's fibers on demand, keeps those that no thread needs, and frees those that stay unused.
class FiberPool {
public:
    // The few unused fibers that one thread keeps to itself.
    class Cache {
        friend class FiberPool;

        Stack* m_first = nullptr;
        uint32_t m_size = 0;
    };

    // `allowance` is the number of bytes that each job must find free. Every fiber begins in `entry`. The pool never
    // has more than `most`, and frees those that have been unused for `idleTicks`.
    FiberPool(size_t allowance, void (*entry)(void* stack), uint32_t most, uint64_t idleTicks);
    FiberPool(const FiberPool&) = delete;
    FiberPool& operator=(const FiberPool&) = delete;
    ~FiberPool();

    [[nodiscard]] size_t StackSize() const { return m_size; }
    // How many fibers exist, in use or not.
    [[nodiscard]] uint32_t Count() const { return m_count.load(kRelaxed); }

    // Returns null if there is no unused fiber.
    Stack* TakeUnused(Cache& cache);
    // Returns null if the operating system has no memory for it.
    Stack* Make();
    // The fiber may still be running. So it stays in the cache, and an older one goes where other threads can take it.
    void Give(Cache& cache, Stack& stack);

    // Whether Trim may have something to do, now or later.
    [[nodiscard]] bool HasUnused() const { return m_unusedCount.load(kRelaxed) != 0; }
    // Frees a few of the fibers that have long been unused, and so takes little time. Returns true if more are due.
    bool Trim(uint64_t now);
    // The same for a thread that has better things to do. It does nothing if Trim has been called just now.
    void TrimNowAndThen(uint64_t now) {
        if (TicksApart(now, m_trimmedAt.load(kRelaxed)) > m_idleTicks / 128) Trim(now);
    }

    // Each is true only the first time, so that the user hears of it once.
    bool NoteLimitPassed() { return !m_hasPassedLimit.exchange(true, kRelaxed); }
    bool NoteRefusal() { return !m_hasBeenRefused.exchange(true, kRelaxed); }

    void ShowToLeakChecker();

private:
    // The counter of ticks may have been reset between the two readings.
    static uint64_t TicksApart(uint64_t a, uint64_t b) { return a > b ? a - b : b - a; }
    static Stack* PopFrom(Stack*& list);
    static void PushOn(Stack*& list, Stack& stack);
    Stack* PopUnused();
    void Unlink(const Stack& stack);
    void Free(Stack& stack) const;

    void (*const m_entry)(void*);
    const size_t m_size;
    const uint32_t m_most;
    const uint64_t m_idleTicks;
    Atomic<uint32_t> m_count{0};
    Atomic<uint32_t> m_unusedCount{0};
    Atomic<uint64_t> m_trimmedAt{0};
    Atomic<bool> m_hasPassedLimit{false};
    Atomic<bool> m_hasBeenRefused{false};

    Mutex m_mutex;  // guards the rest
    Stack* m_unused = nullptr;
    Stack* m_newestMade = nullptr;
    // Time is cut into periods of m_idleTicks. As many fibers as were unused all through one period are then due.
    uint64_t m_periodStart = 0;
    uint32_t m_fewestUnused = 0;
    uint32_t m_due = 0;
};

}  // namespace chika::jobs::detail
