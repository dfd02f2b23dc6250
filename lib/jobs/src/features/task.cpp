#include <chika/jobs/task.hpp>

#include "system/runtime_holder.hpp"
#include "worker/run_entry.hpp"
#include "worker/submit.hpp"

#include <algorithm>
#include <cstring>

namespace chika::jobs::detail {
namespace {

constexpr size_t kLargestFrameAlignment = 4096;

// A type's size is a multiple of its alignment.
size_t FrameAlignment(size_t bytes) {
    return std::clamp<size_t>(bytes & (~bytes + 1), alignof(std::max_align_t), kLargestFrameAlignment);
}

// Not inlined, or GCC warns of the pointer left in the strand. It is set again before any use.
CHIKA_NOINLINE void ResumeUntilSuspended(Strand& strand, Driver& driver, Awaited* awaited);

// Gathers the results of the awaited jobs. They have ended, unless the task could not suspend; then it waits here as
// ordinary code would. Returns true if their failure has ended the task.
bool Collect(TaskFrame& frame, Awaited& awaited) {
    if (awaited.scoped != nullptr) awaited.failure = awaited.scoped->WaitForResult().GetFailure();
    for (const JobHandle job : awaited.scoped != nullptr ? Prerequisites() : awaited.jobs) {
        JobResult<> result = WaitForResult(*frame.strand->jobs, job);
        if (!awaited.failure && awaited.onFailure != Awaited::kIgnore) awaited.failure = result.GetFailure();
    }
    if (!awaited.failure || awaited.onFailure != Awaited::kEndTask) return false;
    frame.EndWith(std::move(awaited.failure));
    return true;
}

void ResumeUntilSuspended(Strand& strand, Driver& driver, Awaited* awaited) {
    strand.driver = &driver;
    if (awaited != nullptr) Collect(*driver.next, *awaited);
    while (driver.next != nullptr) std::exchange(driver.next, nullptr)->handle.resume();
}

// Returns false if the job was refused. Otherwise the frame may already be running elsewhere, or gone.
bool ScheduleResumption(Strand& strand, TaskFrame& frame, Awaited& awaited, Traits where) {
    const ScopedContext context(*strand.jobs);
    SmallJobFunction function([&strand, &frame, &awaited, where] {
        strand.routing = where;
        strand.Drive(frame, &awaited);
    });
    const Traits traits = where.WithPolicy(JobFailurePolicy::RunAnyway).AsDetached();
    profiler::detail::TaskScopes::Suspend(nullptr);
    if (SubmitChild(*context, strand.root, awaited.jobs, function, {traits.AsContinuation(), strand.name}).IsValid())
        return true;
    strand.scopes.Resume();
    return false;
}

}  // namespace

// The allocator is kept after the frame, since the default may have changed by the time that it is freed.
void* TaskFrame::operator new(size_t bytes) noexcept {
    const JobAllocator allocator = GetDefaultAllocator();
    void* frame = allocator.allocate(allocator.user, bytes + sizeof allocator, FrameAlignment(bytes));
    if (frame != nullptr) std::memcpy(static_cast<char*>(frame) + bytes, &allocator, sizeof allocator);
    return frame;
}

void TaskFrame::operator delete(void* frame, size_t bytes) noexcept {
    JobAllocator allocator;
    std::memcpy(static_cast<void*>(&allocator), static_cast<char*>(frame) + bytes, sizeof allocator);
    Free(allocator, frame, bytes + sizeof allocator, FrameAlignment(bytes));
}

void TaskFrame::Destroy() noexcept {
    TaskFrame* frame = this;
    while (frame->callee != nullptr) frame = frame->callee;
    for (bool isLast = false; !isLast;) {
        isLast = frame == this;
        TaskFrame* above = frame->caller;
        if (above != nullptr) above->callee = nullptr;
        *frame->owner = nullptr;
        std::exchange(frame, above)->handle.destroy();
    }
}

bool TaskFrame::Call(TaskFrame* next, bool wasRefused, bool catches, Failure& error) noexcept {
    if (next == nullptr || next->strand != nullptr) {
        error = wasRefused ? Failure(Failure::kRefused) : Failure(Failure::kUsage, "a Task can be awaited only once");
        if (!catches) EndWith(std::move(error));
        return !catches;
    }
    next->strand = strand;
    next->caller = this;
    next->callerCatches = catches;
    strand->driver->next = callee = next;
    return true;
}

void TaskFrame::End() noexcept {
    TaskFrame* frame = this;
    for (; frame->failure && frame->caller != nullptr && !frame->callerCatches; frame = frame->caller) {
        frame->caller->failure = frame->failure;
    }
    Driver& driver = *strand->driver;
    driver.next = std::exchange(frame->caller, nullptr);
    if (driver.next != nullptr) {
        driver.next->callee = nullptr;
    } else {
        driver.failure = frame->failure;
    }
}

void Strand::Drive(TaskFrame& frame, Awaited* awaited) {
    // Locals, since another thread may be driving the strand by the time this one's last resume returns.
    Driver mine{&frame};
    const JobSystem& system = *jobs;
    profiler::detail::TaskScopes* outerTask = scopes.Resume();
    ResumeUntilSuspended(*this, mine, awaited);
    profiler::detail::TaskScopes::Suspend(outerTask);
    if (mine.failure) FailCurrentWork(*ScopedContext(system), std::move(mine.failure));
}

bool Strand::Await(TaskFrame& frame, Awaited& awaited) {
    const auto isUnfinished = [&](JobHandle job) {
        const JobState state = jobs->TryGetState(job);
        return state == JobState::Created || state == JobState::Queued || state == JobState::Running;
    };
    if (std::ranges::any_of(awaited.jobs, isUnfinished) && ScheduleResumption(*this, frame, awaited, routing)) {
        return true;
    }
    return Collect(frame, awaited);
}

bool Strand::Move(TaskFrame& frame, Awaited& nothing, Traits where) {
    if (ScheduleResumption(*this, frame, nothing, where)) return true;
    nothing.failure = Failure(jobs->IsCancellationRequested() ? Failure::kCancelled : Failure::kRefused);
    return Collect(frame, nothing);
}

Failure Strand::FailureOfJob() const {
    if (!root.IsValid()) return {};
    const ScopedContext context(*jobs);
    Slot* slot = context ? context->GetRuntime().Slots().Find(root) : nullptr;
    const bool failed = slot != nullptr && slot->Family().AnyFailed();
    return failed ? context->GetRuntime().GetFailures().Read(*slot, root.generation) : Failure();
}

JobHandle StartStrand(Strand& strand, SmallJobFunction function, JobOptions options, JobHandle parent) {
    JobSystem& jobs = *strand.jobs;
    const ScopedContext context(jobs);
    if (context) strand.jobs = &System::StandInFor(*context);
    if (!parent.IsValid()) {
        options.detached = false;
        return Access::Submit(jobs, function, {Traits(options), strand.name});
    }
    return SubmitChild(*context, parent, {}, function, {Traits(options).AsQuietChild(), strand.name});
}

Failure StartedTwice() {
    return {Failure::kUsage, "a Task can be started only once"};
}

}  // namespace chika::jobs::detail
