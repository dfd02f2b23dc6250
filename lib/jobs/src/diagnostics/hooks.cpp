#include "diagnostics/hooks.hpp"

#include <chika/profiler/detail/names.hpp>

namespace chika::jobs::detail {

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

void Hooks::OnDependencies(JobHandle job, Prerequisites prerequisites, uint64_t submittedAt) const {
    if (!IsCapturing()) return;
    for (const JobHandle prerequisite : prerequisites) {
        if (prerequisite.IsValid()) RecordAt<EventKind::Dependency>(submittedAt, Pack(job), 0, IdOf(prerequisite));
    }
}

void Hooks::OnEnqueue(JobHandle job, Traits traits, uint64_t now) const {
    if (IsCapturing()) RecordAt<EventKind::Enqueue>(now, Pack(job), 0, static_cast<uint64_t>(QueueKindOf(traits)));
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
