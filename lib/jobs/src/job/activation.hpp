// The records of what is running on a stack, and how the user's code is called.
#pragma once

#include <chika/jobs/job_result.hpp>

#include "storage/chunk_span.hpp"
#include "storage/slot.hpp"

#include <cstdint>
#include <exception>
#include <new>

namespace chika::jobs::detail {

// The record of a job that is running. It lives on the job's own stack, and leads to the job beneath it there.
class Activation {
public:
    // The bottom of every stack, which stands for no job.
    explicit Activation(Traits traits) : m_below(nullptr), m_job(nullptr), m_traits(traits), m_depth(0) {}
    CHIKA_INLINE Activation(Activation& below, Slot* job, Traits traits)
        : m_below(&below), m_job(job), m_traits(traits), m_depth(below.m_depth + 1) {}
    Activation(const Activation&) = delete;
    Activation& operator=(const Activation&) = delete;

    // Null at the bottom.
    [[nodiscard]] Activation* Below() const { return m_below; }
    // Null outside any job.
    [[nodiscard]] Slot* Job() const { return m_job; }
    [[nodiscard]] Traits GetTraits() const { return m_traits; }
    [[nodiscard]] uint32_t Depth() const { return m_depth; }

    // The time that the job has spent in waits, which is not its own. It is kept only for a job that is timed.
    [[nodiscard]] uint64_t WaitedTicks() const { return m_waitedTicks; }
    void AddWaitedTicks(uint64_t ticks) { m_waitedTicks += ticks; }

private:
    friend struct DebuggerLayout;

    Activation* m_below;
    Slot* m_job;
    Traits m_traits;
    uint32_t m_depth;
    uint64_t m_waitedTicks = 0;
};

// Every activation of kind Loop is one of these. Its batch is the chunks that the thread has taken and not yet started.
class LoopActivation : public Activation {
public:
    using Activation::Activation;

    void BeginBatch(Span chunks) { m_batch = chunks; }
    [[nodiscard]] const Span& Batch() const { return m_batch; }
    void NoteStarted(uint32_t chunk) { m_batch.next = chunk + 1; }
    // No further chunk of the batch will start here. Returns how many were left.
    uint32_t DropBatch() { return std::exchange(m_batch.end, m_batch.next) - m_batch.next; }

private:
    Span m_batch{0, 0};
};

// Keeps the first failure that any thread offers. It is taken once all those threads have been waited for.
class FirstFailure {
public:
    FirstFailure() {}  // leaves the failure unconstructed, which saves ParallelInvoke the stores
    FirstFailure(const FirstFailure&) = delete;
    FirstFailure& operator=(const FirstFailure&) = delete;
    CHIKA_INLINE ~FirstFailure() { CHIKA_ASSERT(!IsSet()); }

    void Offer(Failure failure) {
        if (!m_isSet.exchange(true, kRelaxed)) ::new (&m_failure) Failure(std::move(failure));
    }
    [[nodiscard]] CHIKA_INLINE bool IsSet() const { return m_isSet.load(kRelaxed); }
    // A failure that was offered must be taken before this object is destroyed.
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

// Every activation of kind Part is one of these. A part is code that runs on behalf of a job but fails by itself: a
// callable of a blocking call, or work that was refused as a job. Its job may be on another stack.
class PartActivation : public Activation {
public:
    CHIKA_INLINE PartActivation(Activation& below, Slot* job, Label label, FirstFailure& failure)
        : Activation(below, job, label.traits), m_failure(&failure), m_name(label.name) {}

    [[nodiscard]] uint32_t Name() const { return m_name; }

    void Fail(Failure failure) const { m_failure->Offer(std::move(failure)); }

private:
    FirstFailure* m_failure;
    uint32_t m_name;
};

// Returns false if `run` threw, after calling `onThrow` inside the handler.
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

// Whether the predicate holds for any job on a stack. It asks from the top down. None of them can end before the one on
// top does.
template <class Predicate>
bool AnyJobOnStack(const Activation& top, Predicate predicate) {
    for (const Activation* each = &top; each->Below() != nullptr; each = each->Below()) {
        if (each->Job() != nullptr && predicate(*each)) return true;
    }
    return false;
}

}  // namespace chika::jobs::detail
