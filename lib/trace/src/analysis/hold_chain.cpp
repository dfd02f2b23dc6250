// Finds what determined a frame's length, by walking back from its end and following whatever finished last.
#include "analysis/frame_list.hpp"
#include "sweep.hpp"

namespace chika::trace {
namespace detail {
namespace {

// Returns the wait that this slice is, or that this sleep is inside, provided that the wait never ended. Otherwise
// returns kNone.
SliceIndex OpenWaitAround(const Trace& trace, SliceIndex index) {
    if (trace.slices[index].kind == SliceKind::Sleep) index = trace.slices[index].enclosing;
    if (index == kNone || !trace.slices[index].cutEnd) return kNone;
    return trace.slices[index].kind == SliceKind::Wait || trace.slices[index].kind == SliceKind::LockWait ? index
                                                                                                          : kNone;
}

class BackwardWalk {
public:
    BackwardWalk(const Trace& trace, TimeRange frame, ThreadIndex thread)
        : m_trace(trace), m_startNs(frame.startNs), m_nowNs(frame.endNs), m_thread(thread) {}

    std::vector<HoldStep> Walk() && {
        while (m_nowNs > m_startNs) StepBack();
        std::ranges::reverse(m_steps);
        return std::move(m_steps);
    }

private:
    void StepBack() {
        const auto [index, fromNs] = StretchBeforeNow();
        if (const ThreadLink* link = LatestLinkAfter(fromNs)) return FollowLink(*link);
        if (index == kNone) return GoBackTo(fromNs);
        const Slice& slice = m_trace.slices[index];
        const bool isWait = slice.kind == SliceKind::Wait || slice.kind == SliceKind::LockWait;
        // At most one wait is followed at any one moment. Otherwise, waits that refer to each other would loop for
        // ever.
        if (isWait && slice.endNs == m_nowNs && !slice.parked && !slice.cutEnd &&
            std::exchange(m_followedAtNs, m_nowNs) != m_nowNs) {
            return slice.kind == SliceKind::Wait ? FollowWait(index) : FollowLockWait(index);
        }
        GoBackTo(fromNs);
        if (slice.kind == SliceKind::Job && m_nowNs == slice.startNs) FollowStart(slice);
    }

    // The last hand-over that this thread had to wait for, of those that end between that time and now.
    const ThreadLink* LatestLinkAfter(int64_t timeNs) const {
        const std::span<const ThreadLink> links = m_trace.LinksOf(m_thread);
        auto link =
            std::ranges::upper_bound(links, m_nowNs, {}, [](const ThreadLink& each) { return each.wait.endNs; });
        while (link != links.begin() && std::prev(link)->wait.endNs > std::max(timeNs, m_startNs)) {
            --link;
            if (link->signalNs > link->wait.startNs && link->signalNs < link->wait.endNs) return &*link;
        }
        return nullptr;
    }

    void FollowLink(const ThreadLink& link) {
        GoBackTo(link.wait.endNs);
        Add(link.signalNs, kNone, HoldReason::WakeUp);
        m_thread = link.signaller;
    }

    // The lock is to blame only until its last release. After that the waiter lacked a core, or its thread was busy.
    void FollowLockWait(SliceIndex wait) {
        const Slice& slice = m_trace.slices[wait];
        const std::span<const uint32_t> holds = m_trace.holdsOfLock[slice.lock];
        const auto startOf = [&](uint32_t hold) { return m_trace.lockHolds[hold].range.startNs; };
        const auto own = std::ranges::lower_bound(holds, slice.endNs, {}, startOf);
        const int64_t freeNs = own == holds.begin() ? kNoTime : m_trace.lockHolds[*(own - 1)].range.endNs;
        if (freeNs > StartOfWait(wait))
            slice.resumes == kNone ? Add(freeNs, kNone, HoldReason::WakeUp) : GoBackTo(freeNs, slice.job);
        Add(StartOfWait(wait), wait, HoldReason::Lock);
    }

    // Whether the thread records what it works on, so that the chain can go on along it.
    bool HasWorkBefore(const Slice& slice) const {
        const auto index = static_cast<SliceIndex>(&slice - m_trace.slices.data());
        return index != m_trace.threads[slice.thread].firstSlice && !m_trace.slices[index - 1].neverRan;
    }

    // Returns the innermost slice just before m_nowNs, and the time since which it has been the innermost.
    std::pair<SliceIndex, int64_t> StretchBeforeNow() const {
        const Thread& thread = m_trace.threads[m_thread];
        const auto first = m_trace.slices.begin() + thread.firstSlice;
        const auto after = std::partition_point(first, m_trace.slices.begin() + thread.endSlice,
                                                [&](const Slice& slice) { return slice.startNs < m_nowNs; });
        if (after == first) return {kNone, m_startNs};
        auto index = static_cast<SliceIndex>(after - m_trace.slices.begin() - 1);
        int64_t fromNs = m_trace.slices[index].startNs;
        for (; index != kNone && m_trace.slices[index].endNs < m_nowNs; index = m_trace.slices[index].enclosing) {
            fromNs = m_trace.slices[index].endNs;
        }
        return {index, fromNs};
    }

    int64_t StartOfWait(SliceIndex wait) const { return m_trace.slices[FirstStretchOf(m_trace, wait)].startNs; }

    void FollowWait(SliceIndex wait) {
        const Slice& slice = m_trace.slices[wait];
        const int64_t startNs = StartOfWait(wait);
        const SliceIndex last = slice.job == kNone ? kNone : LastSliceOfFamily(slice.job);
        if (last == kNone) return GoBackTo(startNs);
        const JobIndex waiter = slice.enclosing == kNone ? kNone : m_trace.slices[slice.enclosing].job;
        GoBackTo(std::max(startNs, m_trace.slices[last].endNs), waiter == kNone ? slice.job : waiter);
        if (m_trace.slices[last].endNs > startNs) m_thread = m_trace.slices[last].thread;
    }

    SliceIndex LastSliceOfFamily(JobIndex job) const {
        const auto finishOf = [&](JobIndex each) { return m_trace.jobs[each].finishNs; };
        while (!m_trace.children[job].empty()) {
            const JobIndex child = std::ranges::max(m_trace.children[job], {}, finishOf);
            if (finishOf(child) < finishOf(job)) break;
            job = child;
        }
        return m_trace.jobs[job].lastSlice;
    }

    void FollowStart(const Slice& slice) {
        const Job& job = m_trace.jobs[slice.job];
        if (slice.resumes != kNone) return GoBackTo(m_trace.slices[slice.resumes].endNs, slice.job);
        if (job.kind == JobKind::Counter && slice.enclosing == kNone && m_thread != m_trace.frameThread &&
            !HasWorkBefore(slice)) {
            // Nothing is known of what the thread that signalled was doing.
            Add(job.submitNs, job.firstSlice, HoldReason::Waiting);
            if (job.submitThread != kNone) m_thread = job.submitThread;
        } else if (!slice.neverRan && job.readyNs != kNoTime) {
            GoBackTo(job.readyNs, slice.job);
            m_thread = job.readyThread;
        }
    }

    // Walks back to `timeNs`, adding a step for everything that this thread did. `ready` is a job that could have
    // continued during that time, if there is one.
    void GoBackTo(int64_t timeNs, JobIndex ready = kNone) {
        const TimeRange range{std::max(timeNs, m_startNs), m_nowNs};
        if (range.DurationNs() <= 0) return;
        const size_t first = m_steps.size();
        Sweep(m_trace, m_thread, range, kIgnoreSlice, kIgnoreSlice, [&](TimeRange stretch, SliceIndex innermost) {
            SplitByCpuState(m_trace.threads[m_thread], stretch, [&](TimeRange part, CpuState state) {
                m_steps.push_back({part, m_thread, innermost, ready, ReasonFor(innermost, state, ready)});
            });
        });
        std::reverse(m_steps.begin() + static_cast<ptrdiff_t>(first), m_steps.end());
        m_nowNs = range.startNs;
    }

    void Add(int64_t fromNs, SliceIndex slice, HoldReason reason) {
        fromNs = std::max(fromNs, m_startNs);
        if (fromNs < m_nowNs)
            m_steps.push_back({{fromNs, std::exchange(m_nowNs, fromNs)}, m_thread, slice, kNone, reason});
    }

    HoldReason ReasonFor(SliceIndex index, CpuState state, JobIndex ready) const {
        const Slice* slice = index == kNone ? nullptr : &m_trace.slices[index];
        if (slice != nullptr && slice->kind == SliceKind::LockWait) return HoldReason::Lock;
        if (slice != nullptr && slice->kind == SliceKind::Await) return HoldReason::Waiting;
        if (slice != nullptr && !IsWork(*slice) && OpenWaitAround(m_trace, index) != kNone) return HoldReason::Waiting;
        if (slice != nullptr && slice->kind == SliceKind::Sleep) return HoldReason::WakeUp;
        if (state == CpuState::Preempted) return HoldReason::Preempted;
        if (slice == nullptr)
            return m_trace.threads[m_thread].role == ThreadRole::Worker ? HoldReason::Scheduling : HoldReason::OwnCode;
        if (!IsWork(*slice) || slice->neverRan) return HoldReason::Scheduling;
        if (ready != kNone && OwnerName(m_trace, *slice) != m_trace.jobs[ready].name) return HoldReason::ThreadBusy;
        return state == CpuState::Blocked ? HoldReason::Blocked : HoldReason::Running;
    }

    const Trace& m_trace;
    const int64_t m_startNs;
    int64_t m_nowNs;
    ThreadIndex m_thread;
    int64_t m_followedAtNs = kNoTime;
    std::vector<HoldStep> m_steps;  // the latest first
};

std::string NameOfStep(const Trace& trace, const HoldStep& step) {
    if (step.reason == HoldReason::OwnCode) return trace.threads[step.thread].name + "'s own code";
    if (step.reason == HoldReason::WakeUp) return "(wake-up)";
    if (step.slice == kNone || step.reason == HoldReason::Scheduling) return "(scheduler)";
    if (trace.slices[step.slice].kind == SliceKind::Await) return trace.names[trace.slices[step.slice].name];
    if (step.reason == HoldReason::Waiting && !trace.slices[step.slice].neverRan) {
        const Slice& wait = trace.slices[OpenWaitAround(trace, step.slice)];
        return trace.names[wait.kind == SliceKind::Wait ? OwnerName(trace, wait) : wait.name];
    }
    const Slice& slice = trace.slices[step.slice];
    if (step.reason == HoldReason::Lock) return trace.names[slice.name];
    return IsWork(slice) ? trace.names[OwnerName(trace, slice)] : "(scheduler)";
}

// Who held the lock longest while it was awaited.
std::string HolderDuring(const Trace& trace, const HoldStep& step) {
    const std::span<const uint32_t> holds = trace.holdsOfLock[trace.slices[step.slice].lock];
    const auto endOf = [&](uint32_t hold) { return trace.lockHolds[hold].range.endNs; };
    std::map<std::string_view, int64_t> heldNs;
    for (auto each = std::ranges::upper_bound(holds, step.range.startNs, {}, endOf); each != holds.end(); ++each) {
        const LockHold& hold = trace.lockHolds[*each];
        if (hold.range.startNs >= step.range.endNs) break;
        heldNs[trace.HolderOf(hold)] += hold.range.Within(step.range).DurationNs();
    }
    const auto longest = std::ranges::max_element(heldNs, {}, [](const auto& each) { return each.second; });
    return std::string(longest == heldNs.end() ? "" : longest->first);
}

}  // namespace

std::vector<HoldStep> HoldChain(const Trace& trace, TimeRange range, ThreadIndex thread) {
    return BackwardWalk(trace, range, thread).Walk();
}

std::vector<HeldBy> SumHoldSteps(const Trace& trace, std::span<const HoldStep> chain) {
    struct Sum {
        int64_t ns = 0;
        const HoldStep* longest = nullptr;
    };
    std::map<std::pair<std::string, HoldReason>, Sum> sums;
    for (const HoldStep& step : chain) {
        Sum& sum = sums[{NameOfStep(trace, step), step.reason}];
        sum.ns += step.range.DurationNs();
        if (sum.longest == nullptr || step.range.DurationNs() > sum.longest->range.DurationNs()) sum.longest = &step;
    }
    std::vector<HeldBy> parts;
    for (const auto& [key, sum] : sums) {
        HeldBy& part = parts.emplace_back(HeldBy{key.first, sum.ns, key.second, {}, sum.longest->thread});
        if (part.reason == HoldReason::Lock) part.other = HolderDuring(trace, *sum.longest);
        if (part.reason != HoldReason::ThreadBusy) continue;
        const Job& ready = trace.jobs[sum.longest->ready];
        const bool hadEnded = ready.finishNs <= sum.longest->range.startNs;
        if (!hadEnded) part.other = trace.names[ready.name];
    }
    std::ranges::stable_sort(parts, std::greater(), &HeldBy::ns);
    return parts;
}

}  // namespace detail

std::vector<HoldStep> HoldChain(const Trace& trace, TimeRange frame) {
    if (trace.frameThread == kNone) return {};
    return detail::HoldChain(trace, frame, trace.frameThread);
}

}  // namespace chika::trace
