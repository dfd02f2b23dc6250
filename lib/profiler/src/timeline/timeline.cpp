#include <chika/profiler/detail/timeline.hpp>

#include "timeline/lane_builder.hpp"

#include <algorithm>
#include <array>
#include <numeric>

namespace chika::profiler::detail {
namespace {

// Knowing which jobs ran, on any thread, tells which final states need a slice of their own.
std::vector<JobNumber> NumberJobs(const ThreadEvents& thread, JobNumbering& numbering, Timeline& timeline) {
    std::vector<JobNumber> numbers;
    numbers.reserve(thread.events.size());
    for (const Event& event : thread.events) {
        if (const size_t ahead = numbers.size() + JobNumbering::kEventsAhead; ahead < thread.events.size())
            numbering.Prefetch(thread.events[ahead].job);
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
            if (facts.last == nullptr || item.endNs > facts.last->endNs) facts.last = &item;
        }
    }
}

void FindCompleteRange(const CaptureSnapshot& snapshot, Timeline& timeline) {
    std::vector<std::pair<int64_t, int64_t>> gaps{{snapshot.durationNs, snapshot.durationNs}};
    for (const ThreadEvents& thread : snapshot.threads) {
        const std::vector<Event>& events = thread.events;
        if (thread.lostBeginning) gaps.emplace_back(0, events.empty() ? snapshot.durationNs : events.front().timeNs);
        int64_t beforeNs = 0;
        for (const Event& event : events) {
            if (event.kind == EventKind::Lost) gaps.emplace_back(beforeNs, event.timeNs);
            beforeNs = event.timeNs;
        }
        if (thread.lostEnd) gaps.emplace_back(beforeNs, snapshot.durationNs);
    }
    std::sort(gaps.begin(), gaps.end());
    int64_t clearFromNs = 0;
    for (const auto& [startNs, endNs] : gaps) {
        if (startNs - clearFromNs >= timeline.completeUntilNs - timeline.completeFromNs) {
            timeline.completeFromNs = clearFromNs;
            timeline.completeUntilNs = startNs;
        }
        clearFromNs = std::max(clearFromNs, endNs);
    }
}

}  // namespace

JobNumbering::JobNumbering(Timeline& timeline, size_t expectedJobs)
    : m_facts(timeline.jobs), m_entries(expectedJobs * 3 / 2 + 64) {
    m_facts.reserve(expectedJobs + 1);
    m_facts.resize(1);
}

JobNumbering::Entry& JobNumbering::EntryFor(uint64_t id) {
    size_t place = HomeOf(id);
    while (m_entries[place].id != id && m_entries[place].id != 0) place = place + 1 == m_entries.size() ? 0 : place + 1;
    return m_entries[place];
}

JobNumber JobNumbering::FindOrAdd(uint64_t id) {
    if (id == 0) return 0;
    if (m_facts.size() * 3 / 2 > m_entries.size()) {
        for (const Entry& entry : std::exchange(m_entries, std::vector<Entry>(m_entries.size() * 2))) {
            if (entry.id != 0) EntryFor(entry.id) = entry;
        }
    }
    Entry& entry = EntryFor(id);
    if (entry.id == 0) {
        entry = {id, static_cast<JobNumber>(m_facts.size())};
        m_facts.emplace_back();
    }
    m_latest = entry;
    return entry.number;
}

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

std::optional<Timeline> BuildTimeline(const CaptureSnapshot& snapshot, uint64_t mostCuts) {
    Timeline timeline;
    timeline.durationNs = snapshot.durationNs;
    std::array<size_t, 256> counts{};  // by kind
    for (const ThreadEvents& thread : snapshot.threads) {
        for (const Event& event : thread.events) ++counts[static_cast<size_t>(event.kind)];
    }
    const auto countOf = [&](EventKind kind) { return counts[static_cast<size_t>(kind)]; };
    timeline.edges.reserve(countOf(EventKind::Dependency));
    const size_t submitted = countOf(EventKind::Submit) + countOf(EventKind::SubmitReady);
    JobNumbering numbering(timeline, submitted + submitted / 16);
    std::vector<std::vector<JobNumber>> jobs;
    jobs.reserve(snapshot.threads.size());
    for (const ThreadEvents& thread : snapshot.threads) jobs.push_back(NumberJobs(thread, numbering, timeline));
    for (size_t index = 0; index < jobs.size(); ++index) {
        if (!AddLane(snapshot.threads[index], jobs[index], numbering, timeline, mostCuts)) return std::nullopt;
    }
    FindFirstAndLastSlices(timeline);
    FindCompleteRange(snapshot, timeline);
    return timeline;
}

std::string NameOfThread(const ThreadEvents& thread) {
    if (!thread.name.empty()) return thread.name;
    return thread.role == ThreadRole::Main ? "Main" : "Thread " + std::to_string(thread.id);
}

}  // namespace chika::profiler::detail
