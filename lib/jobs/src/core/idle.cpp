#include "core/idle.hpp"

#include "core/low_priority.hpp"
#include "core/shutdown.hpp"
#include "core/take_entry.hpp"

#include <thread>

namespace chika::jobs::detail {
namespace {

constexpr uint64_t kShortestPollNanoseconds = 50;
constexpr uint64_t kLongestPollNanoseconds = 400;
// After this a searcher yields between looks, in case the thread with the work needs its core.
constexpr uint64_t kSpinNanoseconds = 20'000;
constexpr uint64_t kOversubscribedSpinNanoseconds = 1000;
constexpr uint32_t kHeldBackNapMicroseconds = 2000;

class Searcher {
public:
    explicit Searcher(Context& context) : m_context(context), m_runtime(context.runtime) {}

    Found Run() {
        StayAwayUntil(m_context.pacer.EndBatch(m_context.counts.Get(Count::Completed)));
        if (!m_context.idle.load(kRelaxed) && Look()) return m_found;

        m_context.pacer.Forget();
        m_context.idle.store(true, kRelaxed);
        if (IsWorker()) RequestRecount(m_runtime);
        // With nobody asleep there is no wake-up to save, and the shared count is left alone.
        m_isCounted = IsWorker() && m_runtime.sleepers.AnyAsleep();
        if (m_isCounted) m_runtime.sleepers.StartSearching();
        for (bool over = Spin(); !over;) over = Sleep() ? Look() || Spin() : Look();
        m_context.idle.store(false, kRelaxed);
        if (m_isCounted) m_runtime.sleepers.StopSearching();
        return m_found;
    }

private:
    [[nodiscard]] bool IsWorker() const { return m_context.role == Role::Worker; }
    [[nodiscard]] bool IsWanted() const { return !m_context.woken.IsEmpty() || ShutdownWants(m_context); }

    void PauseUntil(uint64_t deadline) const {
        while (Ticks() < deadline && !HasUrgentWork(m_context)) platform::Pause();
    }

    void StayAwayUntil(uint64_t deadline) const {
        while (Ticks() < deadline && !HasUrgentWork(m_context) &&
               (m_runtime.lanes.NonEmpty() & m_context.normalLanes) == 0) {
            if (m_runtime.oversubscribed) {
                std::this_thread::yield();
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
        m_found.entry = StealEntry(m_context);
        m_found.isStolen = m_found.entry != 0;
        if (m_found.isStolen) return true;
        m_found.entry = TakeLowEntry(m_context);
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
                std::this_thread::yield();
            }
            if (Look()) return true;
        }
        return false;
    }

    // False if it only napped while holding back from Low jobs.
    bool Sleep() {
        LowWork low = LowWork::None;
        bool timedOut = false;
        const auto hasWork = [&] {
            if (IsWorker()) RequestRecount(m_runtime);
            low = LookForLowWork(m_context);
            return low == LowWork::Available || IsWanted() || AnyWorkIsVisible(m_context);
        };
        const auto block = [&](Signal& signal) {
            if (m_context.IsCapturing()) Record(EventKind::SleepBegin);
            if (low == LowWork::HeldBack) {
                timedOut = !signal.WaitFor(kHeldBackNapMicroseconds);
            } else {
                signal.Wait();
            }
            if (m_context.IsCapturing()) Record(EventKind::SleepEnd);
            return !timedOut;
        };
        m_runtime.sleepers.Sleep(m_context.index, m_isCounted, hasWork, block);
        m_isCounted = IsWorker();
        return !timedOut;
    }

    Context& m_context;
    Runtime& m_runtime;
    bool m_isCounted = false;
    Found m_found;
};

}  // namespace

Found Search(Context& context) {
    return Searcher(context).Run();
}

}  // namespace chika::jobs::detail
