// Computes reachability in the order graph for 64 accesses at a time, with one bit of a word for each. A batch is
// followed only as far as an unordered conflict could lie. In a program that works in frames that is the end of the
// frame, so the cost is linear in the trace's length.
#include <chika/profiler/detail/names.hpp>
#include <chika/trace/detail/text.hpp>
#include <chika/trace/races.hpp>

#include "analysis/analyze_range.hpp"
#include "graph/work_graph.hpp"
#include "races/conflicts.hpp"
#include "races/order_graph.hpp"
#include "sweep.hpp"

#include <bit>

namespace chika::trace {
namespace detail {
namespace {

class RaceSearch {
public:
    RaceSearch(const Trace& trace, const OrderGraph& order, TimeRange counted)
        : m_trace(trace),
          m_order(order),
          m_counted(counted),
          m_stepsLeft(100'000'000 + 2000 * static_cast<int64_t>(order.nodes.size())),
          m_resources(trace.names.size()),
          m_bitsOfLock(trace.locks.size()),
          m_bitsOfHold(trace.lockHolds.size()),
          m_owners(trace.accesses.size(), kNone),
          m_racing(trace.accesses.size()) {}

    RaceReport Search() && {
        std::vector<ConflictSpan> spans = ConflictSpans(m_trace, m_order);
        // Spans of similar length are batched together. Otherwise, one access that nothing waits for would drag 63
        // others to the end of the trace.
        const auto lengthClass = [](ConflictSpan span) {
            return std::bit_width((span.lastNode - span.node) >> 12) / 2;
        };
        std::ranges::stable_sort(spans, {}, lengthClass);
        for (size_t first = 0, end = 0; first < spans.size() && m_stepsLeft > 0; first = end) {
            uint32_t lastNode = spans[first].lastNode;
            for (end = first + 1; end < std::min(first + 64, spans.size()); ++end) {
                if (spans[end].node < spans[end - 1].node || spans[end].node > lastNode) break;
                lastNode = std::max(lastNode, spans[end].lastNode);
            }
            Follow(std::span(spans).subspan(first, end - first), lastNode);
        }
        for (uint32_t node = 0; node < m_order.nodes.size(); ++node) {
            if (RacesWithItself(node)) Count(m_order.nodes[node].access, m_order.nodes[node].access);
        }
        return Report();
    }

private:
    // The accesses in the current batch that use one resource.
    struct ResourceBits {
        uint64_t reads = 0;
        uint64_t writes = 0;
        uint64_t begin = UINT64_MAX;
        uint64_t end = 0;
    };
    using RaceKey = std::tuple<NameIndex, uint32_t, uint32_t>;

    template <class Visit>
    void ForEachHold(uint32_t node, Visit visit) const {
        for (uint32_t each = m_order.nodes[node].heldLocks; each != kNone; each = m_order.heldLocks[each].next) {
            const uint32_t hold = m_order.heldLocks[each].hold;
            visit(hold, m_trace.lockHolds[hold].lock);
        }
    }

    // If a loop with an automatic grain writes a whole resource, one range of it is enough for a race: the range could
    // have been split between threads, and each part would have written all of that data.
    bool RacesWithItself(uint32_t node) const {
        if (m_order.nodes[node].access == kNone) return false;
        const Access& access = m_trace.accesses[m_order.nodes[node].access];
        if (!access.writes || access.end != UINT64_MAX) return false;
        SliceIndex index = m_trace.SliceAt(access.thread, access.timeNs);
        while (index != kNone && m_trace.slices[index].kind != SliceKind::Job) index = m_trace.slices[index].enclosing;
        if (index == kNone) return false;
        const Slice& range = m_trace.slices[index];
        const Job& loop = m_trace.jobs[range.job];
        if (range.count < 2 || !loop.hasAutoGrain || loop.target == JobTarget::MainThread) return false;
        bool isLocked = false;
        const int64_t startNs = m_trace.slices[FirstStretchOf(m_trace, index)].startNs;
        ForEachHold(node,
                    [&](uint32_t hold, LockIndex) { isLocked |= m_trace.lockHolds[hold].range.startNs >= startNs; });
        return !isLocked;
    }

    void Follow(std::span<const ConflictSpan> batch, uint32_t lastNode) {
        const uint32_t firstNode = batch[0].node;
        m_reached.resize(lastNode - firstNode + 1);
        size_t begun = 0;
        for (uint32_t node = firstNode; node <= lastNode; ++node) {
            uint64_t reached = 0;
            for (const uint32_t before : m_order.Before(node))
                reached |= before >= firstNode ? m_reached[before - firstNode] : 0;
            m_stepsLeft -= 1 + std::ssize(m_order.Before(node));
            if (m_order.nodes[node].access != kNone) Check(batch, node, reached);
            if (begun < batch.size() && batch[begun].node == node) reached |= Begin(node, uint64_t{1} << begun++);
            m_reached[node - firstNode] = reached;
        }
        for (const ConflictSpan& span : batch) {
            m_resources[m_trace.accesses[m_order.nodes[span.node].access].resource] = {};
            ForEachHold(span.node, [&](uint32_t hold, LockIndex lock) { m_bitsOfHold[hold] = m_bitsOfLock[lock] = 0; });
        }
    }

    uint64_t Begin(uint32_t node, uint64_t bit) {
        const Access& access = m_trace.accesses[m_order.nodes[node].access];
        ResourceBits& bits = m_resources[access.resource];
        (access.writes ? bits.writes : bits.reads) |= bit;
        bits.begin = std::min(bits.begin, access.begin);
        bits.end = std::max(bits.end, access.end);
        ForEachHold(node, [&](uint32_t hold, LockIndex lock) {
            m_bitsOfHold[hold] |= bit;
            m_bitsOfLock[lock] |= bit;
        });
        return bit;
    }

    void Check(std::span<const ConflictSpan> batch, uint32_t node, uint64_t reached) {
        const uint32_t index = m_order.nodes[node].access;
        const Access& access = m_trace.accesses[index];
        const ResourceBits& bits = m_resources[access.resource];
        if (access.begin >= bits.end || access.end <= bits.begin) return;
        uint64_t conflicts = (bits.writes | (access.writes ? bits.reads : 0)) & ~reached;
        // A common lock excludes two accesses only if they are under different holds of it. Jobs that run under the
        // same hold can still race.
        ForEachHold(node,
                    [&](uint32_t hold, LockIndex lock) { conflicts &= ~(m_bitsOfLock[lock] & ~m_bitsOfHold[hold]); });
        for (; conflicts != 0; conflicts &= conflicts - 1, --m_stepsLeft) {
            const uint32_t earlier = m_order.nodes[batch[static_cast<size_t>(std::countr_zero(conflicts))].node].access;
            if (m_trace.accesses[earlier].begin < access.end && access.begin < m_trace.accesses[earlier].end)
                Count(earlier, index);
        }
    }

    uint32_t OwnerOf(uint32_t access) {
        if (m_owners[access] != kNone) return m_owners[access];
        const std::string& name = m_trace.NameAt(m_trace.accesses[access].thread, m_trace.accesses[access].timeNs);
        return m_owners[access] =
                   m_ownerOfName.try_emplace(name, static_cast<uint32_t>(m_ownerOfName.size())).first->second;
    }

    void Count(uint32_t earlier, uint32_t later) {
        constexpr size_t kMostRaces = 10'000;
        if (!m_counted.Contains(std::max(m_trace.accesses[earlier].timeNs, m_trace.accesses[later].timeNs))) return;
        const uint32_t one = OwnerOf(earlier);
        const uint32_t other = OwnerOf(later);
        const RaceKey key{m_trace.accesses[later].resource, std::min(one, other), std::max(one, other)};
        if (m_latest == nullptr || m_latest->first != key) {
            if (m_races.size() == kMostRaces && !m_races.contains(key)) {
                m_stepsLeft = 0;
                return;
            }
            m_latest = &*m_races.try_emplace(key).first;
            m_stepsLeft -= 8;
        }
        if (m_latest->second.count++ == 0)
            std::tie(m_latest->second.firstAccess, m_latest->second.secondAccess) = std::pair(earlier, later);
        m_racing[earlier] = m_racing[later] = true;
    }

    JobIndex JobOf(const Access& access) const {
        const SliceIndex slice = m_trace.SliceAt(access.thread, access.timeNs);
        return slice == kNone || m_trace.slices[slice].kind > SliceKind::Scope ? kNone : m_trace.slices[slice].job;
    }

    int64_t ScheduledNs(const Access& access) const {
        const JobIndex job = JobOf(access);
        return job == kNone ? access.timeNs : m_trace.jobs[job].submitNs;
    }

    bool AreNodesOfOneGraph(JobIndex one, JobIndex other) const {
        if (one == kNone || other == kNone || m_trace.jobs[one].parent != m_trace.jobs[other].parent) return false;
        const auto isNode = [&](JobIndex job) { return m_trace.jobs[job].isGraphNode || IsLaterNode(m_trace, job); };
        return isNode(one) || isNode(other);
    }

    void Describe(Race& race) const {
        if (ScheduledNs(m_trace.accesses[race.secondAccess]) < ScheduledNs(m_trace.accesses[race.firstAccess])) {
            std::swap(race.firstAccess, race.secondAccess);
        }
        const Access& first = m_trace.accesses[race.firstAccess];
        const Access& second = m_trace.accesses[race.secondAccess];
        race.firstNs = first.timeNs;
        race.resource = m_trace.names[first.resource];
        race.first = m_trace.NameAt(first.thread, first.timeNs);
        race.second = m_trace.NameAt(second.thread, second.timeNs);
        const std::string one = Quote(race.first);
        const std::string other = Quote(race.second);
        const auto verb = [](const Access& access) { return access.writes ? " writes" : " reads"; };
        if (JobOf(first) != kNone && JobOf(first) == JobOf(second)) {
            race.finding = "One chunk of " + one + verb(second) + " items of " + Quote(race.resource) +
                           " that another" + verb(first) + '.';
            race.remedy = "Give each chunk items of its own, or hold the same lock in every chunk.";
            return;
        }
        race.finding = other + verb(second) + ' ' + Quote(race.resource) + ", which " +
                       (race.first == race.second ? "another " : "") + one + verb(first) +
                       ", with no dependency between them.";
        // A graph submits its nodes as they become ready, which says nothing of the order that was meant.
        if (AreNodesOfOneGraph(JobOf(first), JobOf(second))) {
            race.remedy = "Add a dependency between " + one + " and " + other +
                          ", in the order in which they were added to the graph, or let both declare " +
                          Quote(race.resource) + '.';
            return;
        }
        race.remedy =
            JobOf(first) == kNone
                ? "Hold one lock in both, or have " + other + " wait for a JobCounter that " + one + " signals."
            : JobOf(second) == kNone ? "Wait for " + one + " before that, or hold one lock in both."
                                     : "Make " + one + " a prerequisite of " + other + ", or hold one lock in both.";
    }

    RaceReport Report() {
        RaceReport report;
        for (auto& [key, race] : m_races) Describe(report.races.emplace_back(std::move(race)));
        std::ranges::sort(report.races, [](const Race& a, const Race& b) {
            return std::tie(b.count, a.finding) < std::tie(a.count, b.finding);
        });
        for (uint32_t access = 0; access < m_racing.size(); ++access) {
            if (m_racing[access]) report.accesses.push_back(access);
        }
        if (m_stepsLeft <= 0) report.partial = "The search for races stopped at its limit, so its answer is partial.";
        return report;
    }

    const Trace& m_trace;
    const OrderGraph& m_order;
    const TimeRange m_counted;
    int64_t m_stepsLeft;
    std::vector<uint64_t> m_reached;  // for each node from the batch's first: which of the batch come before it
    std::vector<ResourceBits> m_resources;
    std::vector<uint64_t> m_bitsOfLock;
    std::vector<uint64_t> m_bitsOfHold;
    std::vector<uint32_t> m_owners;  // for each access
    std::map<std::string_view, uint32_t> m_ownerOfName;
    std::map<RaceKey, Race> m_races;
    std::pair<const RaceKey, Race>* m_latest = nullptr;
    std::vector<bool> m_racing;
};

}  // namespace

RaceReport FindRacesEndingIn(const Trace& trace, TimeRange range) {
    if (trace.accesses.empty()) return {};
    const bool isPart = trace.droppedEvents != 0 || trace.complete.startNs != 0 || trace.isWindow;
    const OrderGraph order = BuildOrderGraph(trace, isPart ? trace.complete : TimeRange{0, trace.durationNs});
    RaceReport report = RaceSearch(trace, order, range).Search();
    const auto isPastLimit = [&](const Access& access) {
        return trace.names[access.resource] == profiler::detail::kOverflowNameText;
    };
    if (trace.droppedEvents != 0) {
        report.partial =
            "The capture lost events, so the search for races covers only the part that is whole: its answer is "
            "partial.";
    } else if (std::ranges::any_of(trace.accesses, isPastLimit)) {
        report.partial = "The program has more names than the profiler keeps, so the search for races is partial.";
    } else if (isPart && report.partial.empty()) {
        report.partial =
            "Races were searched for in parts of the run, so accesses that lie far apart were not compared.";
    }
    return report;
}

}  // namespace detail

RaceReport FindRaces(const Trace& trace) {
    return detail::FindRacesEndingIn(trace, {INT64_MIN, INT64_MAX});
}

}  // namespace chika::trace
