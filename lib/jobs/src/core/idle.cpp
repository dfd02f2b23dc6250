#include "core/idle.hpp"

#include "core/low_priority.hpp"
#include "core/shutdown.hpp"
#include "core/take_entry.hpp"

#include <algorithm>

namespace chika::jobs::detail {
namespace {

constexpr uint64_t kShortestPollNanoseconds = 50;
constexpr uint64_t kLongestPollNanoseconds = 400;
// After this a searcher yields between looks, in case the thread with the work needs its core.
constexpr uint64_t kSpinNanoseconds = 20'000;
constexpr uint64_t kOversubscribedSpinNanoseconds = 1000;
// While it holds back from Low jobs, or a call that blocks may have offered a part without seeing it fall asleep.
constexpr uint32_t kNapMicroseconds = 2000;
// Each thread that finds work wakes this many, if it sees as much more, so the pool wakes as a tree.
constexpr size_t kMostWakeUpsEach = 3;

class Searcher {
public:
    Searcher(Context& context, Patience patience)
        : m_context(context), m_runtime(context.runtime), m_thread(*context.thread), m_patience(patience) {}

    Found Run() {
        StayAwayUntil(m_context.pacer.EndBatch(m_context.counts.Get(Count::Completed)));
        if ((m_context.idle.load(kRelaxed) && m_patience.sleeps) || (!Look() && m_patience.sleeps)) Idle();
        if (m_found.entry != 0 && m_runtime.sleepers.AnyAsleep()) WakeHelpers();
        // WakeHelpers has counted a range's chunks already.
        m_context.wakeUpsToGive = m_hasSlept && m_found.entry != 0 && !IsRange(m_found.entry) ? kMostWakeUpsEach : 0;
        if (m_isCounted) {
            m_runtime.sleepers.StopSearching(
                [&] { return AnyWorkIsVisible(m_context) || IsLowWorkOnOffer(m_runtime); });
        }
        return m_found;
    }

private:
    [[nodiscard]] bool IsWorker() const { return m_context.role == Role::Worker; }
    [[nodiscard]] bool IsWanted() const { return !m_thread.woken.IsEmpty() || ShutdownWants(m_context); }

    void Idle() {
        m_context.pacer.Forget();
        m_context.idle.store(true, kRelaxed);
        if (IsWorker()) RequestRecount(m_runtime);
        // With nobody asleep there is no wake-up to save, and the shared count is left alone.
        m_isCounted = IsWorker() && m_runtime.sleepers.AnyAsleep();
        if (m_isCounted) m_runtime.sleepers.StartSearching();
        for (bool over = m_patience.spins && Spin(); !over;) {
            over = Sleep() ? Look() || Spin() : Look() || m_patience.napMicroseconds != 0;
        }
        m_context.idle.store(false, kRelaxed);
    }

    // Wakes no more than there are jobs that no searcher is on its way to. Having slept, it can afford to count all.
    void WakeHelpers() {
        const bool countsLow = m_found.isLow && m_runtime.lowTokens.AnyFree();
        size_t jobs = 0;
        const auto count = [&](const Context& each) {
            jobs += each.deque.Size() + each.workerDeque.Size() + (countsLow ? each.lowDeque.Size() : 0);
        };
        if (m_hasSlept) {
            std::ranges::for_each(m_runtime.ContextsInUse(), count);
        } else {
            count(m_context);
            if (m_victim != nullptr && m_victim != &m_context) count(*m_victim);
        }
        const uint32_t lanes = kHighLanes | kOverflowLane | kWorkerLane | (countsLow ? uint32_t{kLowLane} : 0);
        if (!m_found.isStolen) jobs += m_runtime.lanes.Size(lanes);
        size_t more = jobs - std::min<size_t>(jobs, m_runtime.sleepers.Searchers() - (m_isCounted ? 1 : 0));
        // The others' ranges and offered parts hide any amount of work, so no searcher is set against these.
        if (IsRange(m_found.entry)) more += std::max(RangeOf(m_runtime, m_found.entry).span.Load().Size(), 1U) - 1;
        if (m_victim != nullptr) more += m_victim->offers.Size();
        for (more = std::min(more, kMostWakeUpsEach); more > 0 && m_runtime.sleepers.WakeWorker();) --more;
    }

    void PauseUntil(uint64_t deadline) const {
        while (Ticks() < deadline && !HasUrgentWork(m_context)) platform::Pause();
    }

    void StayAwayUntil(uint64_t deadline) const {
        while (Ticks() < deadline && !HasUrgentWork(m_context) &&
               (m_runtime.lanes.NonEmpty() & m_context.normalLanes) == 0) {
            if (m_runtime.oversubscribed) {
                platform::YieldThread();
            } else {
                platform::Pause();
            }
        }
    }

    // True if the search is over.
    bool Look() {
        if (IsWanted()) return true;
        const uint32_t lanes = m_runtime.lanes.NonEmpty();
        if ((lanes & (m_context.highLanes | m_context.normalLanes)) != 0) m_found.entry = TakeNearbyEntry(m_context);
        if (m_found.entry != 0) return true;
        m_found.entry = StealEntry(m_context, &m_victim);
        m_found.isStolen = m_found.entry != 0;
        if (m_found.isStolen) return true;
        m_found.entry = TakeLowEntry(m_context, &m_victim);
        m_found.isLow = m_found.entry != 0;
        return m_found.isLow;
    }

    bool Spin() {
        const uint64_t start = Ticks();
        const uint64_t yieldAt =
            start + m_runtime.TicksIn(m_runtime.oversubscribed ? kOversubscribedSpinNanoseconds : kSpinNanoseconds);
        const uint64_t sleepAt = start + m_runtime.ticksPerMicrosecond * m_runtime.tuning.searchMicroseconds;
        uint64_t poll = kShortestPollNanoseconds;
        for (uint64_t now = start; now < sleepAt; now = Ticks()) {
            if (now < yieldAt) {
                PauseUntil(now + m_runtime.TicksIn(poll));
                poll = std::min(poll + poll / 8, kLongestPollNanoseconds);
            } else {
                platform::YieldThread();
            }
            if (Look()) return true;
        }
        return false;
    }

    // False if it only napped, or a stack of its own was woken.
    bool Sleep() {
        LowWork low = LowWork::None;
        bool wasCalled = true;
        const auto hasWork = [&] {
            if (IsWorker()) RequestRecount(m_runtime);
            low = LookForLowWork(m_context);
            return low == LowWork::Available || IsWanted() || AnyWorkIsVisible(m_context);
        };
        const auto block = [&] {
            const auto mayOffer = [](const Context& other) { return other.offers.AnyOpen(); };
            uint32_t limit = m_patience.napMicroseconds;
            if (low == LowWork::HeldBack || std::ranges::any_of(m_runtime.ContextsInUse(), mayOffer)) {
                limit = limit == 0 ? kNapMicroseconds : std::min(limit, kNapMicroseconds);
            }
            return wasCalled = SleepOnSignal(m_context, limit);
        };
        m_thread.isAsleep.store(true, kSeqCst);
        m_runtime.sleepers.Sleep(m_context.index, m_thread.signal, m_isCounted, hasWork, block);
        m_thread.isAsleep.store(false, kRelaxed);
        m_isCounted = IsWorker();
        m_hasSlept = true;
        return wasCalled;
    }

    Context& m_context;
    Runtime& m_runtime;
    HostThread& m_thread;
    Patience m_patience;
    bool m_isCounted = false;
    bool m_hasSlept = false;
    const Context* m_victim = nullptr;
    Found m_found;
};

}  // namespace

Found Search(Context& context, Patience patience) {
    return Searcher(context, patience).Run();
}

bool SleepOnSignal(Context& context, uint32_t limitMicroseconds) {
    JobObserver* observer = context.runtime.settings.observer;
    if (observer != nullptr) observer->OnSleep(context.index);
    if (context.IsCapturing()) Record(EventKind::SleepBegin);
    const bool posted = context.thread->signal.WaitOrInterrupt(limitMicroseconds);
    if (context.IsCapturing()) Record(EventKind::SleepEnd);
    if (observer != nullptr) observer->OnWake(context.index);
    return posted;
}

}  // namespace chika::jobs::detail
