#include "analysis/analyze_range.hpp"
#include "sweep.hpp"

#include <array>
#include <unordered_map>

namespace chika::trace {
namespace detail {
namespace {

struct NameTally {
    int64_t totalNs = 0;
    std::array<int64_t, 3> ownNs{};  // by CpuState
    uint32_t open = 0;               // on the thread being swept
    std::vector<int64_t> runsNs;
    bool namesJob = false;
    bool namesScope = false;
};

// The time that a job or a scope had run, within that range, by the end of this stretch of it.
int64_t RunSoFarNs(const Trace& trace, SliceIndex index, TimeRange range) {
    int64_t ns = 0;
    for (; index != kNone; index = trace.slices[index].resumes)
        ns += TimeRange{trace.slices[index].startNs, trace.slices[index].endNs}.Within(range).DurationNs();
    return ns;
}

// The runs that an earlier window has left parked, and that this one does not resume.
std::map<SliceIndex, int64_t> RunsParkedThroughout(const Trace& trace, ThreadIndex thread, Window window) {
    std::map<SliceIndex, int64_t> runsNs;
    for (SliceIndex index = trace.threads[thread].firstSlice; index < trace.threads[thread].endSlice; ++index) {
        const Slice& slice = trace.slices[index];
        if (slice.startNs >= window.own.endNs) break;
        runsNs.erase(slice.resumes);
        if (slice.parked && IsWork(slice) && slice.endNs <= window.own.startNs && slice.endNs > window.whole.startNs)
            runsNs[index] = RunSoFarNs(trace, index, window.whole);
    }
    return runsNs;
}

// A run belongs to the window in which it ends.
void TallyNames(const Trace& trace, ThreadIndex thread, Window window,
                std::unordered_map<NameIndex, NameTally>& tallies) {
    const TimeRange range = window.own;
    std::map<SliceIndex, int64_t> parkedRunsNs;
    const auto addRun = [&](SliceIndex index) {
        const Slice& slice = trace.slices[index];
        if (!IsWork(slice) || slice.neverRan) return;
        NameTally& tally = tallies[slice.name];
        (slice.kind == SliceKind::Job ? tally.namesJob : tally.namesScope) = true;
        const TimeRange stretch{slice.startNs, slice.endNs};
        if (tally.open++ == 0) tally.totalNs += stretch.Within(range).DurationNs();
        const auto earlier = parkedRunsNs.extract(slice.resumes);
        const int64_t runNs = stretch.Within(window.whole).DurationNs() +
                              (earlier ? earlier.mapped() : RunSoFarNs(trace, slice.resumes, window.whole));
        if (slice.parked) {
            parkedRunsNs[index] = runNs;
        } else if (window.IsLast() || (slice.endNs <= range.endNs && slice.startNs < range.endNs)) {
            tally.runsNs.push_back(runNs);
        }
    };
    const auto endRun = [&](SliceIndex index) {
        const Slice& slice = trace.slices[index];
        if (IsWork(slice) && !slice.neverRan) --tallies[slice.name].open;
    };
    Sweep(trace, thread, range, addRun, endRun, [&](TimeRange stretch, SliceIndex index) {
        const bool isBlocked = index != kNone && IsBlockedWait(trace.slices[index]);
        if (isBlocked) index = trace.slices[index].enclosing;
        if (index == kNone || !IsWork(trace.slices[index]) || trace.slices[index].neverRan) return;
        NameTally& tally = tallies[trace.slices[index].name];
        SplitByCpuState(trace.threads[thread], stretch, [&](TimeRange part, CpuState state) {
            tally.ownNs[static_cast<size_t>(isBlocked ? CpuState::Blocked : state)] += part.DurationNs();
        });
    });
    if (!window.IsLast()) return;
    if (range.startNs != window.whole.startNs) parkedRunsNs.merge(RunsParkedThroughout(trace, thread, window));
    for (const auto& [index, runNs] : parkedRunsNs) tallies[trace.slices[index].name].runsNs.push_back(runNs);
}

}  // namespace

std::vector<NameTimes> TimesByName(const Trace& trace, Window window, Samples& samples) {
    std::unordered_map<NameIndex, NameTally> tallies;
    for (ThreadIndex thread = 0; thread < trace.threads.size(); ++thread) TallyNames(trace, thread, window, tallies);
    std::vector<NameTimes> names;
    names.reserve(tallies.size());
    for (auto& [name, tally] : tallies) {
        const auto [workNs, blockedNs, preemptedNs] = tally.ownNs;
        names.push_back({name, tally.namesJob, tally.namesScope, tally.totalNs, workNs + blockedNs + preemptedNs,
                         blockedNs, preemptedNs, PercentilesOf(tally.runsNs)});
        samples.runsNs[name] = std::move(tally.runsNs);
    }
    std::sort(names.begin(), names.end(), [](const NameTimes& a, const NameTimes& b) {
        return std::pair(b.ownNs, a.name) < std::pair(a.ownNs, b.name);
    });
    return names;
}

}  // namespace detail

Percentiles PercentilesOf(std::vector<int64_t> valuesNs) {
    if (valuesNs.empty()) return {};
    // nth_element leaves the greater values after the one that it selects, so each later call searches only those.
    auto from = valuesNs.begin();
    const auto at = [&](uint64_t percent) {
        const auto rank = valuesNs.begin() + static_cast<ptrdiff_t>((valuesNs.size() * percent + 99) / 100 - 1);
        std::nth_element(std::exchange(from, rank), rank, valuesNs.end());
        return *rank;
    };
    return {valuesNs.size(), at(50), at(90), at(99), at(100)};
}

std::vector<NameTimes> TimesByName(const Trace& trace, TimeRange range) {
    detail::Samples samples;
    return detail::TimesByName(trace, {range, range}, samples);
}

}  // namespace chika::trace
