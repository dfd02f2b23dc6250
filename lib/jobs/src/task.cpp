#include <chika/jobs/detail/task_promise.hpp>

#include "gate.hpp"
#include "submit.hpp"

namespace chika::jobs::detail {
namespace {

// Waits for all the jobs, and gives the first exception.
std::exception_ptr WaitForEach(JobSystem& jobs, Prerequisites handles) {
    std::exception_ptr first;
    for (const JobHandle handle : handles) {
        try {
            jobs.Wait(handle);
        } catch (...) {
            if (!first) first = std::current_exception();
        }
    }
    return first;
}

// Not inlined, or GCC warns of the pointer left in the strand. It is set again before any use.
CHIKA_NOINLINE void ResumeUntilSuspended(Strand& strand, Driver& driver) {
    strand.driver = &driver;
    while (driver.next) std::exchange(driver.next, {}).resume();
}

class Resumption {
public:
    Resumption(Strand& strand, Prerequisites awaited, std::coroutine_handle<> frame, JobTarget target)
        : m_strand(&strand), m_awaited(awaited), m_frame(frame), m_target(target) {}
    Resumption(Resumption&& other) noexcept
        : m_strand(std::exchange(other.m_strand, nullptr)),
          m_awaited(other.m_awaited),
          m_frame(other.m_frame),
          m_target(other.m_target) {}

    // CancelPending is about to destroy the frame, whose variables the awaited jobs may still be using.
    ~Resumption() {
        if (m_strand == nullptr) return;
        const Visit context(Access::GateOf(*m_strand->jobs));
        if (context->runtime.phase.load(kAcquire) != Phase::Cancelling) return;
        for (const JobHandle handle : m_awaited) m_strand->jobs->Cancel(handle);
        WaitForEach(*m_strand->jobs, m_awaited);
    }

    void operator()() {
        Strand& strand = *std::exchange(m_strand, nullptr);
        strand.target = m_target;
        strand.Drive(m_frame);
    }

private:
    Strand* m_strand;  // null once it has run
    Prerequisites m_awaited;
    std::coroutine_handle<> m_frame;
    JobTarget m_target;
};

}  // namespace

void Strand::Drive(std::coroutine_handle<> frame) {
    // A local, since another thread may be driving the strand by the time this one's last resume returns.
    Driver mine{frame};
    ResumeUntilSuspended(*this, mine);
    if (mine.failure) std::rethrow_exception(mine.failure);
}

bool Strand::ResumeAfter(Prerequisites awaited, std::coroutine_handle<> frame, JobTarget where) {
    const Visit context(Access::GateOf(*jobs));
    SmallJobFunction function(Resumption(*this, awaited, frame, where));
    const Traits traits({.target = where, .failurePolicy = JobFailurePolicy::RunAnyway, .detached = true});
    return SubmitChild(*context, root, awaited, function, {traits, name}).IsValid();
}

void Strand::Collect(Prerequisites awaited) const {
    if (const std::exception_ptr error = WaitForEach(*jobs, awaited)) std::rethrow_exception(error);
}

}  // namespace chika::jobs::detail
