// Every atomic that threads order themselves by is an `Atomic`, and the protocols are templates over a `Sync` policy,
// so that the model checker and the soak run the real code.
#pragma once

#include "platform/cpu.hpp"
#include "platform/futex.hpp"
#include "platform/threads.hpp"

#include <atomic>
#include <cstddef>
#include <cstdint>

#ifdef CHIKA_SYNC_HEADER
#include CHIKA_SYNC_HEADER
#endif

namespace chika::jobs::detail {

constexpr auto kRelaxed = std::memory_order_relaxed;
constexpr auto kAcquire = std::memory_order_acquire;
constexpr auto kRelease = std::memory_order_release;
constexpr auto kAcqRel = std::memory_order_acq_rel;
constexpr auto kSeqCst = std::memory_order_seq_cst;

// Two lines, because processors fetch them in pairs.
constexpr size_t kFalseSharingRange = 128;

template <class T>
#ifdef CHIKA_SYNC_HEADER
using Atomic = SwappedAtomic<T>;
#else
using Atomic = std::atomic<T>;
#endif

// Carries one wake-up at a time to one thread.
class Signal {
public:
    void Post() { Raise(kPosted); }
    // Ends a WaitOrInterrupt, or else the next one. Any number may be sent.
    void Interrupt() { Raise(kInterrupted); }

    void Wait() {
        while (!WaitOrInterrupt()) {
        }
    }
    // True if it was posted. May give up early. A limit of 0 means none.
    bool WaitOrInterrupt(uint32_t limitMicroseconds = 0) {
        if (m_word.load(kRelaxed) == 0) platform::SleepWhileEqual(&m_word, 0, limitMicroseconds);
        return (m_word.exchange(0, kAcquire) & kPosted) != 0;
    }

private:
    static constexpr uint32_t kPosted = 1;
    static constexpr uint32_t kInterrupted = 2;

    // The sleeper may destroy the signal as soon as the bit is set.
    void Raise(uint32_t bit) {
        if (m_word.fetch_or(bit, kRelease) == 0) platform::WakeAddress(&m_word);  // pairs with WaitOrInterrupt
    }

    Atomic<uint32_t> m_word{0};
};

// For waiting out another thread's few instructions, even if it has lost its core.
class Backoff {
public:
    void Wait() {
        if (m_pauses++ < 64) {
            platform::Pause();
        } else {
            platform::YieldThread();
        }
    }

private:
    uint32_t m_pauses = 0;
};

// Unlike std::mutex it spins before it sleeps, and a forked child can reset it.
class Mutex {
public:
    void lock() {
        for (int tries = 0; tries < 64; ++tries) {
            uint32_t seen = tries == 0 ? kFree : m_word.load(kRelaxed);
            if (seen == kFree && m_word.compare_exchange_strong(seen, kHeld, kAcquire, kRelaxed)) return;
            platform::Pause();
        }
        while (m_word.exchange(kWanted, kAcquire) != kFree) platform::SleepWhileEqual(&m_word, kWanted);
    }
    bool try_lock() {
        uint32_t seen = kFree;
        return m_word.compare_exchange_strong(seen, kHeld, kAcquire, kRelaxed);
    }
    void unlock() {
        if (m_word.exchange(kFree, kRelease) == kWanted) platform::WakeAddress(&m_word);  // pairs with lock
    }
    void ResetAfterFork() { m_word.store(kFree, kRelaxed); }

private:
    static constexpr uint32_t kFree = 0;
    static constexpr uint32_t kHeld = 1;
    static constexpr uint32_t kWanted = 2;

    Atomic<uint32_t> m_word{kFree};
};

struct Sync {
    template <class T>
    using Atomic = detail::Atomic<T>;
    using Signal = detail::Signal;
    using Backoff = detail::Backoff;
    static void YieldThread() { platform::YieldThread(); }
};

}  // namespace chika::jobs::detail
