// The one way from the scheduler's hot path to the statistics, the profiler and the user's JobObserver.
#pragma once

#include <chika/jobs/create_info.hpp>
#include <chika/profiler/detail/can_record.hpp>
#include <chika/profiler/detail/recorder.hpp>

#include "diagnostics/counts.hpp"
#include "platform/clock.hpp"
#include "storage/slot_pool.hpp"

#include <array>

namespace chika::jobs::detail {

using profiler::detail::EventKind;
using profiler::detail::QueueKind;
using profiler::detail::Record;
using profiler::detail::RecordAt;

// The start word of a queued job holds the index of the thread that queued it. This is added to the index unless the
// job went to that thread's ordinary deque.
constexpr uint32_t kFromSharedQueue = 1U << 16;
// In place of such a number, for a job that runs directly after its last prerequisite.
constexpr uint32_t kFromNoQueue = StartState::kMaximumNumber;

// The profiler's id for the main thread and for each worker, by thread index. A steal names its victim by it.
using ProfilerThreadIds = std::array<std::atomic<uint32_t>, 1 + kMaximumWorkerCount>;

// One thread's hooks. Reading the clock costs as much as a whole job, so only a sample of the jobs is timed, and an
// untimed job pays for one predictable branch.
class Hooks {
public:
    struct Setup {
        const JobSystemCreateInfo& settings;
        const SlotPool& slots;
        ProfilerThreadIds& threadIds;
        const uint32_t index;
    };
    explicit Hooks(const Setup& setup);

    // Tells the profiler what the calling thread is to the scheduler.
    void OnThreadStart(profiler::detail::ThreadRole role);

    [[nodiscard]] ThreadCounts& Counts() { return m_counts; }
    [[nodiscard]] const ThreadCounts& Counts() const { return m_counts; }

    [[nodiscard]] bool IsCapturing() const { return profiler::detail::kCanRecord && m_isCapturing.load(kRelaxed); }
    // With an observer or a shuffleSeed, every node, chunk and part must run as an event of its own.
    [[nodiscard]] bool IsAlwaysWatched() const { return m_isAlwaysWatched; }
    [[nodiscard]] bool TimesEveryJob() const { return m_timesEveryJob; }
    // Whether a job with these traits must be called through the hooks below.
    [[nodiscard]] bool IsObserved(Traits traits) const { return traits.IsTimed() || IsCapturing(); }

    // Returns false if the next job is to be timed. NextWeight then says how many jobs it stands for.
    CHIKA_INLINE bool TrySkipTiming() { return !IsCapturing() && m_sampler.TrySkip(); }
    CHIKA_INLINE uint32_t NextWeight() {
        if (!IsCapturing() && !m_timesEveryJob) return m_sampler.NextGap();
        m_sampler.Restart();
        return 1;
    }
    // Any thread may call this, to have the next jobs timed more densely.
    void RestartSampling() { m_sampler.Restart(); }

    // The id under which a job is recorded. That is its handle, unless it stands for something else: a graph's job runs
    // one node after another, and a stolen part belongs to its fork. Such a job records its own slices. Once it has
    // started it has no use for its time of being ready, so it keeps the virtual id there, or else kRecordsItself.
    [[nodiscard]] uint64_t IdOf(const Slot& slot) const { return IdOf(slot, m_slots.HandleOf(slot)); }
    [[nodiscard]] CHIKA_INLINE uint64_t IdOf(JobHandle job) const {
        if (!m_slots.Contains(job)) return Pack(job);
        const Slot& slot = m_slots[job.index];
        const uint64_t id = IdOf(slot, job);
        return id == Pack(job) || slot.Generation() == job.generation ? id : Pack(job);
    }
    static constexpr uint64_t kRecordsItself = UINT64_MAX;

    // These follow an observed job through its life. `flags` are added to the value of its Submit event.
    void OnSubmit(Slot& slot, JobHandle job, Traits traits, bool isReady, uint64_t flags = 0);
    void OnDependencies(JobHandle job, Prerequisites prerequisites, uint64_t submittedAt) const;
    void OnEnqueue(JobHandle job, Traits traits, uint64_t now) const;
    void OnClaim(const Slot& slot, Traits traits, uint32_t queue, uint64_t now);
    void OnCall(const Slot& slot, uint64_t now) const;
    // Returns the time.
    [[nodiscard]] uint64_t OnReturn(const Slot& slot) const;
    void AddExecutionTime(Traits traits, uint64_t ticks, uint64_t waitedTicks);
    // A job that completes needs no event beyond the return of its callable, unless it is a counter.
    void OnEnd(const Slot& slot, WaitResult outcome, const Failure& failure) const {
        if (IsCapturing()) RecordEnd(slot, outcome, failure);
    }
    // The thread has signalled a counter, or cancelled a job that had not started.
    void OnCountDown(JobHandle job) const {
        if (IsCapturing()) Record(EventKind::CountDown, Pack(job));
    }
    // The thread has learnt, without waiting, that the job has ended. What it does next is ordered after the job.
    void OnEndSeen(JobHandle job) const;

    void OnSleep() const;
    void OnWake() const;

    [[nodiscard]] JobObserver* Observer() const { return m_observer; }
    using ObserverCall = void (JobObserver::*)(const ObservedJob&);
    void Tell(ObserverCall call, const Slot& slot) const {
        if (m_observer != nullptr) TellNow(call, slot);
    }

    // The value of a Submit event.
    [[nodiscard]] uint64_t SubmitValueOf(Traits traits) const;

    // While this lives, whatever the user's code records counts as the last part of the job.
    class Destruction final : profiler::detail::DeferredEvents {
    public:
        Destruction(const Hooks& hooks, JobHandle job) : m_job(hooks.IsCapturing() ? hooks.IdOf(job) : 0) {
            if (m_job != 0) Begin();
        }
        Destruction(const Destruction&) = delete;
        Destruction& operator=(const Destruction&) = delete;
        ~Destruction() {
            if (m_job == 0) return;
            End();
            if (m_name != 0) Record(EventKind::ScopeEnd, m_job, m_name);
        }

    private:
        void RecordDeferred(uint64_t ticks) noexcept override;

        uint64_t m_job;
        uint32_t m_name = 0;  // of its scope, once that has been recorded
    };

private:
    static bool RecordsItself(const Slot& slot) {
        const Traits traits = slot.GetTraits();
        return (traits.RunsNodes() || traits.IsQuietChild()) && (slot.ReadyAt() >> 63) != 0;
    }
    static uint64_t IdOf(const Slot& slot, JobHandle job) {
        const uint64_t id = RecordsItself(slot) ? slot.ReadyAt() : kRecordsItself;
        return id != kRecordsItself ? id : Pack(job);
    }
    [[nodiscard]] QueueKind QueueKindOf(Traits traits) const;
    void RecordEnd(const Slot& slot, WaitResult outcome, const Failure& failure) const;
    void TellNow(ObserverCall call, const Slot& slot) const;

    const std::atomic<bool>& m_isCapturing;
    Sampler m_sampler;
    const bool m_isAlwaysWatched;
    const bool m_timesEveryJob;
    ThreadCounts m_counts;
    const uint32_t m_index;
    const uint32_t m_workerCount;
    JobObserver* const m_observer;
    const SlotPool& m_slots;
    ProfilerThreadIds& m_threadIds;
};

// A capture calls these for every job, so they are inline.

CHIKA_INLINE QueueKind Hooks::QueueKindOf(Traits traits) const {
    if (traits.IsOrdinary()) return m_index > m_workerCount ? QueueKind::Injection : QueueKind::Local;
    if (traits.AttachedNumber() != 0) return QueueKind::AttachedThread;
    if (traits.Target() == JobTarget::Background) return QueueKind::Background;
    if (traits.Target() == JobTarget::MainThread) return QueueKind::MainThread;
    if (traits.Priority() == JobPriority::Normal) return QueueKind::WorkerOnly;
    return traits.Priority() == JobPriority::High ? QueueKind::High : QueueKind::Low;
}

CHIKA_INLINE uint64_t Hooks::SubmitValueOf(Traits traits) const {
    return (traits.RunsNodes() ? profiler::detail::kIsGraphNode : 0) |
           profiler::detail::SubmitValue(
               QueueKindOf(traits), static_cast<profiler::detail::JobKind>(traits.Kind()),
               traits.AttachedNumber() != 0 ? profiler::detail::kAttachedTarget : static_cast<uint8_t>(traits.Target()),
               static_cast<uint8_t>(traits.Priority()));
}

CHIKA_INLINE void Hooks::OnSubmit(Slot& slot, JobHandle job, Traits traits, bool isReady, uint64_t flags) {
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

CHIKA_INLINE void Hooks::OnClaim(const Slot& slot, Traits traits, uint32_t queue, uint64_t now) {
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

CHIKA_INLINE void Hooks::OnCall(const Slot& slot, uint64_t now) const {
    if (IsCapturing() && !RecordsItself(slot))
        RecordAt<EventKind::Start>(now, Pack(m_slots.HandleOf(slot)), slot.Name());
    Tell(&JobObserver::OnJobBegin, slot);
}

CHIKA_INLINE uint64_t Hooks::OnReturn(const Slot& slot) const {
    Tell(&JobObserver::OnJobEnd, slot);
    const uint64_t now = Ticks();
    if (IsCapturing() && !RecordsItself(slot)) RecordAt<EventKind::Complete>(now, Pack(m_slots.HandleOf(slot)), 0);
    return now;
}

CHIKA_INLINE void Hooks::AddExecutionTime(Traits traits, uint64_t ticks, uint64_t waitedTicks) {
    if (ticks > waitedTicks) m_counts.Add(Count::ExecutionTicks, (ticks - waitedTicks) * traits.Weight());
}

}  // namespace chika::jobs::detail
