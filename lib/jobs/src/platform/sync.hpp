// The protocols are templates over a `Sync` policy, so that the model checker and the soak run the real code.
#pragma once

#include "platform/futex.hpp"

#include <atomic>
#include <cstddef>
#include <cstdint>

#ifdef CHIKA_SYNC_HEADER
#include CHIKA_SYNC_HEADER
#endif

namespace chika::jobs::detail {

inline constexpr auto kRelaxed = std::memory_order_relaxed;
inline constexpr auto kAcquire = std::memory_order_acquire;
inline constexpr auto kRelease = std::memory_order_release;
inline constexpr auto kAcqRel = std::memory_order_acq_rel;
inline constexpr auto kSeqCst = std::memory_order_seq_cst;

// Two lines, because processors fetch them in pairs.
inline constexpr size_t kFalseSharingRange = 128;

// Carries one wake-up at a time to one thread.
class Signal {
public:
    void Post() {
        m_posted.store(1, kRelease);
        platform::WakeAddress(&m_posted);
    }
    void Wait() {
        while (m_posted.exchange(0, kAcquire) == 0) platform::SleepWhileZero(m_posted);
    }
    // May give up early.
    bool WaitFor(uint32_t microseconds) {
        platform::SleepWhileZero(m_posted, microseconds);
        return m_posted.exchange(0, kAcquire) != 0;
    }

private:
    std::atomic<uint32_t> m_posted = 0;
};

struct Sync {
    template <class T>
#ifdef CHIKA_SYNC_HEADER
    using Atomic = SwappedAtomic<T>;
#else
    using Atomic = std::atomic<T>;
#endif
    using Signal = detail::Signal;
};

template <class T>
using Atomic = Sync::Atomic<T>;

}  // namespace chika::jobs::detail
