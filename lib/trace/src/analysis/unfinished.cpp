#include <chika/trace/detail/text.hpp>
#include <chika/trace/unfinished.hpp>

#include "analysis/frame_list.hpp"
#include "sweep.hpp"

#include <set>

namespace chika::trace {
namespace detail {
namespace {

// A running job may simply be a long one, so it must run ten times as long before it counts as a hang.
constexpr int64_t kShortestRunningHangNs = kShortestHangNs * 10;

class WaitGraphBuilder {
public:
    explicit WaitGraphBuilder(const Trace& trace) : m_trace(trace) {}

    UnfinishedWork Build() && {
        const std::vector<SliceIndex> open = OpenSlices();
        for (const SliceIndex index : open) {
            if (IsWait(index) && JobAround(index) == kNone) PlaceOfThread(m_trace.slices[index].thread);
        }
        for (const SliceIndex index : open) TakeOpenSlice(index);
        for (const SliceIndex index : open) TakeBlockedScope(index);
        for (JobIndex job = 0; job < m_trace.jobs.size(); ++job) {
            if (IsKnownUnfinished(job)) PlaceOfJob(job);
        }
        for (uint32_t place = 0; place < m_work.all.size(); ++place) AddNeedsOf(place);
        FindStall();
        return std::move(m_work);
    }

private:
    bool IsWait(SliceIndex index) const {
        return m_trace.slices[index].kind == SliceKind::Wait || IsBlockedWait(m_trace.slices[index]);
    }

    // A job that was scheduled before the recording began, or before events were lost, may have ended without a record
    // of it.
    bool IsKnownUnfinished(JobIndex index) const {
        const Job& job = m_trace.jobs[index];
        return job.outcome == JobOutcome::Unfinished &&
               (job.submitNs >= m_trace.complete.startNs || m_placeOfJob.contains(index));
    }

    std::vector<SliceIndex> OpenSlices() const {
        std::set<SliceIndex> open;
        for (SliceIndex index = 0; index < m_trace.slices.size(); ++index) {
            const Slice& slice = m_trace.slices[index];
            if (slice.resumes != kNone) open.erase(slice.resumes);
            const bool ended = slice.parked && JobAround(index) != kNone &&
                               m_trace.jobs[JobAround(index)].outcome != JobOutcome::Unfinished;
            if ((slice.parked && !ended) || (slice.cutEnd && slice.endNs >= m_trace.complete.endNs)) open.insert(index);
        }
        return {open.begin(), open.end()};
    }

    JobIndex JobAround(SliceIndex index) const {
        while (index != kNone && m_trace.slices[index].kind != SliceKind::Job) index = m_trace.slices[index].enclosing;
        return index == kNone ? kNone : m_trace.slices[index].job;
    }

    void TakeOpenSlice(SliceIndex index) {
        const Slice& slice = m_trace.slices[index];
        if (slice.kind == SliceKind::Job && !slice.neverRan) {
            const uint32_t place = PlaceOfJob(slice.job);
            SetState(place, UnfinishedState::Running);
            if (slice.cutEnd) m_progressNs[place] = std::max(m_progressNs[place], LastEdgeOn(slice.thread));
        }
        if (!IsWait(index)) return;
        const JobIndex job = JobAround(index);
        const uint32_t waiter = job == kNone ? PlaceOfThread(slice.thread) : PlaceOfJob(job);
        if (job != kNone) SetState(waiter, UnfinishedState::Waiting);
        m_progressNs[waiter] = std::max(m_progressNs[waiter], m_trace.slices[FirstStretchOf(m_trace, index)].startNs);
        if (slice.kind == SliceKind::LockWait) return Link(waiter, PlaceOfLock(slice.lock));
        if (slice.kind == SliceKind::Await) return LinkToSignaller(waiter, slice);
        if (slice.job == kNone) {
            m_waitersForAll.insert(waiter);
        } else if (m_trace.jobs[slice.job].outcome == JobOutcome::Unfinished) {
            Link(waiter, PlaceOfJob(slice.job));
        }
    }

    // Assumes that the awaited item will come from the thread that last signalled an item of that name.
    void LinkToSignaller(uint32_t waiter, const Slice& wait) {
        const auto isSignal = [&](const HandOver& each) { return !each.awaits && each.name == wait.name; };
        const auto signal = std::find_if(m_trace.handOvers.rbegin(), m_trace.handOvers.rend(), isSignal);
        if (signal != m_trace.handOvers.rend() && signal->thread != wait.thread) LinkToThread(waiter, signal->thread);
    }

    // If a thread is in a scope that never ended, and it waited for another thread in that scope earlier, it is assumed
    // to be waiting for that thread again.
    void TakeBlockedScope(SliceIndex index) {
        const Slice& slice = m_trace.slices[index];
        const std::span<const ThreadLink> links = m_trace.LinksOf(slice.thread);
        const auto link = std::ranges::find(links, slice.name, &ThreadLink::name);
        if (slice.kind != SliceKind::Scope || link == links.end() || !link->isInferred) return;
        const uint32_t waiter = PlaceOfThread(slice.thread);
        m_progressNs[waiter] = std::max(m_progressNs[waiter], LastEdgeOn(slice.thread));
        LinkToThread(waiter, link->signaller);
    }

    void LinkToThread(uint32_t waiter, ThreadIndex thread) {
        const uint32_t place = PlaceOfThread(thread);
        m_progressNs[place] = std::max(m_progressNs[place], LastEdgeOn(thread));
        Link(waiter, place);
    }

    void AddNeedsOf(uint32_t place) {
        for (JobIndex job = 0; m_waitersForAll.contains(place) && job < m_trace.jobs.size(); ++job) {
            if (IsKnownUnfinished(job)) Link(place, PlaceOfJob(job));
        }
        const JobIndex index = m_work.all[place].job;
        if (index == kNone) return;
        const UnfinishedState state = m_work.all[place].state;
        if (state != UnfinishedState::NeedsPrerequisites && state != UnfinishedState::NeedsChildren) return;
        const auto needs = (state == UnfinishedState::NeedsChildren ? m_trace.children : m_trace.prerequisites)[index];
        const bool anyKnown = std::ranges::any_of(needs, [&](JobIndex each) { return IsKnownUnfinished(each); });
        for (const JobIndex each : needs) {
            if (anyKnown ? IsKnownUnfinished(each) : m_trace.jobs[each].outcome == JobOutcome::Unfinished)
                Link(place, PlaceOfJob(each));
        }
    }

    uint32_t Add(Unfinished added, int64_t progressNs) {
        m_work.all.push_back(std::move(added));
        m_progressNs.push_back(progressNs);
        return static_cast<uint32_t>(m_work.all.size() - 1);
    }

    uint32_t PlaceOfThread(ThreadIndex thread) {
        if (!m_placeOfThread.contains(thread))
            m_placeOfThread[thread] = Add({m_trace.threads[thread].name, UnfinishedState::Thread}, 0);
        return m_placeOfThread[thread];
    }

    uint32_t PlaceOfJob(JobIndex index) {
        if (m_placeOfJob.contains(index)) return m_placeOfJob[index];
        const Job& job = m_trace.jobs[index];
        using enum UnfinishedState;
        const UnfinishedState state = job.kind == JobKind::Counter ? Counter
                                      : job.firstSlice != kNone    ? NeedsChildren
                                      : job.readyNs != kNoTime
                                          ? (job.target == JobTarget::MainThread ? ReadyForMainThread : Ready)
                                      : job.submitNs != kNoTime ? NeedsPrerequisites
                                                                : Unknown;
        int64_t progressNs = std::max({job.submitNs, job.readyNs, int64_t{0}});
        for (const SliceIndex slice : m_trace.jobSlices[index])
            progressNs = std::max(progressNs, LastEdgeOf(m_trace.slices[slice]));
        for (const IndexLists* lists : {&m_trace.prerequisites, &m_trace.children}) {
            for (const JobIndex each : (*lists)[index]) {
                if (m_trace.jobs[each].outcome != JobOutcome::Unfinished)
                    progressNs = std::max(progressNs, m_trace.jobs[each].finishNs);
            }
        }
        return m_placeOfJob[index] = Add({m_trace.names[job.name], state, index}, progressNs);
    }

    uint32_t PlaceOfLock(LockIndex lock) {
        if (m_placeOfLock.contains(lock)) return m_placeOfLock[lock];
        const uint32_t place = m_placeOfLock[lock] =
            Add({m_trace.names[m_trace.locks[lock]], UnfinishedState::Lock}, 0);
        if (m_trace.holdsOfLock[lock].empty()) return place;
        const LockHold& hold = m_trace.lockHolds[m_trace.holdsOfLock[lock].back()];
        m_progressNs[place] = hold.range.startNs;
        if (hold.releaseThread != kNone) return place;
        const JobIndex holder = JobAround(m_trace.SliceAt(hold.thread, hold.range.startNs));
        Link(place, holder == kNone ? PlaceOfThread(hold.thread) : PlaceOfJob(holder));
        return place;
    }

    void SetState(uint32_t place, UnfinishedState state) { m_work.all[place].state = state; }
    void Link(uint32_t waiter, uint32_t awaited) { m_work.all[waiter].waitsFor.push_back(awaited); }
    static int64_t LastEdgeOf(const Slice& slice) { return slice.cutEnd ? slice.startNs : slice.endNs; }

    int64_t LastEdgeOn(ThreadIndex thread) const {
        int64_t lastNs = 0;
        for (const std::vector<SliceIndex>& row : m_trace.threads[thread].rows) {
            const auto awake = std::find_if(row.rbegin(), row.rend(), [&](SliceIndex each) {
                return m_trace.slices[each].kind != SliceKind::Sleep;
            });
            if (awake != row.rend()) lastNs = std::max(lastNs, LastEdgeOf(m_trace.slices[*awake]));
        }
        return lastNs;
    }

    // The main thread's wait has stalled if nothing that it depends on has made progress. Another thread's wait has
    // stalled only if nothing at all has made progress.
    void FindStall() {
        if (m_work.all.empty()) return;
        const FrameList frames(m_trace);
        const int64_t medianNs = frames.lastIsOpen && frames.all.size() == 1 ? 0 : frames.MedianNs();
        const int64_t leastNs = std::max(kShortestHangNs, std::min(medianNs, INT64_MAX / 10) * 10);
        for (const auto& [thread, place] : m_placeOfThread) {
            const bool isMain = m_trace.threads[thread].role == ThreadRole::Main || thread == m_trace.frameThread;
            if (isMain && TryStall(place, 0, leastNs)) return;
        }
        // The frame's thread may be stuck for a reason that the trace does not show. Another thread's wait may then
        // explain it, even if a third thread, such as the audio thread, is still running.
        const int64_t stuckSinceNs = frames.lastIsOpen ? LastEdgeOn(m_trace.frameThread) : 0;
        for (const auto& [thread, place] : m_placeOfThread) {
            if (!frames.lastIsOpen || thread == m_trace.frameThread || !TryStall(place, stuckSinceNs, leastNs))
                continue;
            const SliceIndex stuck = m_trace.SliceAt(m_trace.frameThread, m_trace.durationNs);
            const std::string where = stuck == kNone ? "" : " in " + Quote(m_trace.names[m_trace.slices[stuck].name]);
            m_work.stall = m_trace.threads[m_trace.frameThread].name + " is stuck" + where + ", and " + m_work.stall;
            return;
        }
        int64_t lastNs = m_trace.frameMarks.empty() ? 0 : m_trace.frameMarks.back();
        for (ThreadIndex thread = 0; thread < m_trace.threads.size(); ++thread)
            lastNs = std::max(lastNs, LastEdgeOn(thread));
        const auto waiter =
            std::ranges::find_if(m_work.all, [](const Unfinished& each) { return !each.waitsFor.empty(); });
        if (waiter != m_work.all.end()) TryStall(static_cast<uint32_t>(waiter - m_work.all.begin()), lastNs, leastNs);
    }

    bool TryStall(uint32_t root, int64_t sinceNs, int64_t leastNs) {
        if (m_work.all[root].waitsFor.empty()) return false;
        std::vector<bool> seen(m_work.all.size());
        for (std::vector<uint32_t> open{root}; !open.empty();) {
            const uint32_t place = open.back();
            open.pop_back();
            if (seen[place]) continue;
            seen[place] = true;
            sinceNs = std::max(sinceNs, m_progressNs[place]);
            const bool isBusyThread =
                m_work.all[place].state == UnfinishedState::Thread && m_work.all[place].waitsFor.empty();
            if (m_work.all[place].state == UnfinishedState::Running || isBusyThread)
                leastNs = std::max(leastNs, kShortestRunningHangNs);
            open.insert(open.end(), m_work.all[place].waitsFor.begin(), m_work.all[place].waitsFor.end());
        }
        if (m_trace.durationNs - sinceNs < leastNs) return false;
        m_work.stalledSinceNs = sinceNs;
        DescribeChainFrom(root);
        return true;
    }

    void DescribeChainFrom(uint32_t place) {
        constexpr size_t kMostLinks = 12;
        std::string& text = m_work.stall = Called(m_work.all[place]);
        std::set<uint32_t> seen{place};
        const char* joint = "";
        while (!m_work.all[place].waitsFor.empty() && !m_work.stallIsCycle) {
            const UnfinishedState state = m_work.all[place].state;
            place = m_work.all[place].waitsFor[0];
            m_work.stallIsCycle = !seen.insert(place).second;
            const bool isLast = m_work.stallIsCycle || m_work.all[place].waitsFor.empty();
            if (seen.size() > kMostLinks && !isLast) continue;
            text += seen.size() > kMostLinks + 1 ? ", which through others" : std::exchange(joint, ", which");
            text += state == UnfinishedState::Lock                 ? " is held by "
                    : state == UnfinishedState::NeedsPrerequisites ? " needs "
                                                                   : " waits for ";
            text += Called(m_work.all[place]);
        }
        m_work.stallCause = place;
        text.append(m_work.stallIsCycle ? ": a cycle" : EndOfChain(m_work.all[place].state)).append(".");
    }

    static std::string Called(const Unfinished& each) {
        if (each.state == UnfinishedState::Thread) return each.name;
        return (each.state == UnfinishedState::Counter ? "the counter "
                : each.state == UnfinishedState::Lock  ? "the lock "
                                                       : "") +
               Quote(each.name);
    }

    static std::string_view EndOfChain(UnfinishedState state) {
        switch (state) {
            case UnfinishedState::Counter: return ", which has not had its last signal";
            case UnfinishedState::Running: return ", which is still running";
            case UnfinishedState::Ready: return ", which is ready and has no thread";
            case UnfinishedState::ReadyForMainThread: return ", which the main thread has not pumped";
            case UnfinishedState::Unknown: return ", which was scheduled before the record begins";
            case UnfinishedState::NeedsChildren: return ", whose code has returned";
            default: return "";
        }
    }

    const Trace& m_trace;
    UnfinishedWork m_work;
    std::vector<int64_t> m_progressNs;  // when each entry of m_work.all last made progress
    std::map<ThreadIndex, uint32_t> m_placeOfThread;
    std::map<JobIndex, uint32_t> m_placeOfJob;
    std::map<LockIndex, uint32_t> m_placeOfLock;
    std::set<uint32_t> m_waitersForAll;
};

}  // namespace
}  // namespace detail

UnfinishedWork FindUnfinished(const Trace& trace) {
    // The writer may move the last edges of slices past the end.
    constexpr int64_t kSlackNs = 100'000;
    if (!trace.fromProfiler || trace.complete.endNs + kSlackNs < trace.durationNs) return {};
    return detail::WaitGraphBuilder(trace).Build();
}

std::string_view WordsFor(UnfinishedState state) {
    constexpr std::string_view kWords[] = {
        "thread",         "waiting", "running", "ready",  "ready for the main thread", "needs prerequisites",
        "needs children", "counter", "lock",    "unknown"};
    return kWords[static_cast<size_t>(state)];
}

}  // namespace chika::trace
