// What is running on a stack, and how the user's code is called.
#pragma once

#include <chika/jobs/job_result.hpp>

#include "storage/slot.hpp"

#include <cstdint>
#include <exception>
#include <new>

namespace chika::jobs::detail {

struct Frame {
    Frame* below;  // null in the frame that stands for no job
    Slot* slot;    // null outside any job
    Traits traits;
    uint32_t depth;
    uint64_t waitedTicks = 0;
};

// Every frame of kind Loop is one of these.
struct LoopFrame : Frame {
    Entry range;
    Span batch{0, 0};  // taken from the front of the range, and not yet started
};

// Any thread may offer a failure. It is taken once they have all been waited for.
class FirstFailure {
public:
    FirstFailure() {}  // leaves the failure unmade, which spares ParallelInvoke the stores
    FirstFailure(const FirstFailure&) = delete;
    FirstFailure& operator=(const FirstFailure&) = delete;
    CHIKA_INLINE ~FirstFailure() { CHIKA_ASSERT(!IsSet()); }

    void Offer(Failure failure) {
        if (!m_isSet.exchange(true, kRelaxed)) ::new (&m_failure) Failure(std::move(failure));
    }
    [[nodiscard]] CHIKA_INLINE bool IsSet() const { return m_isSet.load(kRelaxed); }
    // One that is set must be taken.
    Failure Take() {
        if (!IsSet()) return {};
        m_isSet.store(false, kRelaxed);
        Failure failure = std::move(m_failure);
        m_failure.~Failure();
        return failure;
    }

private:
    std::atomic<bool> m_isSet = false;
    union {
        Failure m_failure;
    };
};

// Every frame of kind Part is one of these: a graph's node, a part of a call that blocks, or work that was refused as
// a job. Its slot is that of the job that it runs for, which may be on another stack.
struct PartFrame : Frame {
    FirstFailure* failure;
};

// False if `run` threw, and then `onThrow` has been called in the handler.
template <class Run, class OnThrow>
CHIKA_INLINE bool Guarded(Run run, [[maybe_unused]] OnThrow onThrow) noexcept {
#if defined(__cpp_exceptions) || defined(_CPPUNWIND)
    try {
        run();
    } catch (...) {
        onThrow();
        return false;
    }
#else
    run();
#endif
    return true;
}

// From the top down. The jobs on a stack cannot end before the one on top does.
template <class Predicate>
bool AnyJobOnStack(const Frame& top, Predicate predicate) {
    for (const Frame* frame = &top; frame->below != nullptr; frame = frame->below) {
        if (frame->slot != nullptr && predicate(*frame)) return true;
    }
    return false;
}

}  // namespace chika::jobs::detail
