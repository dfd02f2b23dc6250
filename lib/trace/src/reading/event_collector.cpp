#include "reading/event_collector.hpp"

#include <chika/profiler/detail/utf8.hpp>
#include <chika/trace/detail/text.hpp>

#include "reading/decimal.hpp"

namespace chika::trace::detail {
namespace {

constexpr int64_t kNewestVersion = 1;

// `words` are in the order of the enumeration.
template <class Enum>
Enum ParseWord(std::string_view text, std::span<const std::string_view> words, Enum otherwise) {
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

// Recognises slices that only repeat the time of others: Clang's totals, the span around a PyTorch profile, and Bazel's
// copy of its critical path.
bool IsSummary(const RawEvent& event) {
    const std::string_view name = event[Field::Name];
    const std::string_view category = event[Field::Category];
    return (name.starts_with("Total ") && event.Has(Field::AverageMs)) ||
           (category == "Trace" && name.starts_with("PyTorch Profiler")) || category == "critical path component";
}

}  // namespace

void CheckTraceVersion(std::string_view version) {
    const std::optional<int64_t> number = ParseDecimal(version, 0);
    if (!number || *number < 1) throw TraceError("the trace's ChikaJobs version must be a number of at least 1");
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
    thread.role = ParseWord(event[Field::Role], profiler::detail::kRoleWords, ThreadRole::Other);
    thread.life = {event.Nanoseconds(Field::Born).value_or(0), event.Nanoseconds(Field::Exited).value_or(INT64_MAX)};
}

void EventCollector::TakeSlice(const RawEvent& event, int64_t startNs) {
    constexpr int64_t kUnfinishedNs = -1000;  // "dur": -1 is how Chrome and Perfetto mark a slice that has not ended
    const bool begins = event[Field::Phase] == "B";
    const std::optional<int64_t> durationNs = begins ? kUnfinishedNs : event.Nanoseconds(Field::Duration);
    if (!durationNs) return SkipUnusable(R"("X" with no usable "dur")");

    const ThreadIndex thread = ThreadIn(event);
    Item item = ItemIn(event, KindOf(event, /*isSlice=*/true).value_or(Item::Kind::Scope), startNs);
    // A slice that has not ended lasts as long as the trace, which is not known yet. Any other negative duration comes
    // from a clock that stepped back.
    item.endNs = *durationNs == kUnfinishedNs ? kNoTime : startNs + std::max<int64_t>(*durationNs, 0);
    m_negativeDurations += *durationNs < 0 && *durationNs != kUnfinishedNs ? 1 : 0;
    Slice slice = CollectSlice(m_draft, item, thread);
    slice.arguments = KeepArguments(event);
    if (slice.kind == SliceKind::Scope && IsSummary(event)) slice.kind = SliceKind::Summary;
    if (m_trace.fromProfiler && event.Has(Field::File))
        slice.place = m_catalog.PlaceOf(event[Field::File], event.Number(Field::Line).value_or(0));

    const bool flowsIn = event.IsTrue(Field::FlowIn);
    if (const bool flowsOut = event.IsTrue(Field::FlowOut); flowsIn || flowsOut) {
        using enum FlowPoint::Role;
        const FlowPoint::Role role = !flowsIn ? Start : flowsOut ? Step : End;
        m_draft.flowPoints.push_back({HashOfTexts({event[Field::BindId]}), startNs, slice.thread, role, false});
    }
    if (begins) m_draft.sliceEdges.push_back({startNs, slice.thread, static_cast<SliceIndex>(m_trace.slices.size())});
    m_trace.slices.push_back(slice);
}

std::optional<Item::Kind> EventCollector::KindOf(const RawEvent& event, bool isSlice) const {
    using Kind = Item::Kind;
    using profiler::detail::kItemForms;
    const auto* const form = std::ranges::find_if(kItemForms, [&](const profiler::detail::ItemForm& each) {
        return each.phase == (isSlice ? 'X' : 'i') && each.category == event[Field::Category] &&
               (each.name.empty() || each.name == event[Field::Name]);
    });
    if (form == std::end(kItemForms)) return std::nullopt;
    const auto kind = static_cast<Kind>(form - kItemForms);
    if (kind == Kind::Job) return event.IsTrue(Field::NeverRan) ? Kind::NeverRan : kind;
    if (form->category == "scheduler") return event.Number(Field::Job) ? std::optional(kind) : std::nullopt;
    // Other tools use words such as "lock" and "read" for things of their own.
    if (!m_trace.fromProfiler && (form->name.empty() || form->category == "cpu")) return std::nullopt;
    if (form->category == "lock" && !event.Number(Field::Lock)) return std::nullopt;
    if (form->category == "cpu" && event.Nanoseconds(Field::Lasted).value_or(0) <= 0) return std::nullopt;
    return kind == Kind::LockAcquire && event[Field::State] != "acquired" ? Kind::LockRelease : kind;
}

Item EventCollector::ItemIn(const RawEvent& event, Item::Kind kind, int64_t timeNs) {
    using Kind = Item::Kind;
    Item item{.kind = kind, .job = kNone, .startNs = timeNs, .endNs = timeNs};
    const bool hasOwnName = profiler::detail::kItemForms[static_cast<size_t>(kind)].name.empty();
    if (item.IsSlice() || hasOwnName) item.name = m_catalog.NameOf(event[Field::Name]);
    if (kind == Kind::Wait || (kind == Kind::Scope && m_trace.fromProfiler)) item.job = JobIn(event, Field::For);
    if (kind <= Kind::NeverRan || (!item.IsSlice() && kind <= Kind::CountDown)) {
        item.job = JobIn(event, Field::Job);
        if (item.job != kNone) TakeJobFacts(event, item.job);
        if (!item.IsSlice() && event.Has(Field::ArgName))
            m_trace.jobs[item.job].name = m_catalog.NameOf(event[Field::ArgName]);
    }
    item.cutStart = event.IsTrue(kind == Kind::Enqueue ? Field::SubmitUnknown : Field::CutStart);
    item.cutEnd = event.IsTrue(Field::CutEnd);
    item.parked = event.IsTrue(Field::Parked);
    item.resumesNs = event.Nanoseconds(Field::Resumes).value_or(-1);
    item.value = ValueIn(event, item);
    if (kind == Kind::Job) item.count = event.Number(Field::Chunks).value_or(1);
    if ((kind == Kind::Read || kind == Kind::Write) && event.WideNumber(Field::End))
        item.count = *event.WideNumber(Field::End) - item.value;
    return item;
}

uint64_t EventCollector::ValueIn(const RawEvent& event, const Item& item) {
    using Kind = Item::Kind;
    const auto plusOne = [&](Field field) { return event.WideNumber(field).value_or(UINT64_MAX) + 1; };
    switch (item.kind) {
        case Kind::Job: return plusOne(Field::Chunk);
        case Kind::Frame: return plusOne(Field::Number);
        case Kind::Await:
        case Kind::HandOver: return event.WideNumber(Field::Number).value_or(0);
        case Kind::Read:
        case Kind::Write: return event.WideNumber(Field::Begin).value_or(0);
        case Kind::LockWait:
        case Kind::LockAcquire:
        case Kind::LockRelease: return m_catalog.LockOf(event.Number(Field::Lock).value_or(0), item.name);
        case Kind::Enqueue: return ParseWord<uint8_t>(event[Field::Queue], profiler::detail::kQueueWords, UINT8_MAX);
        case Kind::Steal: return event.Has(Field::Victim) ? ThreadIn(event, Field::Victim) : kNone;
        case Kind::Fail: return m_catalog.NameOf(event[Field::Error]);
        case Kind::Note: return item.name;
        case Kind::Blocked:
        case Kind::Preempted: return static_cast<uint64_t>(event.Nanoseconds(Field::Lasted).value_or(0));
        default: return 0;
    }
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

void EventCollector::TakeInstant(const RawEvent& event, int64_t timeNs) {
    const bool hasMark = !m_draft.frameMark.empty();
    const std::optional<Item::Kind> kind =
        hasMark && event[Field::Name] == m_draft.frameMark ? Item::Kind::Frame : KindOf(event, /*isSlice=*/false);
    if (!kind || (hasMark && event[Field::Category] == "frame" && event[Field::Name] != m_draft.frameMark))
        return Skip("instants");
    const ThreadIndex thread = ThreadIn(event);
    // Another engine may mark each frame on its game thread and again on its render thread.
    const bool marksFrame = *kind == Item::Kind::Frame || *kind == Item::Kind::FrameEnd;
    if (marksFrame && !m_trace.fromProfiler && m_trace.frameThread != kNone && m_trace.frameThread != thread)
        return Skip("instants");
    CollectInstant(m_draft, ItemIn(event, *kind, timeNs), thread);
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
    // With the phases "b" and "e", an end need not repeat the name, so the name is not part of the identity.
    const uint64_t id = IdentityOf(event, phase == 'b' || phase == 'e' ? std::string_view() : event[Field::Name]);
    m_draft.asyncEdges.push_back(
        {id, Keep(timeNs), m_catalog.NameOf(event[Field::Name]), phase == 'b' || phase == 'S'});
}

void EventCollector::TakeJobFacts(const RawEvent& event, JobIndex index) {
    namespace recorded = profiler::detail;
    for (const uint32_t number : event.After()) m_draft.dependencies.push_back({m_catalog.JobOf(number), index});
    JobDescription description{.parent = JobIn(event, Field::Parent), .scheduledBy = JobIn(event, Field::ScheduledBy)};
    if (const auto submitNs = event.Nanoseconds(Field::Submitted)) {
        description.submitNs = *submitNs;
        description.submitThread = ThreadIn(event, event.Has(Field::SubmittedOn) ? Field::SubmittedOn : Field::Tid);
    }
    description.submitValue =
        recorded::SubmitValue({}, ParseWord(event[Field::Kind], recorded::kKindWords, recorded::JobKind::Plain),
                              ParseWord<uint8_t>(event[Field::Target], recorded::kTargetWords, UINT8_MAX),
                              ParseWord<uint8_t>(event[Field::Priority], recorded::kPriorityWords, UINT8_MAX)) |
        (event.IsTrue(Field::AutoGrain) ? recorded::kHasAutoGrain : 0) |
        (event.IsTrue(Field::Node) ? recorded::kIsGraphNode : 0) | (event.IsTrue(Field::Fork) ? recorded::kIsFork : 0);
    DescribeJob(m_draft, index, description);
}

void EventCollector::TakeFlowPoint(const RawEvent& event, int64_t timeNs) {
    if (!event.Has(Field::Id) && !event.Has(Field::LocalId)) return Skip("flows with no \"id\"");
    using enum FlowPoint::Role;
    const FlowPoint::Role role = event[Field::Phase] == "s" ? Start : event[Field::Phase] == "t" ? Step : End;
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
