#include "diagnostics/hooks.hpp"

#include <chika/profiler/detail/names.hpp>

namespace chika::jobs::detail {

using profiler::detail::QueueKind;

Hooks::Hooks(const Setup& setup)
    : m_isCapturing(profiler::detail::CaptureFlag()),
      m_isAlwaysWatched(setup.settings.observer != nullptr || setup.settings.shuffleSeed != 0),
      m_timesEveryJob(m_isAlwaysWatched || setup.settings.measureTimes),
      m_index(setup.index),
      m_workerCount(setup.settings.workerCount),
      m_observer(setup.settings.observer),
      m_slots(setup.slots),
      m_threadIds(setup.threadIds) {}

void Hooks::OnThreadStart(profiler::detail::ThreadRole role) {
    profiler::detail::SetThreadRole(role);
    if (m_index <= m_workerCount) m_threadIds[m_index] = profiler::detail::ThreadId();
}

uint32_t Hooks::NextWeight() {
    if (!IsCapturing() && !m_timesEveryJob) return m_sampler.NextGap();
    m_sampler.Restart();
    return 1;
}

QueueKind Hooks::QueueKindOf(Traits traits) const {
    if (traits.IsOrdinary()) return m_index > m_workerCount ? QueueKind::Injection : QueueKind::Local;
    if (traits.AttachedNumber() != 0) return QueueKind::AttachedThread;
    if (traits.Target() == JobTarget::Background) return QueueKind::Background;
    if (traits.Target() == JobTarget::MainThread) return QueueKind::MainThread;
    if (traits.Priority() == JobPriority::Normal) return QueueKind::WorkerOnly;
    return traits.Priority() == JobPriority::High ? QueueKind::High : QueueKind::Low;
}

uint64_t Hooks::SubmitValueOf(Traits traits) const {
    return (traits.RunsNodes() ? profiler::detail::kIsGraphNode : 0) |
           profiler::detail::SubmitValue(
               QueueKindOf(traits), static_cast<profiler::detail::JobKind>(traits.Kind()),
               traits.AttachedNumber() != 0 ? profiler::detail::kAttachedTarget : static_cast<uint8_t>(traits.Target()),
               static_cast<uint8_t>(traits.Priority()));
}

uint64_t Hooks::IdOf(JobHandle job) const {
    const Slot* slot = m_slots.Contains(job) ? &m_slots[job.index] : nullptr;
    const uint64_t id = slot != nullptr ? IdOf(*slot, job) : Pack(job);
    return id == Pack(job) || slot->Generation() == job.generation ? id : Pack(job);
}

void Hooks::OnSubmit(Slot& slot, JobHandle job, Traits traits, bool isReady, uint64_t flags) {
    const uint64_t now = Ticks();
    slot.SetReadyAt(now);
    if (!IsCapturing()) return;
    const uint64_t value = SubmitValueOf(traits) | flags;
    if (isReady) {
        RecordAt<EventKind::SubmitReady>(now, Pack(job), slot.Name(), value);
    } else {
        RecordAt<EventKind::Submit>(now, Pack(job), slot.Name(), value);
    }
    // To the user a quiet child is a job of its own, so that is how it is recorded.
    if (traits.HasParent() && !traits.IsQuietChild()) {
        RecordAt<EventKind::Parent>(now, Pack(job), 0, IdOf(m_slots[slot.ParentIndex()]));
    }
}

void Hooks::OnDependencies(JobHandle job, Prerequisites prerequisites) const {
    if (!IsCapturing()) return;
    for (const JobHandle prerequisite : prerequisites) {
        if (prerequisite.IsValid()) Record(EventKind::Dependency, Pack(job), 0, IdOf(prerequisite));
    }
}

void Hooks::OnEnqueue(JobHandle job, Traits traits, uint64_t now) const {
    if (IsCapturing()) RecordAt<EventKind::Enqueue>(now, Pack(job), 0, static_cast<uint64_t>(QueueKindOf(traits)));
}

void Hooks::OnClaim(const Slot& slot, Traits traits, uint32_t queue, uint64_t now) {
    const uint64_t readyAt = queue == kFromNoQueue ? now : slot.ReadyAt();
    // The clocks of two cores may differ by a few ticks.
    if (now > readyAt) m_counts.Add(Count::QueueTicks, (now - readyAt) * traits.Weight());
    if (queue == m_index || !IsCapturing()) return;

    const uint64_t job = IdOf(slot);
    if (queue == kFromNoQueue) {
        RecordAt<EventKind::Enqueue>(now, job, 0, static_cast<uint64_t>(QueueKind::Direct));
    } else if (queue <= m_workerCount) {
        RecordAt<EventKind::Steal>(now, job, 0, m_threadIds[queue].load(kRelaxed));
    }
}

void Hooks::OnCall(const Slot& slot, uint64_t now) const {
    if (IsCapturing() && !RecordsItself(slot))
        RecordAt<EventKind::Start>(now, Pack(m_slots.HandleOf(slot)), slot.Name());
    Tell(&JobObserver::OnJobBegin, slot);
}

uint64_t Hooks::OnReturn(const Slot& slot) const {
    Tell(&JobObserver::OnJobEnd, slot);
    const uint64_t now = Ticks();
    if (IsCapturing() && !RecordsItself(slot)) RecordAt<EventKind::Complete>(now, Pack(m_slots.HandleOf(slot)), 0);
    return now;
}

void Hooks::AddExecutionTime(Traits traits, uint64_t ticks, uint64_t waitedTicks) {
    if (ticks > waitedTicks) m_counts.Add(Count::ExecutionTicks, (ticks - waitedTicks) * traits.Weight());
}

void Hooks::RecordEnd(const Slot& slot, WaitResult outcome, const Failure& failure) const {
    const uint64_t job = IdOf(slot);
    if (outcome == WaitResult::Failed) {
        Record(EventKind::Fail, job, slot.Name(), profiler::detail::InternText(failure.Text()));
    } else if (outcome == WaitResult::Cancelled) {
        Record(EventKind::Cancel, job, slot.Name());
    } else if (slot.GetTraits().Kind() == JobKind::Counter) {
        Record(EventKind::Signal, job, slot.Name());
    }
}

void Hooks::OnEndSeen(JobHandle job) const {
    if (!IsCapturing()) return;
    const uint64_t now = Ticks();
    const uint64_t id = IdOf(job);
    RecordAt<EventKind::WaitBegin>(now, id);
    RecordAt<EventKind::WaitEnd>(now, id);
}

void Hooks::Destruction::RecordDeferred(uint64_t ticks) noexcept {
    constexpr std::string_view kName = "Jobs.Destroy";
    if (m_name != 0) return;
    m_name = profiler::detail::FindEntry(kName.data(), kName.size()).id;
    RecordAt<EventKind::ScopeBegin>(ticks, m_job, m_name);
}

void Hooks::OnSleep() const {
    if (m_observer != nullptr) m_observer->OnSleep(m_index);
    if (IsCapturing()) Record(EventKind::SleepBegin);
}

void Hooks::OnWake() const {
    if (IsCapturing()) Record(EventKind::SleepEnd);
    if (m_observer != nullptr) m_observer->OnWake(m_index);
}

void Hooks::TellNow(ObserverCall call, const Slot& slot) const {
    (m_observer->*call)({m_slots.HandleOf(slot), profiler::detail::NameText(slot.Name()), m_index});
}

}  // namespace chika::jobs::detail
