#include "writer/timeline.hpp"

#include <algorithm>

namespace chika::profiler::detail {
namespace {

// Knowing which jobs ran, on any thread, tells which final states need a slice of their own.
void NoteNamesAndRuns(const ThreadEvents& thread, JobTable& jobs) {
    for (const Event& event : thread.events) {
        const bool runs = event.kind == EventKind::Start || event.kind == EventKind::Complete;
        if (event.job == 0 || (!runs && event.name == 0)) continue;
        JobFacts& facts = jobs[jobs.NumberOf(event.job)];
        facts.ran |= runs;
        if (event.name != 0) facts.name = event.name;
    }
}

void FindFirstAndLastSlices(Timeline& timeline) {
    for (const Lane& lane : timeline.lanes) {
        for (const Item& item : lane.items) {
            if (item.kind != Item::Kind::Job && item.kind != Item::Kind::NeverRan) continue;
            JobFacts& facts = timeline.jobs[item.job];
            if (facts.first == nullptr || item.startNs < facts.first->startNs) facts.first = &item;
            if (facts.last == nullptr || item.endNs > facts.last->endNs) facts.last = &item;
        }
    }
}

void FindCompleteRange(const CaptureSnapshot& snapshot, Timeline& timeline) {
    timeline.completeUntilNs = timeline.durationNs;
    for (const ThreadEvents& thread : snapshot.threads) {
        if (thread.lostBeginning) {
            const int64_t firstNs = thread.events.empty() ? snapshot.durationNs : thread.events.front().timeNs;
            timeline.completeFromNs = std::max(timeline.completeFromNs, firstNs);
        }
        if (thread.lostEnd && !thread.events.empty()) {
            timeline.completeUntilNs = std::min(timeline.completeUntilNs, thread.events.back().timeNs);
        }
    }
}

}  // namespace

JobNumber JobTable::NumberOf(uint64_t id) {
    if (id == 0) return 0;
    const auto [place, isNew] = m_numbers.try_emplace(id, static_cast<JobNumber>(m_facts.size()));
    if (isNew) m_facts.emplace_back();
    return place->second;
}

Timeline BuildTimeline(const CaptureSnapshot& snapshot) {
    Timeline timeline;
    timeline.durationNs = snapshot.durationNs;
    for (const ThreadEvents& thread : snapshot.threads) NoteNamesAndRuns(thread, timeline.jobs);
    for (const ThreadEvents& thread : snapshot.threads) {
        timeline.lanes.push_back(BuildLane(thread, snapshot.durationNs, timeline));
    }
    FindFirstAndLastSlices(timeline);
    FindCompleteRange(snapshot, timeline);
    return timeline;
}

}  // namespace chika::profiler::detail
