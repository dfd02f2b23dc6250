#include <chika/jobs/detail/task_promise.hpp>

#include "core/runtime_holder.hpp"
#include "core/submit.hpp"

namespace chika::jobs::detail {
namespace {

// Not inlined, or GCC warns of the pointer left in the strand. It is set again before any use.
CHIKA_NOINLINE void ResumeUntilSuspended(Strand& strand, Driver& driver) {
    strand.driver = &driver;
    while (driver.next) std::exchange(driver.next, {}).resume();
}

}  // namespace

void Strand::Drive(std::coroutine_handle<> frame) {
    // A local, since another thread may be driving the strand by the time this one's last resume returns.
    Driver mine{frame};
    ResumeUntilSuspended(*this, mine);
    if (mine.failure) std::rethrow_exception(mine.failure);
}

bool Strand::ResumeAfter(Prerequisites awaited, std::coroutine_handle<> frame, JobTarget where) {
    const ScopedContext context(Access::HolderOf(*jobs));
    SmallJobFunction function([this, frame, where] {
        target = where;
        Drive(frame);
    });
    const Traits traits({.target = where, .failurePolicy = JobFailurePolicy::RunAnyway, .detached = true});
    return SubmitChild(*context, root, awaited, function, {traits, name}).IsValid();
}

void Strand::Collect(Prerequisites awaited) const {
    std::exception_ptr first;
    for (const JobHandle handle : awaited) {
        try {
            jobs->Wait(handle);
        } catch (...) {
            if (!first) first = std::current_exception();
        }
    }
    if (first) std::rethrow_exception(first);
}

}  // namespace chika::jobs::detail
