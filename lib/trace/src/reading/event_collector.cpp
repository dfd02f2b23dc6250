#include "reading/event_collector.hpp"

#include <chika/profiler/detail/utf8.hpp>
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
    if (isOneOf("BEXiIstfCbeSF")) return {};
    if (isOneOf("nTp")) return "steps within asynchronous spans";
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

// What tells one flow or asynchronous span from another. A local id means something only in its process.
uint64_t IdentityOf(const RawEvent& event, std::string_view name) {
    const bool local = event.Has(Field::LocalId);
    return HashOfTexts({event[Field::Category], name, event[Field::IdScope], event[Field::Id], event[Field::LocalId],
                        local ? event[Field::Pid] : std::string_view()});
}

// Clang's totals, the span around a PyTorch profile, and Bazel's copy of its critical path.
bool IsSummary(const RawEvent& event) {
    const std::string_view name = event[Field::Name];
    const std::string_view category = event[Field::Category];
    return (name.starts_with("Total ") && event.Has(Field::AverageMs)) ||
           (category == "Trace" && name.starts_with("PyTorch Profiler")) || category == "critical path component";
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
    if (!timeNs) return SkipUnusable("no usable \"ts\"");

    switch (phase[0]) {
        case 'X':
        case 'B': TakeSlice(event, *timeNs); break;
        case 'E':
            m_draft.sliceEdges.push_back(
                {Keep(*timeNs), ThreadIn(event), kNone, m_catalog.NameOf(event[Field::Name]), KeepArguments(event)});
            break;
        case 'i':
        case 'I': TakeInstant(event, *timeNs); break;
        case 'C': TakePlotPoints(event, *timeNs); break;
        case 'b':
        case 'e':
        case 'S':
        case 'F': TakeAsyncEdge(event, *timeNs); break;
        default: TakeFlowPoint(event, *timeNs);
    }
    if (std::max(m_trace.slices.size(), m_trace.jobs.size()) > kMostSlices) throw TraceError(kTooManySlices);
}

void EventCollector::Skip(std::string_view reason) {
    const auto known = m_skipped.find(reason);
    ++(known != m_skipped.end() ? known->second : m_skipped[std::string(reason)]);
}

void EventCollector::SkipUnusable(std::string_view reason) {
    ++m_trace.unusableEvents;
    Skip(reason);
}

void EventCollector::Finish() {
    m_catalog.CompleteThreadNames();
    NamePlots();
    if (m_negativeDurations != 0) {
        m_trace.warnings.push_back(FormatCount(m_negativeDurations, "slice") +
                                   " had a negative duration, and count as empty");
    }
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
    thread.role = ParseWord(event[Field::Role], {"", "main", "worker", "background"}, ThreadRole::Other);
    thread.life = {event.Nanoseconds(Field::Born).value_or(0), event.Nanoseconds(Field::Exited).value_or(INT64_MAX)};
}

void EventCollector::TakeSlice(const RawEvent& event, int64_t startNs) {
    constexpr int64_t kUnfinishedNs = -1000;  // "dur": -1 is how Chrome and Perfetto mark a slice that has not ended
    const bool begins = event[Field::Phase] == "B";
    const std::optional<int64_t> durationNs = begins ? kUnfinishedNs : event.Nanoseconds(Field::Duration);
    if (!durationNs) return SkipUnusable(R"("X" with no usable "dur")");

    Slice slice{.startNs = Keep(startNs), .name = m_catalog.NameOf(event[Field::Name]), .thread = ThreadIn(event)};
    // A slice that has not ended lasts as long as the trace, which is not known yet. Any other negative duration comes
    // from a clock that stepped back.
    slice.endNs = *durationNs == kUnfinishedNs ? kNoTime : Keep(startNs + std::max<int64_t>(*durationNs, 0));
    m_negativeDurations += *durationNs < 0 && *durationNs != kUnfinishedNs ? 1 : 0;
    slice.arguments = KeepArguments(event);
    slice.kind = SliceKind::Scope;
    const std::string_view category = event[Field::Category];
    if (category == "job") {
        TakeJobSlice(event, slice);
    } else if (category == "wait" && event[Field::Name] == "Jobs.Wait") {
        slice.kind = SliceKind::Wait;
        slice.job = JobIn(event, Field::For);
    } else if (category == "sleep" && event[Field::Name] == "Jobs.Sleep") {
        slice.kind = SliceKind::Sleep;
    } else if (category == "lock" && m_trace.fromProfiler && event.Number(Field::Lock)) {
        slice.kind = SliceKind::LockWait;
        slice.lock = m_catalog.LockOf(*event.Number(Field::Lock), slice.name);
    } else if (category == "scope" && m_trace.fromProfiler) {
        slice.job = JobIn(event, Field::For);
        slice.destroysCaptures = slice.job != kNone;
    } else if (IsSummary(event)) {
        slice.kind = SliceKind::Summary;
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

uint32_t EventCollector::KeepArguments(const RawEvent& event) {
    if (event.Arguments().empty()) return kNone;
    std::vector<Argument>& kept = m_trace.arguments.emplace_back();
    kept.reserve(event.Arguments().size());
    for (const auto& [key, value] : event.Arguments()) {
        kept.push_back({m_catalog.NameOf(key), profiler::detail::ValidUtf8(value)});
    }
    return static_cast<uint32_t>(m_trace.arguments.size() - 1);
}

bool EventCollector::TakeFrameMark(const RawEvent& event, int64_t timeNs) {
    const std::string_view name = event[Field::Name];
    if (event[Field::Category] != "frame" || (name != "Frame" && name != "FrameEnd")) return false;
    const ThreadIndex thread = ThreadIn(event);
    // Another engine may mark each frame on its game thread and again on its render thread.
    if (!m_trace.fromProfiler && m_trace.frameThread != kNone && m_trace.frameThread != thread) return false;
    (name == "FrameEnd" ? m_trace.frameEnds : m_trace.frameMarks).push_back(Keep(timeNs));
    m_trace.frameThread = thread;
    return true;
}

void EventCollector::TakeInstant(const RawEvent& event, int64_t timeNs) {
    if (TakeFrameMark(event, timeNs)) return;
    if (m_trace.fromProfiler && TakeAnnotation(event, timeNs)) return;
    const std::string_view name = event[Field::Name];
    const JobIndex index = name.starts_with("Jobs.") ? JobIn(event, Field::Job) : kNone;
    if (index == kNone) return Skip("instants");
    TakeJobFacts(event, index);

    Job& job = m_trace.jobs[index];
    if (event.Has(Field::ArgName)) job.name = m_catalog.NameOf(event[Field::ArgName]);
    if (name == "Jobs.Enqueue") {
        job.readyNs = Keep(timeNs);
        job.readyThread = ThreadIn(event);
        job.submitUnknown = event.IsTrue(Field::SubmitUnknown);
        job.queue = ParseWord(
            event[Field::Queue],
            {"local", "injection", "mainThread", "workerOnly", "high", "low", "direct", "background", "attachedThread"},
            JobQueue::Unknown);
    } else if (name == "Jobs.Steal") {
        m_trace.steals.push_back(
            {Keep(timeNs), index, ThreadIn(event), event.Has(Field::Victim) ? ThreadIn(event, Field::Victim) : kNone});
    } else if (name == "Jobs.Fail") {
        job.outcome = JobOutcome::Failed;
        if (event.Has(Field::Error)) m_trace.errors[index] = m_catalog.NameOf(event[Field::Error]);
    } else if (name == "Jobs.Cancel") {
        job.outcome = JobOutcome::Cancelled;
    } else if (name == "Jobs.CountDown") {
        m_trace.signals.push_back({Keep(timeNs), index, ThreadIn(event)});
    }
}

bool EventCollector::TakeAnnotation(const RawEvent& event, int64_t timeNs) {
    const std::string_view category = event[Field::Category];
    const auto name = [&] { return m_catalog.NameOf(event[Field::Name]); };
    if (category == "cpu" && event.Nanoseconds(Field::Lasted) > 0) {
        const ThreadIndex thread = ThreadIn(event);
        const TimeRange range{Keep(timeNs - *event.Nanoseconds(Field::Lasted)), Keep(timeNs)};
        m_trace.threads[thread].offCpu.push_back(
            {range, event[Field::Name] == "Blocked" ? CpuState::Blocked : CpuState::Preempted});
    } else if (category == "note") {
        m_trace.notes.push_back({Keep(timeNs), ThreadIn(event), name()});
    } else if (category == "read" || category == "write") {
        m_trace.accesses.push_back({Keep(timeNs), event.WideNumber(Field::Begin).value_or(0),
                                    event.WideNumber(Field::End).value_or(UINT64_MAX), name(), ThreadIn(event),
                                    category == "write"});
    } else if (category == "lock" && event.Number(Field::Lock)) {
        const LockIndex lock = m_catalog.LockOf(*event.Number(Field::Lock), name());
        m_draft.lockEvents.push_back({Keep(timeNs), lock, ThreadIn(event), event[Field::State] == "acquired"});
    } else {
        return false;
    }
    return true;
}

// Each numeric argument of a counter is a series of its own, and an id tells apart counters that share a name.
void EventCollector::TakePlotPoints(const RawEvent& event, int64_t timeNs) {
    std::string counter(event[Field::Name]);
    for (const Field id : {Field::Id, Field::LocalId}) {
        if (event.Has(id)) counter.append("[").append(event[id]).append("]");
    }
    bool any = false;
    const auto take = [&](std::string_view series, std::string_view text) {
        const std::optional<double> value = ParseReal(text);
        if (!value) return;
        const std::string label = series == "value" ? counter : counter + ' ' + std::string(series);
        m_plots[label][std::string(event[Field::Pid])].push_back({Keep(timeNs), *value});
        any = true;
    };
    if (m_trace.fromProfiler) take("value", event[Field::Value]);
    for (const auto& [series, text] : event.Arguments()) take(series, text);
    if (!any) Skip("counters with no number");
}

void EventCollector::NamePlots() {
    for (auto& [label, byProcess] : m_plots) {
        for (auto& [pid, points] : byProcess) {
            const std::string name = byProcess.size() == 1 ? label : (label + " (process ").append(pid).append(")");
            std::ranges::copy(points, std::back_inserter(m_trace.plots[m_catalog.NameOf(name)]));
        }
    }
}

void EventCollector::TakeAsyncEdge(const RawEvent& event, int64_t timeNs) {
    if (!event.Has(Field::Id) && !event.Has(Field::LocalId)) return Skip("asynchronous events with no \"id\"");
    const char phase = event[Field::Phase][0];
    // In the newer form an end need not repeat the name.
    const uint64_t id = IdentityOf(event, phase == 'b' || phase == 'e' ? std::string_view() : event[Field::Name]);
    m_draft.asyncEdges.push_back(
        {id, Keep(timeNs), m_catalog.NameOf(event[Field::Name]), phase == 'b' || phase == 'S'});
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
    job.target = ParseWord(event[Field::Target],
                           {"anyWorker", "mainThread", "workerOnly", "background", "attachedThread"}, job.target);
    job.priority = ParseWord(event[Field::Priority], {"high", "normal", "low"}, job.priority);
}

void EventCollector::TakeFlowPoint(const RawEvent& event, int64_t timeNs) {
    if (!event.Has(Field::Id) && !event.Has(Field::LocalId)) return Skip("flows with no \"id\"");
    using enum FlowPoint::Role;
    const FlowPoint::Role role = ParseWord(event[Field::Phase], {"s", "t", "f"}, End);
    const uint64_t flow = IdentityOf(event, event[Field::Name]);
    const bool bindsToNext = role == End && event[Field::BindingPoint] != "e";
    m_draft.flowPoints.push_back({flow, Keep(timeNs), ThreadIn(event), role, bindsToNext});
}

ThreadIndex EventCollector::ThreadIn(const RawEvent& event, Field tid) {
    return m_catalog.ThreadOf(event[Field::Pid], event[tid]);
}

JobIndex EventCollector::JobIn(const RawEvent& event, Field field) {
    const std::optional<uint32_t> number = event.Number(field);
    return number ? m_catalog.JobOf(*number) : kNone;
}

}  // namespace chika::trace::detail
