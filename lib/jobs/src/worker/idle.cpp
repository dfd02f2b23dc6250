#include "worker/idle.hpp"

#include "worker/late_work.hpp"
#include "worker/push_entry.hpp"
#include "worker/take_entry.hpp"

#include <algorithm>

namespace chika::jobs::detail {
namespace {

constexpr uint64_t kShortestPollNanoseconds = 50;
constexpr uint64_t kLongestPollNanoseconds = 400;
// After this a searcher yields between looks, in case the thread with the work needs its core.
// Where it may not yield, it goes to sleep instead, and so it spins for longer first.
constexpr uint64_t kSpinNanoseconds = platform::kIsYieldHarmless ? 20'000 : 100'000;
constexpr uint64_t kOversubscribedSpinNanoseconds = 1000;
// In the middle of a frame, a running job is likely to make more work ready soon, and a thread that had fallen asleep
// would join in 50 us late. So there a search may last this many times as long.
constexpr uint32_t kMostSearchesInFrame = 6;
// The longest sleep of a thread that holds back from long jobs, or that may have missed an offer of a blocking call.
constexpr uint32_t kNapMicroseconds = 2000;
// The longest sleep while there are unused fibers, whose memory is to be given back.
constexpr uint32_t kTrimNapMicroseconds = 250'000;
// A thread that finds work wakes up to this many others, if it sees work for them. So the pool wakes as a tree.
constexpr size_t kMostWakeUpsEach = 3;

// Returns true if the signal was posted.
bool SleepOnSignal(Context& context, Signal& signal, uint32_t limitMicroseconds) {
    if (const Deadlines& deadlines = context.GetDeadlines(); !deadlines.IsEmpty()) {
        const uint64_t ticksLeft = deadlines.TicksUntilEarliest();
        const auto left = static_cast<uint32_t>(
            std::min<uint64_t>(ticksLeft / context.Store().TicksPerMicrosecond() + 1, UINT32_MAX));
        limitMicroseconds = limitMicroseconds == 0 ? left : std::min(limitMicroseconds, left);
    }
    context.GetHooks().OnSleep();
    const bool posted = signal.WaitOrInterrupt(limitMicroseconds);
    context.GetHooks().OnWake();
    context.Store().Costs().NoteTime(Ticks());
    return posted;
}

class Searcher {
public:
    Searcher(Context& context, Patience patience)
        : m_context(context), m_runtime(context.GetRuntime()), m_thread(context.Thread()), m_patience(patience) {}

    Found Run() {
        KeepOwnCpu(m_context);
        PaceStealing();
        if ((m_context.IsIdle() && m_patience.sleeps) || (!LookEverywhere() && m_patience.sleeps)) Idle();
        m_context.GetThief().GrantWakeUps(m_found.entry != 0 && m_runtime.GetSleepers().AnyAsleep() ? HelpersWanted()
                                                                                                    : 0);
        // This thread holds what may be the loop's only entry, so the others could find nothing before it has split the
        // range. It wakes them after that.
        if (!IsRange(m_found.entry)) {
            WakeHelpers(m_context);
            if (m_hasSlept && m_found.entry != 0) m_context.GetThief().GrantWakeUps(kMostWakeUpsEach);
        }
        if (m_isCounted) {
            m_runtime.GetSleepers().StopSearching(
                [&] { return AnyWorkIsVisible(m_context) || IsLateWorkOnOffer(m_runtime); });
        }
        return m_found;
    }

private:
    [[nodiscard]] bool IsWorker() const { return m_context.GetRole() == Role::Worker; }
    [[nodiscard]] bool IsWanted() const {
        return !m_thread.Woken().IsEmpty() || ShutdownNeedsAttention(m_context) || m_context.GetDeadlines().IsAnyDue();
    }

    void Idle() {
        m_context.GetThief().Pacer().Forget();
        m_context.SetIdle(true);
        if (IsWorker()) m_runtime.RequestRecount();
        // With nobody asleep there is no wake-up to save, and the shared count is left alone.
        m_isCounted = IsWorker() && m_runtime.GetSleepers().AnyAsleep();
        if (m_isCounted) m_runtime.GetSleepers().StartSearching();
        for (bool over = m_patience.spins && Spin(); !over;) {
            // A thread that was woken for work spins again before it sleeps. Any other looks only once.
            over = Sleep() ? LookEverywhere() || Spin() : LookEverywhere() || m_patience.napMicroseconds != 0;
        }
        m_context.SetIdle(false);
    }

    // Returns how many threads to wake: one for each job that no searcher is on its way to. A thread that has slept can
    // afford to count the jobs in every deque.
    uint32_t HelpersWanted() {
        const bool countsLow = m_context.LowToken() && m_runtime.GetLowTokens().AnyFree();
        size_t jobs = 0;
        const auto count = [&](const Context& each) {
            jobs += each.Deques().Ordinary().Size() + each.Deques().WorkerOnly().Size() +
                    (countsLow ? each.Deques().Low().Size() : 0);
        };
        if (m_hasSlept) {
            std::ranges::for_each(m_runtime.ContextsInUse(), count);
        } else {
            count(m_context);
            if (m_victim != nullptr && m_victim != &m_context) count(*m_victim);
        }
        const uint32_t queues = kHighQueues | kOverflowQueue | kWorkerQueue | kRankedQueues |
                                (m_found.taking == Taking::Late ? kLeftQueues : 0) |
                                (countsLow ? uint32_t{kLowQueue} : 0);
        if (m_found.taking != Taking::Stolen) jobs += m_runtime.Queues().Size(queues);
        size_t more = jobs - std::min<size_t>(jobs, m_runtime.GetSleepers().Searchers() - (m_isCounted ? 1 : 0));
        // A range or an offer may hold any amount of work, so the searchers are not subtracted from these.
        if (IsRange(m_found.entry)) more += std::max(m_runtime.RangeOf(m_found.entry).Chunks().Load().Size(), 1U) - 1;
        if (m_victim != nullptr) more += m_victim->Offers().Size();
        return static_cast<uint32_t>(std::min(more, kMostWakeUpsEach));
    }

    void PauseUntil(uint64_t deadline) {
        while (m_clock.Now() < deadline && !HasUrgentWork(m_context)) platform::Pause();
    }

    // Waits until the thread may steal again, unless it gets work that it need not steal.
    void PaceStealing() const {
        StealPacer& pacer = m_context.GetThief().Pacer();
        pacer.EndBatch(m_context.Counts().Get(Count::Completed));
        while (pacer.MustStayAway() && !HasUrgentWork(m_context) &&
               (m_runtime.Queues().NonEmpty() & m_context.NormalQueues()) == 0) {
            if (m_runtime.IsOversubscribed()) {
                YieldOrPause(m_runtime);
            } else {
                platform::Pause();
            }
        }
    }

    // Looks for work once. Returns true if the search is over.
    bool Look() {
        if (IsWanted()) return true;
        const uint32_t queues = m_runtime.Queues().NonEmpty();
        if ((queues & (m_context.UrgentQueues() | m_context.NormalQueues())) != 0)
            m_found.entry = TakeNearbyEntry(m_context);
        if (m_found.entry != 0) return true;
        return Take(StealEntry(m_context, &m_victim), Taking::Stolen) ||
               Take(TakeLateEntry(m_context, &m_victim), Taking::Late);
    }

    // The same, but it also makes the search for needed jobs, which is too slow to repeat while spinning.
    bool LookEverywhere() { return Look() || Take(FindNeededLateEntry(m_context), Taking::Late); }

    bool Take(Entry entry, Taking taking) {
        if (entry != 0) m_found = {entry, taking};
        return entry != 0;
    }

    bool Spin() {
        const uint64_t start = m_clock.Now();
        const uint64_t yieldAt =
            start + m_runtime.TicksIn(m_runtime.IsOversubscribed() ? kOversubscribedSpinNanoseconds : kSpinNanoseconds);
        const uint64_t searchTicks = m_runtime.TicksPerMicrosecond() * m_runtime.GetTuning().searchMicroseconds;
        uint64_t sleepAt = start + searchTicks;
        uint64_t poll = kShortestPollNanoseconds;
        for (uint64_t now = start, searches = 1;; now = m_clock.Now()) {
            if (now >= sleepAt) {
                if (Take(FindNeededLateEntry(m_context), Taking::Late)) return true;
                if (searches++ == kMostSearchesInFrame || m_runtime.IsOversubscribed() || !IsInFrame(m_context))
                    return false;
                sleepAt = now + searchTicks;
            }
            if (now < yieldAt) {
                PauseUntil(now + m_runtime.TicksIn(poll));
                poll = std::min(poll + poll / 8, kLongestPollNanoseconds);
            } else if (!MayYield(m_runtime)) {
                break;  // a thread that sleeps gets a core back as soon as it is woken
            } else {
                platform::YieldThread();
            }
            if (Look()) return true;
        }
        return Take(FindNeededLateEntry(m_context), Taking::Late);
    }

    // Returns true if there may be new work, whether or not the thread had to sleep for it. It returns false after a
    // time limit, after trimming the fibers, or when one of the thread's own stacks was woken.
    bool Sleep() {
        FiberPool& fibers = m_runtime.Fibers();
        const auto mayTrim = [&] { return IsWorker() && fibers.HasUnused(); };
        if (mayTrim() && fibers.Trim(Ticks())) return false;
        LateWork late = LateWork::None;
        bool wasCalled = true;
        const auto hasWork = [&] {
            if (IsWorker()) m_runtime.RequestRecount();
            late = LookForLateWork(m_context);
            return late == LateWork::Available || IsWanted() || AnyWorkIsVisible(m_context);
        };
        const auto block = [&](Signal& signal) {
            uint32_t limit = m_patience.napMicroseconds;
            const auto mayOffer = [](const Context& other) { return other.Offers().AnyOpen(); };
            if (late == LateWork::HeldBack || std::ranges::any_of(m_runtime.ContextsInUse(), mayOffer)) {
                limit = limit == 0 ? kNapMicroseconds : std::min(limit, kNapMicroseconds);
            }
            if (limit == 0 && mayTrim()) limit = kTrimNapMicroseconds;
            return wasCalled = SleepOnSignal(m_context, signal, limit);
        };
        m_thread.WhileAsleep([&](Signal& signal) {
            m_runtime.GetSleepers().Sleep(m_context.Index(), signal, m_isCounted, hasWork,
                                          [&] { return block(signal); });
        });
        m_isCounted = IsWorker();
        m_hasSlept = true;
        KeepOwnCpu(m_context);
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
    SteadyClock m_clock;
};

}  // namespace

Found Search(Context& context, Patience patience) {
    return Searcher(context, patience).Run();
}

void Nap(Context& context, uint32_t microseconds) {
    HostThread& thread = context.Thread();
    thread.WhileAsleep([&](Signal& signal) {
        if (!thread.Woken().HasArrivals()) SleepOnSignal(context, signal, microseconds);
    });
}

}  // namespace chika::jobs::detail
