#include <chika/profiler/detail/timeline.hpp>

#include "timeline/lane_builder.hpp"

#include <algorithm>
#include <array>
#include <numeric>

namespace chika::profiler::detail {
namespace {

// Returns the number of each event's job, and notes which jobs ran. This must be done for all threads before any lane
// is built, because a job that ran on no thread needs a placeholder slice.
std::vector<JobNumber> NumberJobs(const ThreadEvents& thread, JobNumbering& numbering, Timeline& timeline) {
    std::vector<JobNumber> numbers;
    numbers.reserve(thread.events.size());
    for (const Event& event : thread.events) {
        const JobNumber job = numbers.emplace_back(IsAboutJob(event.kind) ? numbering.NumberOf(event.job) : 0);
        if (job == 0) continue;
        if (event.kind == EventKind::Start || event.kind == EventKind::Complete) timeline.jobs[job].ran = true;
        if (event.name != 0) timeline.jobs[job].name = event.name;
    }
    return numbers;
}

void FindFirstAndLastSlices(Timeline& timeline) {
    for (const Lane& lane : timeline.lanes) {
        for (const Item& item : lane.items) {
            if (item.kind != Item::Kind::Job && item.kind != Item::Kind::NeverRan) continue;
            JobFacts& facts = timeline.jobs[item.job];
            if (facts.first == nullptr || item.startNs < facts.first->startNs) facts.first = &item;
            if (facts.last != nullptr && item.endNs <= facts.last->endNs) continue;
            facts.last = &item;
            facts.lastThread = lane.thread->id;
        }
    }
}

}  // namespace

EdgeIndex::EdgeIndex(const std::vector<Edge>& edges, JobNumber Edge::* end) : m_edges(edges.size()) {
    for (const Edge& edge : edges) {
        if (edge.*end + size_t{2} > m_starts.size()) m_starts.resize(edge.*end + size_t{2});
        ++m_starts[edge.*end];
    }
    std::partial_sum(m_starts.begin(), m_starts.end(), m_starts.begin());
    for (auto edge = static_cast<uint32_t>(edges.size()); edge-- > 0;) m_edges[--m_starts[edges[edge].*end]] = edge;
}

std::span<const uint32_t> EdgeIndex::Of(JobNumber job) const {
    if (job + size_t{1} >= m_starts.size()) return {};
    return std::span(m_edges).subspan(m_starts[job], m_starts[job + 1] - m_starts[job]);
}

std::optional<Timeline> BuildTimeline(const EventStretch& stretch) {
    constexpr uint64_t kMostCutsForEachEvent = 64;
    Timeline timeline;
    timeline.durationNs = stretch.endNs;
    uint64_t mostCuts = 65'536;
    for (const ThreadEvents& thread : stretch.threads) mostCuts += thread.events.size() * kMostCutsForEachEvent;
    std::array<size_t, 256> counts{};  // by kind
    for (const ThreadEvents& thread : stretch.threads) {
        for (const Event& event : thread.events) ++counts[static_cast<size_t>(event.kind)];
    }
    const auto countOf = [&](EventKind kind) { return counts[static_cast<size_t>(kind)]; };
    timeline.edges.reserve(countOf(EventKind::Dependency));
    const size_t submitted = countOf(EventKind::Submit) + countOf(EventKind::SubmitReady);
    JobNumbering numbering(timeline, submitted + submitted / 16);
    std::vector<std::vector<JobNumber>> jobs;
    jobs.reserve(stretch.threads.size());
    for (const ThreadEvents& thread : stretch.threads) jobs.push_back(NumberJobs(thread, numbering, timeline));
    for (size_t index = 0; index < jobs.size(); ++index) {
        if (!AddLane(stretch.threads[index], jobs[index], numbering, timeline, mostCuts)) return std::nullopt;
    }
    FindFirstAndLastSlices(timeline);
    return timeline;
}

}  // namespace chika::profiler::detail
