#include <chika/trace/analysis.hpp>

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

void TallyNames(const Trace& trace, ThreadIndex thread, TimeRange range,
                std::unordered_map<NameIndex, NameTally>& tallies) {
    std::unordered_map<SliceIndex, size_t> runOfParked;
    const auto addRun = [&](SliceIndex index) {
        const Slice& slice = trace.slices[index];
        if (!IsWork(slice) || slice.neverRan) return;
        NameTally& tally = tallies[slice.name];
        (slice.kind == SliceKind::Job ? tally.namesJob : tally.namesScope) = true;
        std::vector<int64_t>& runsNs = tally.runsNs;
        const auto earlier = runOfParked.extract(slice.resumes);
        const size_t run = earlier ? earlier.mapped() : runsNs.size();
        if (!earlier) runsNs.push_back(0);
        const int64_t ns = TimeRange{slice.startNs, slice.endNs}.Within(range).DurationNs();
        runsNs[run] += ns;
        if (tally.open++ == 0) tally.totalNs += ns;
        if (slice.parked) runOfParked[index] = run;
    };
    const auto endRun = [&](SliceIndex index) {
        const Slice& slice = trace.slices[index];
        if (IsWork(slice) && !slice.neverRan) --tallies[slice.name].open;
    };
    Sweep(trace, thread, range, addRun, endRun, [&](TimeRange stretch, SliceIndex index) {
        const bool forLock = index != kNone && trace.slices[index].kind == SliceKind::LockWait;
        if (forLock) index = trace.slices[index].enclosing;
        if (index == kNone || !IsWork(trace.slices[index]) || trace.slices[index].neverRan) return;
        NameTally& tally = tallies[trace.slices[index].name];
        SplitByCpuState(trace.threads[thread], stretch, [&](TimeRange part, CpuState state) {
            tally.ownNs[static_cast<size_t>(forLock ? CpuState::Blocked : state)] += part.DurationNs();
        });
    });
}

}  // namespace
}  // namespace detail

Percentiles PercentilesOf(std::vector<int64_t> valuesNs) {
    if (valuesNs.empty()) return {};
    // Each selection leaves the greater values behind it, so the next one looks only there.
    auto from = valuesNs.begin();
    const auto at = [&](uint64_t percent) {
        const auto rank = valuesNs.begin() + static_cast<ptrdiff_t>((valuesNs.size() * percent + 99) / 100 - 1);
        std::nth_element(std::exchange(from, rank), rank, valuesNs.end());
        return *rank;
    };
    return {valuesNs.size(), at(50), at(90), at(99), at(100)};
}

std::vector<NameTimes> TimesByName(const Trace& trace, TimeRange range) {
    std::unordered_map<NameIndex, detail::NameTally> tallies;
    for (ThreadIndex thread = 0; thread < trace.threads.size(); ++thread) {
        detail::TallyNames(trace, thread, range, tallies);
    }
    std::vector<NameTimes> names;
    names.reserve(tallies.size());
    for (auto& [name, tally] : tallies) {
        const auto [workNs, blockedNs, preemptedNs] = tally.ownNs;
        names.push_back({name, tally.namesJob, tally.namesScope, tally.totalNs, workNs + blockedNs + preemptedNs,
                         blockedNs, preemptedNs, PercentilesOf(std::move(tally.runsNs))});
    }
    std::sort(names.begin(), names.end(), [](const NameTimes& a, const NameTimes& b) {
        return std::pair(b.ownNs, a.name) < std::pair(a.ownNs, b.name);
    });
    return names;
}

}  // namespace chika::trace
