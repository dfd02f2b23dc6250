// A counter is a job with nothing to call, whose prerequisites are the signals still to come.
#include <chika/jobs/job_counter.hpp>

#include "features/counter_calls.hpp"
#include "system/runtime_holder.hpp"
#include "worker/dispatch.hpp"
#include "worker/learning.hpp"
#include "worker/submit.hpp"

#include <utility>

namespace chika::jobs {
namespace detail {
namespace {

bool ChangeOwnCount(Context& context, JobHandle counter, int64_t change) {
    Slot* slot = context.GetRuntime().Slots().Find(counter);
    if (slot == nullptr) return false;
    for (StartState seen = slot->Start().Load(); seen.Is(counter.generation, StartState::kCreated);) {
        const int64_t count = seen.Number() + change;
        if (count < 0 || count > JobCounter::kMaximumCount || slot->GetTraits().Kind() != JobKind::Counter)
            return false;
        // Before the change, after which the counter's waiters may be running.
        if (change < 0) context.GetHooks().OnCountDown(counter);
        if (change < 0) LearnFromSignal(context, counter);
        const StartState next = count == 0 ? StartState::Started(counter.generation)
                                           : StartState::Created(counter.generation, static_cast<uint32_t>(count));
        if (!slot->Start().Replace(seen, next)) continue;
        if (count == 0) FinishInFull(context, *slot, WaitResult::Completed, false);
        return true;
    }
    return false;
}

// A negative count becomes a number that is too large, so that it is refused too.
int64_t CounterAmount(ItemCount count) {
    return count.IsNegative() ? int64_t{UINT32_MAX} : count.Clamped();
}

}  // namespace

bool ChangeCount(JobSystem& jobs, JobHandle counter, int64_t change) {
    const ScopedContext context(jobs);
    return context && ChangeOwnCount(*context, counter, change);
}

JobHandle OpenCounter(JobSystem& jobs, int64_t count, uint32_t name) {
    static_assert(JobCounter::kMaximumCount == StartState::kMaximumNumber);
    const ScopedContext context(jobs);
    if (!context) return Access::HolderOf(jobs).Refuse();
    if (count > JobCounter::kMaximumCount) return Refuse(*context);
    Slot* slot = Reserve(*context);
    if (slot == nullptr) return kRefused;
    SmallJobFunction nothing;
    const NewJob counter = Fill(*context, *slot, nothing, {Traits({}, JobKind::Counter), name});
    context->Counts().Add(Count::CountersOpened);
    if (context->GetHooks().IsCapturing())
        context->GetHooks().OnSubmit(*slot, counter.handle, counter.GetTraits(), false);
    slot->Start().Publish(StartState::Created(counter.handle.generation, static_cast<uint32_t>(count)));
    if (count == 0) ChangeOwnCount(*context, counter.handle, 0);
    return counter.handle;
}

}  // namespace detail

JobCounter::JobCounter(JobSystem& jobs, ItemCount count, JobName name)
    : m_jobs(&jobs), m_handle(detail::OpenCounter(jobs, detail::CounterAmount(count), name.Id<JobCounter>())) {}

JobCounter::JobCounter(JobCounter&& other) noexcept
    : m_jobs(other.m_jobs), m_handle(std::exchange(other.m_handle, detail::kRefused)) {}

JobCounter& JobCounter::operator=(JobCounter&& other) noexcept {
    if (this != &other) {
        Reset();
        m_jobs = other.m_jobs;
        m_handle = std::exchange(other.m_handle, detail::kRefused);
    }
    return *this;
}

JobCounter::~JobCounter() {
    Reset();
}

void JobCounter::Reset() noexcept {
    if (!IsValid()) return;
    m_jobs->Cancel(m_handle);
    m_jobs->Detach(m_handle);
}

// The last signal may wake a thread that destroys this object, so the members are passed by value.
bool JobCounter::Signal(ItemCount count) {
    return detail::ChangeCount(*m_jobs, m_handle, -detail::CounterAmount(count));
}

bool JobCounter::Add(ItemCount count) {
    return detail::ChangeCount(*m_jobs, m_handle, detail::CounterAmount(count));
}

}  // namespace chika::jobs
