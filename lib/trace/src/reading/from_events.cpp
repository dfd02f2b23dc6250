#include "reading/from_events.hpp"

#include <chika/profiler/detail/compact_format.hpp>
#include <chika/profiler/detail/timeline.hpp>
#include <chika/profiler/detail/utf8.hpp>

#include "reading/catalog.hpp"

#include <bit>
#include <cmath>

namespace chika::trace::detail {
namespace {

namespace recorded = profiler::detail;
using recorded::Item;

// One byte of a SubmitValue.
template <class Enum>
Enum EnumAt(uint64_t value, int byte, Enum last, Enum otherwise) {
    const uint64_t number = value >> 8 * byte & 0xff;
    return number <= static_cast<uint64_t>(last) ? static_cast<Enum>(number) : otherwise;
}

// It meets jobs and names in the order that the JSON reader does, so that ties in an analysis fall the same way.
class ItemCollector {
public:
    ItemCollector(const profiler::CaptureSnapshot& snapshot, const recorded::Timeline& timeline, Draft& draft)
        : m_snapshot(snapshot),
          m_timeline(timeline),
          m_draft(draft),
          m_trace(draft.trace),
          m_catalog(draft.trace),
          m_incoming(timeline.edges, &recorded::Edge::consumer),
          m_jobs(timeline.jobs.size(), kNone) {}

    void Collect() {
        AddThreads();
        m_trace.jobs.reserve(m_jobs.size());
        m_draft.dependencies.reserve(m_timeline.edges.size());
        recorded::ForEachItemByStart(m_timeline, [&](const Item& item, uint32_t lane) { Take(item, lane); });
        for (const auto& [producer, consumer] : m_flows)
            m_draft.dependencies.push_back({JobOf(producer), JobOf(consumer)});
        m_trace.fromProfiler = true;
        m_trace.durationNs = m_timeline.durationNs;
        m_trace.droppedEvents = m_snapshot.droppedEvents;
        m_trace.complete = {m_timeline.completeFromNs, m_timeline.completeUntilNs};
        for (const auto& [name, value] : m_snapshot.statistics)
            m_trace.statistics.emplace_back(recorded::ValidUtf8(name), value);
    }

private:
    // Each thread's slices get their places now, which saves sorting them.
    void AddThreads() {
        size_t slices = 0;
        for (const recorded::Lane& lane : m_timeline.lanes) {
            const recorded::ThreadEvents& thread = *lane.thread;
            m_threads.emplace(thread.id, static_cast<ThreadIndex>(m_trace.threads.size()));
            Thread& added = m_trace.threads.emplace_back();
            added.name = recorded::ValidUtf8(recorded::NameOfThread(thread));
            added.role = static_cast<ThreadRole>(thread.role);
            added.life = {thread.bornNs, thread.exitedNs};
            m_nextSlice.push_back(slices);
            slices += static_cast<size_t>(std::ranges::count_if(lane.items, &Item::IsSlice));
        }
        if (std::max(slices, m_jobs.size()) > kMostSlices) throw TraceError(kTooManySlices);
        m_trace.slices.resize(slices);
    }

    void Take(const Item& item, ThreadIndex thread) {
        const int64_t timeNs = m_draft.Keep(item.startNs);
        if (item.IsSlice()) return TakeSlice(item, thread);
        switch (item.kind) {
            case Item::Kind::Frame:
            case Item::Kind::FrameEnd:
                (item.kind == Item::Kind::Frame ? m_trace.frameMarks : m_trace.frameEnds).push_back(timeNs);
                m_trace.frameThread = thread;
                return;
            case Item::Kind::Blocked:
            case Item::Kind::Preempted: {
                const CpuState state = item.kind == Item::Kind::Blocked ? CpuState::Blocked : CpuState::Preempted;
                return m_trace.threads[thread].offCpu.push_back(
                    {{m_draft.Keep(timeNs - static_cast<int64_t>(item.value)), timeNs}, state});
            }
            case Item::Kind::Plot:
                if (const auto value = std::bit_cast<double>(item.value); std::isfinite(value)) {
                    m_trace.plots[NameOf(item.name)].push_back({timeNs, value});
                }
                return;
            case Item::Kind::Note:
                return m_trace.notes.push_back(
                    {timeNs, thread, m_catalog.NameOf(m_timeline.notes[static_cast<size_t>(item.value)])});
            case Item::Kind::Read:
            case Item::Kind::Write: {
                const auto [begin, count] = m_timeline.accesses[static_cast<size_t>(item.value)];
                return m_trace.accesses.push_back({timeNs, count == 0 ? 0 : begin,
                                                   count == 0 ? UINT64_MAX : begin + count, NameOf(item.name), thread,
                                                   item.kind == Item::Kind::Write});
            }
            case Item::Kind::LockAcquire:
            case Item::Kind::LockRelease:
                return m_draft.lockEvents.push_back(
                    {timeNs, LockOf(item), thread, item.kind == Item::Kind::LockAcquire});
            default: return TakeJobInstant(item, thread);
        }
    }

    void TakeSlice(const Item& item, ThreadIndex thread) {
        Slice slice{.startNs = item.startNs, .endNs = m_draft.Keep(item.endNs), .thread = thread};
        switch (item.kind) {
            case Item::Kind::Wait:
                slice.kind = SliceKind::Wait;
                slice.name = OwnName(m_waitName, "Jobs.Wait");
                if (item.job != 0) slice.job = JobOf(item.job);
                break;
            case Item::Kind::Sleep:
                slice.kind = SliceKind::Sleep;
                slice.name = OwnName(m_sleepName, "Jobs.Sleep");
                break;
            case Item::Kind::Scope:
            case Item::Kind::LockWait:
                slice.kind = item.kind == Item::Kind::Scope ? SliceKind::Scope : SliceKind::LockWait;
                slice.name = NameOf(item.name);
                if (item.kind == Item::Kind::LockWait) slice.lock = LockOf(item);
                slice.destroysCaptures = item.kind == Item::Kind::Scope && item.job != 0;
                if (slice.destroysCaptures) slice.job = JobOf(item.job);
                break;
            default: TakeJobSlice(item, slice);
        }
        slice.parked = item.parked;
        slice.cutStart = item.cutStart;
        slice.cutEnd = item.cutEnd;
        if (item.resumesNs >= 0) m_draft.resumptions.push_back({thread, item.startNs, item.resumesNs});
        m_trace.slices[m_nextSlice[thread]++] = slice;
    }

    void TakeJobSlice(const Item& item, Slice& slice) {
        const recorded::JobFacts& facts = m_timeline.jobs[item.job];
        slice.name = NameOf(facts.name);
        slice.job = JobOf(item.job);
        slice.neverRan = item.kind == Item::Kind::NeverRan;
        if (!slice.neverRan && item.value != 0 && item.value <= kNone) {
            slice.chunk = static_cast<uint32_t>(item.value - 1);
            m_trace.jobs[slice.job].kind = JobKind::Loop;
        }
        m_trace.jobs[slice.job].name = slice.name;
        if (&item == facts.first) TakeJobFacts(item.job);
    }

    void TakeJobInstant(const Item& item, ThreadIndex thread) {
        const recorded::JobFacts& facts = m_timeline.jobs[item.job];
        const bool describes = facts.IsDescribedBy(item, m_timeline.lanes[thread].thread->id);
        if (item.kind == Item::Kind::Submit && !describes) return;
        const JobIndex index = JobOf(item.job);
        if (describes) TakeJobFacts(item.job);
        Job& job = m_trace.jobs[index];
        if (describes) job.name = NameOf(facts.name);
        if (item.kind == Item::Kind::Enqueue) {
            job.readyNs = item.startNs;
            job.readyThread = thread;
            job.submitUnknown = facts.submitThread == 0;
            job.queue = EnumAt(item.value, 0, JobQueue::AttachedThread, JobQueue::Unknown);
        } else if (item.kind == Item::Kind::Steal) {
            m_trace.steals.push_back({item.startNs, index, thread, ThreadOf(item.value)});
        } else if (item.kind == Item::Kind::Fail) {
            job.outcome = JobOutcome::Failed;
            const std::string_view error = recorded::FailureTextIn(m_snapshot, item.value);
            if (!error.empty()) m_trace.errors[index] = m_catalog.NameOf(error);
        } else if (item.kind == Item::Kind::Cancel) {
            job.outcome = JobOutcome::Cancelled;
        } else if (item.kind == Item::Kind::CountDown) {
            m_trace.signals.push_back({item.startNs, index, thread});
        }
    }

    void TakeJobFacts(recorded::JobNumber number) {
        const JobIndex index = JobOf(number);
        for (const uint32_t place : m_incoming.Of(number)) {
            const recorded::Edge& edge = m_timeline.edges[place];
            if (m_jobs[edge.producer] == kNone && m_timeline.IsFlow(edge)) {
                m_flows.push_back(edge);
            } else {
                m_draft.dependencies.push_back({JobOf(edge.producer), index});
            }
        }
        // Looking a job up may add one, so the reference comes after.
        const recorded::JobFacts& facts = m_timeline.jobs[number];
        const JobIndex parent = facts.parent == 0 ? kNone : JobOf(facts.parent);
        const JobIndex scheduledBy = facts.scheduledBy == 0 ? kNone : JobOf(facts.scheduledBy);
        Job& job = m_trace.jobs[index];
        job.parent = parent;
        job.scheduledBy = scheduledBy;
        if (facts.submitThread == 0) return;
        if (!facts.readyAtOnce) {
            job.submitNs = facts.submitNs;
            job.submitThread = ThreadOf(facts.submitThread);
        }
        if (const JobKind kind = EnumAt(facts.submitValue, 1, JobKind::Counter, JobKind::Plain); kind != JobKind::Plain)
            job.kind = kind;
        job.target = EnumAt(facts.submitValue, 2, JobTarget::AttachedThread, JobTarget::AnyWorker);
        job.priority = EnumAt(facts.submitValue, 3, JobPriority::Low, JobPriority::Normal);
    }

    JobIndex JobOf(recorded::JobNumber number) {
        if (m_jobs[number] == kNone) {
            m_jobs[number] = static_cast<JobIndex>(m_trace.jobs.size());
            m_trace.jobs.push_back({.number = number});
        }
        return m_jobs[number];
    }

    NameIndex NameOf(uint32_t id) {
        if (id >= m_names.size()) m_names.resize(id + size_t{1}, kNone);
        return m_names[id] != kNone ? m_names[id] : OwnName(m_names[id], recorded::NameIn(m_snapshot, id));
    }

    NameIndex OwnName(NameIndex& known, std::string_view text) {
        return known != kNone ? known : known = m_catalog.NameOf(text);
    }
    LockIndex LockOf(const Item& item) {
        return m_catalog.LockOf(static_cast<uint32_t>(item.value), NameOf(item.name));
    }

    ThreadIndex ThreadOf(uint64_t id) const {
        const auto found = m_threads.find(id);
        return found == m_threads.end() ? kNone : found->second;
    }

    const profiler::CaptureSnapshot& m_snapshot;
    const recorded::Timeline& m_timeline;
    Draft& m_draft;
    Trace& m_trace;
    Catalog m_catalog;
    const recorded::EdgeIndex m_incoming;
    std::vector<JobIndex> m_jobs;         // by number
    std::vector<NameIndex> m_names;       // by id
    std::vector<recorded::Edge> m_flows;  // whose producers have not been met
    std::unordered_map<uint64_t, ThreadIndex> m_threads;
    std::vector<size_t> m_nextSlice;  // for each thread
    NameIndex m_waitName = kNone;
    NameIndex m_sleepName = kNone;
};

}  // namespace

Draft DraftOf(const profiler::CaptureSnapshot& snapshot) {
    uint64_t events = 0;
    for (const recorded::ThreadEvents& thread : snapshot.threads) events += thread.events.size();
    const std::optional<recorded::Timeline> timeline =
        recorded::BuildTimeline(snapshot, std::min<uint64_t>(events * 64 + 65'536, kMostSlices));
    if (!timeline) throw TraceError("its switches of stack cut more slices than the limit of 64 for each event");
    Draft draft;
    ItemCollector(snapshot, *timeline, draft).Collect();
    return draft;
}

// Up to the line end, so that a file whose line ends were converted gets its own message.
bool IsCompactCapture(std::string_view firstBytes) {
    const std::string_view start = firstBytes.substr(0, recorded::kCompactSignature.find('\r'));
    return !start.empty() && recorded::kCompactSignature.starts_with(start);
}

profiler::CaptureSnapshot DecodeCapture(ByteSource& source, std::vector<std::string>& warnings) {
    recorded::CompactDecoder decoder(source.Size());
    for (std::string_view block = source.NextBlock(); !block.empty(); block = source.NextBlock()) {
        decoder.Decode(block);
        if (!decoder.Error().empty()) throw TraceError(decoder.Error());
    }
    if (!decoder.HasBegun()) throw TraceError("the capture is cut off within its first bytes");
    if (!decoder.HasEnded() || source.WasCutOff()) warnings.emplace_back(kCutOffWarning);
    return std::move(decoder).Take();
}

}  // namespace chika::trace::detail
