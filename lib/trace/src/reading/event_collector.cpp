#include "reading/event_collector.hpp"

#include <chika/trace/detail/text.hpp>

#include "reading/decimal.hpp"

namespace chika::trace::detail {
namespace {

constexpr int64_t kNewestVersion = 1;

// `words` are in the order of the enumeration.
template <class Enum>
Enum ParseWord(std::string_view text, std::initializer_list<std::string_view> words, Enum otherwise) {
    const auto found = text.empty() ? words.end() : std::find(words.begin(), words.end(), text);
    return found == words.end() ? otherwise : static_cast<Enum>(found - words.begin());
}

std::string_view WhyPhaseIsSkipped(std::string_view phase) {
    const auto isOneOf = [&](std::string_view set) { return phase.size() == 1 && set.find(phase[0]) != set.npos; };
    if (isOneOf("BEXiIstf")) return {};
    if (isOneOf("C")) return "counters";
    if (isOneOf("bneSTpF")) return "asynchronous events";
    return phase.empty() ? "no \"ph\"" : "other phases";
}

uint64_t HashOfTexts(std::initializer_list<std::string_view> texts) {
    uint64_t hash = 0xcbf29ce484222325;  // FNV-1a
    for (const std::string_view text : texts) {
        for (const char c : text) hash = (hash ^ static_cast<unsigned char>(c)) * 0x100000001b3;
        hash = (hash ^ 0x100) * 0x100000001b3;
    }
    return hash;
}

}  // namespace

void CheckTraceVersion(std::string_view version) {
    const std::optional<int64_t> number = ParseDecimal(version, 0);
    if (!number || *number < 1) throw TraceError("the trace's ChikaJobs version is not a number from 1");
    if (*number > kNewestVersion) {
        throw TraceError("the trace has format version " + std::to_string(*number) + ", and this program reads up to " +
                         std::to_string(kNewestVersion) + "; use a newer ChikaJobs");
    }
}

void EventCollector::Take(const RawEvent& event) {
    const std::string_view phase = event[Field::Phase];
    if (phase == "M") return TakeMetadata(event);
    if (const std::string_view reason = WhyPhaseIsSkipped(phase); !reason.empty()) return Skip(reason);
    const std::optional<int64_t> timeNs = event.Nanoseconds(Field::Time);
    if (!timeNs) return Skip("no usable \"ts\"");

    switch (phase[0]) {
        case 'X':
        case 'B': TakeSlice(event, *timeNs); break;
        case 'E': m_draft.sliceEdges.push_back({Keep(*timeNs), ThreadIn(event), kNone}); break;
        case 'i':
        case 'I': TakeInstant(event, *timeNs); break;
        default: TakeFlowPoint(event, *timeNs);
    }
    if (std::max(m_trace.slices.size(), m_trace.jobs.size()) > 200'000'000) {
        throw TraceError("the trace has more slices or jobs than the limit of 200 million");
    }
}

void EventCollector::Skip(std::string_view reason) {
    const auto known = m_skipped.find(reason);
    ++(known != m_skipped.end() ? known->second : m_skipped[std::string(reason)]);
}

void EventCollector::Finish() {
    m_catalog.CompleteThreadNames();
    for (const auto& [reason, count] : m_skipped) {
        m_trace.warnings.push_back("skipped " + FormatCount(count, "event") + ": " + reason);
    }
}

void EventCollector::TakeMetadata(const RawEvent& event) {
    if (event.Has(Field::Version)) {
        CheckTraceVersion(event[Field::Version]);
        m_trace.fromProfiler = true;
    }
    if (event[Field::Name] == "process_name") m_catalog.NameProcess(event[Field::Pid], event[Field::ArgName]);
    if (event[Field::Name] != "thread_name") return;
    const ThreadIndex index = ThreadIn(event);
    Thread& thread = m_trace.threads[index];
    thread.name = event[Field::ArgName];
    thread.role = ParseWord(event[Field::Role], {"", "main", "worker"}, ThreadRole::Other);
    thread.life = {event.Nanoseconds(Field::Born).value_or(0), event.Nanoseconds(Field::Exited).value_or(INT64_MAX)};
}

void EventCollector::TakeSlice(const RawEvent& event, int64_t startNs) {
    const bool begins = event[Field::Phase] == "B";
    const std::optional<int64_t> durationNs = begins ? -1 : event.Nanoseconds(Field::Duration);
    if (!durationNs) return Skip(R"("X" with no usable "dur")");

    Slice slice{.startNs = Keep(startNs), .name = m_catalog.NameOf(event[Field::Name]), .thread = ThreadIn(event)};
    // A slice that has not ended lasts as long as the trace, which is not known yet.
    slice.endNs = *durationNs < 0 ? kNoTime : Keep(startNs + *durationNs);
    slice.kind = SliceKind::Scope;
    const std::string_view category = event[Field::Category];
    if (category == "job") {
        TakeJobSlice(event, slice);
    } else if (category == "wait" && event[Field::Name] == "Jobs.Wait") {
        slice.kind = SliceKind::Wait;
        slice.job = JobIn(event, Field::For);
    } else if (category == "sleep" && event[Field::Name] == "Jobs.Sleep") {
        slice.kind = SliceKind::Sleep;
    }
    slice.parked = event.IsTrue(Field::Parked);
    slice.cutStart = event.IsTrue(Field::CutStart);
    slice.cutEnd = event.IsTrue(Field::CutEnd);
    if (const auto earlierNs = event.Nanoseconds(Field::Resumes); earlierNs && *earlierNs < startNs) {
        m_draft.resumptions.push_back({slice.thread, startNs, Keep(*earlierNs)});
    }

    const bool flowsIn = event.IsTrue(Field::FlowIn);
    if (const bool flowsOut = event.IsTrue(Field::FlowOut); flowsIn || flowsOut) {
        using enum FlowPoint::Role;
        const FlowPoint::Role role = !flowsIn ? Start : flowsOut ? Step : End;
        m_draft.flowPoints.push_back({HashOfTexts({event[Field::BindId]}), startNs, slice.thread, role, false});
    }
    if (begins) m_draft.sliceEdges.push_back({startNs, slice.thread, static_cast<SliceIndex>(m_trace.slices.size())});
    m_trace.slices.push_back(slice);
}

void EventCollector::TakeJobSlice(const RawEvent& event, Slice& slice) {
    slice.kind = SliceKind::Job;
    slice.job = JobIn(event, Field::Job);
    if (slice.job == kNone) return;
    slice.chunk = event.Number(Field::Chunk).value_or(kNone);
    slice.neverRan = event.IsTrue(Field::NeverRan);
    m_trace.jobs[slice.job].name = slice.name;
    if (slice.chunk != kNone) m_trace.jobs[slice.job].kind = JobKind::Loop;
    TakeJobFacts(event, slice.job);
}

void EventCollector::TakeInstant(const RawEvent& event, int64_t timeNs) {
    if (event[Field::Category] == "frame") {
        (event[Field::Name] == "FrameEnd" ? m_trace.frameEnds : m_trace.frameMarks).push_back(Keep(timeNs));
        m_trace.frameThread = ThreadIn(event);
        return;
    }
    if (event[Field::Category] == "cpu" && m_trace.fromProfiler) return;
    const std::string_view name = event[Field::Name];
    const JobIndex index = name.starts_with("Jobs.") ? JobIn(event, Field::Job) : kNone;
    if (index == kNone) return Skip("instants");
    TakeJobFacts(event, index);

    Job& job = m_trace.jobs[index];
    if (event.Has(Field::ArgName)) job.name = m_catalog.NameOf(event[Field::ArgName]);
    if (name == "Jobs.Enqueue") {
        job.readyNs = Keep(timeNs);
        job.readyThread = ThreadIn(event);
        job.queue =
            ParseWord(event[Field::Queue], {"local", "injection", "mainThread", "workerOnly", "high", "low", "direct"},
                      JobQueue::Unknown);
    } else if (name == "Jobs.Steal") {
        m_trace.steals.push_back(
            {Keep(timeNs), index, ThreadIn(event), event.Has(Field::Victim) ? ThreadIn(event, Field::Victim) : kNone});
    } else if (name == "Jobs.Fail") {
        job.outcome = JobOutcome::Failed;
        if (event.Has(Field::Error)) m_trace.errors[index] = m_catalog.NameOf(event[Field::Error]);
    } else if (name == "Jobs.Cancel") {
        job.outcome = JobOutcome::Cancelled;
    }
}

void EventCollector::TakeJobFacts(const RawEvent& event, JobIndex index) {
    // Looking a job up may add one, so the reference comes after.
    for (const uint32_t number : event.After()) m_draft.dependencies.push_back({m_catalog.JobOf(number), index});
    const JobIndex parent = JobIn(event, Field::Parent);
    const JobIndex scheduledBy = JobIn(event, Field::ScheduledBy);
    Job& job = m_trace.jobs[index];
    if (parent != kNone) job.parent = parent;
    if (scheduledBy != kNone) job.scheduledBy = scheduledBy;
    if (const auto submitNs = event.Nanoseconds(Field::Submitted)) {
        job.submitNs = Keep(*submitNs);
        job.submitThread = ThreadIn(event, event.Has(Field::SubmittedOn) ? Field::SubmittedOn : Field::Tid);
    }
    job.kind = ParseWord(event[Field::Kind], {"plain", "loop", "counter"}, job.kind);
    job.target = ParseWord(event[Field::Target], {"anyWorker", "mainThread", "workerOnly"}, job.target);
    job.priority = ParseWord(event[Field::Priority], {"high", "normal", "low"}, job.priority);
}

void EventCollector::TakeFlowPoint(const RawEvent& event, int64_t timeNs) {
    if (!event.Has(Field::Id)) return Skip("flows with no \"id\"");
    using enum FlowPoint::Role;
    const FlowPoint::Role role = ParseWord(event[Field::Phase], {"s", "t", "f"}, End);
    const uint64_t flow = HashOfTexts({event[Field::Category], event[Field::Name], event[Field::Id]});
    const bool bindsToNext = role == End && event[Field::BindingPoint] != "e";
    m_draft.flowPoints.push_back({flow, Keep(timeNs), ThreadIn(event), role, bindsToNext});
}

int64_t EventCollector::Keep(int64_t timeNs) {
    m_draft.span = {std::min(m_draft.span.startNs, timeNs), std::max(m_draft.span.endNs, timeNs)};
    return timeNs;
}

ThreadIndex EventCollector::ThreadIn(const RawEvent& event, Field tid) {
    return m_catalog.ThreadOf(event[Field::Pid], event[tid]);
}

JobIndex EventCollector::JobIn(const RawEvent& event, Field field) {
    const std::optional<uint32_t> number = event.Number(field);
    return number ? m_catalog.JobOf(*number) : kNone;
}

}  // namespace chika::trace::detail
