#include "writer/item_writer.hpp"

#include <bit>

namespace chika::profiler::detail {
namespace {

constexpr std::string_view kQueueWords[] = {R"("local")",      R"("injection")",  R"("mainThread")",
                                            R"("workerOnly")", R"("high")",       R"("low")",
                                            R"("direct")",     R"("background")", R"("attachedThread")"};
constexpr std::string_view kKindWords[] = {R"("plain")", R"("loop")", R"("counter")"};
constexpr std::string_view kTargetWords[] = {R"("anyWorker")", R"("mainThread")", R"("workerOnly")", R"("background")",
                                             R"("attachedThread")"};
constexpr std::string_view kPriorityWords[] = {R"("high")", R"("normal")", R"("low")"};

// The word for one byte of a SubmitValue.
std::string_view WordAt(std::span<const std::string_view> words, uint64_t value, int byte) {
    const auto index = static_cast<size_t>(value >> 8 * byte & 0xff);
    return index < words.size() ? words[index] : "null";
}

}  // namespace

ItemWriter::ItemWriter(const CaptureSnapshot& snapshot, const Timeline& timeline, JsonOutput& out)
    : m_snapshot(snapshot),
      m_timeline(timeline),
      m_out(out),
      m_incoming(timeline.edges, &Edge::consumer),
      m_outgoing(timeline.edges, &Edge::producer) {}

void ItemWriter::Write(const Item& item, uint32_t thread) {
    m_item = &item;
    m_thread = thread;
    switch (item.kind) {
        case Item::Kind::Job:
        case Item::Kind::NeverRan: return WriteJobSlice();
        case Item::Kind::Wait:
            BeginSlice("wait", R"("Jobs.Wait")");
            if (item.job != 0) Argument("for") << item.job;
            return EndSlice();
        case Item::Kind::Sleep: BeginSlice("sleep", R"("Jobs.Sleep")"); return EndSlice();
        case Item::Kind::Scope:
            BeginSlice("scope", QuotedName(item.name));
            if (item.job != 0) Argument("for") << item.job;
            return EndSlice();
        case Item::Kind::LockWait:
            BeginSlice("lock", QuotedName(item.name));
            Argument("lock") << item.value;
            return EndSlice();
        case Item::Kind::Submit: return WriteJobInstant(R"("Jobs.Submit")");
        case Item::Kind::Enqueue: return WriteJobInstant(R"("Jobs.Enqueue")");
        case Item::Kind::Steal: return WriteJobInstant(R"("Jobs.Steal")");
        case Item::Kind::Fail: return WriteJobInstant(R"("Jobs.Fail")");
        case Item::Kind::Cancel: return WriteJobInstant(R"("Jobs.Cancel")");
        case Item::Kind::CountDown: return WriteJobInstant(R"("Jobs.CountDown")");
        case Item::Kind::Frame:
        case Item::Kind::FrameEnd:
            BeginEvent("i", "frame", item.kind == Item::Kind::Frame ? R"("Frame")" : R"("FrameEnd")");
            m_out << R"(,"s":"g")";
            return EndEvent();
        case Item::Kind::Blocked:
        case Item::Kind::Preempted:
            BeginEvent("i", "cpu", item.kind == Item::Kind::Blocked ? R"("Blocked")" : R"("Preempted")");
            Argument("lasted") << Microseconds{static_cast<int64_t>(item.value)};
            return EndEvent();
        case Item::Kind::Plot:
            BeginEvent("C", "plot", QuotedName(item.name));
            Argument("value") << JsonNumber(std::bit_cast<double>(item.value));
            return EndEvent();
        case Item::Kind::Note:
            BeginEvent("i", "note", QuoteJson(m_timeline.notes[static_cast<size_t>(item.value)]));
            return EndEvent();
        case Item::Kind::Read:
        case Item::Kind::Write: return WriteAccess();
        case Item::Kind::LockAcquire: return WriteLockInstant(R"("acquired")");
        case Item::Kind::LockRelease: return WriteLockInstant(R"("released")");
    }
}

void ItemWriter::WriteAccess() {
    const ItemRange range = m_timeline.accesses[static_cast<size_t>(m_item->value)];
    BeginEvent("i", m_item->kind == Item::Kind::Write ? "write" : "read", QuotedName(m_item->name));
    if (range.count != 0) {
        Argument("begin") << range.begin;
        Argument("end") << range.begin + range.count;
    }
    EndEvent();
}

void ItemWriter::WriteLockInstant(std::string_view state) {
    BeginEvent("i", "lock", QuotedName(m_item->name));
    Argument("lock") << m_item->value;
    Argument("state") << state;
    EndEvent();
}

void ItemWriter::WriteJobSlice() {
    const JobFacts& facts = m_timeline.jobs[m_item->job];
    BeginSlice("job", QuotedName(facts.name));
    Argument("job") << m_item->job;
    if (m_item->kind == Item::Kind::NeverRan) {
        Argument("neverRan") << "true";
    } else if (m_item->value != 0) {
        Argument("chunk") << m_item->value - 1;
    }
    if (m_item == facts.first) WriteJobFacts();
    EndSlice();
    if (m_item == facts.first) WriteFlowEnds(m_incoming.Of(m_item->job), "f");
    if (m_item == facts.last) WriteFlowEnds(m_outgoing.Of(m_item->job), "s");
}

void ItemWriter::WriteJobInstant(std::string_view quotedName) {
    const Item& item = *m_item;
    const JobFacts& facts = m_timeline.jobs[item.job];
    const bool describes = facts.IsDescribedBy(item, m_thread);
    if (item.kind == Item::Kind::Submit && !describes) return;

    BeginEvent("i", "scheduler", quotedName);
    Argument("job") << item.job;
    if (item.kind == Item::Kind::Enqueue) Argument("queue") << WordAt(kQueueWords, item.value, 0);
    if (item.kind == Item::Kind::Enqueue && facts.submitThread == 0) Argument("submitUnknown") << "true";
    if (item.kind == Item::Kind::Steal) Argument("victim") << item.value;
    if (item.kind == Item::Kind::Fail) Argument("error") << QuoteJson(FailureTextIn(m_snapshot, item.value));
    if (describes) {
        Argument("name") << QuotedName(facts.name);
        WriteJobFacts();
    }
    EndEvent();
}

void ItemWriter::WriteJobFacts() {
    const JobFacts& facts = m_timeline.jobs[m_item->job];
    if (facts.parent != 0) Argument("parent") << facts.parent;
    if (facts.scheduledBy != 0) Argument("scheduledBy") << facts.scheduledBy;
    if (facts.submitThread != 0) {
        if (!facts.readyAtOnce) {
            Argument("submitted") << Microseconds{facts.submitNs};
            Argument("submittedOn") << facts.submitThread;
        }
        const auto unlessUsual = [&](std::string_view key, std::string_view word, std::string_view usual) {
            if (word != usual) Argument(key) << word;
        };
        unlessUsual("kind", WordAt(kKindWords, facts.submitValue, 1), kKindWords[0]);
        unlessUsual("target", WordAt(kTargetWords, facts.submitValue, 2), kTargetWords[0]);
        unlessUsual("priority", WordAt(kPriorityWords, facts.submitValue, 3), kPriorityWords[1]);
    }

    bool listed = false;
    for (const uint32_t index : m_incoming.Of(m_item->job)) {
        const Edge& edge = m_timeline.edges[index];
        if (m_timeline.IsFlow(edge)) continue;
        (std::exchange(listed, true) ? m_out << "," : Argument("after") << "[") << edge.producer;
    }
    if (listed) m_out << "]";
}

void ItemWriter::WriteFlowEnds(std::span<const uint32_t> edges, std::string_view phase) {
    for (const uint32_t index : edges) {
        if (!m_timeline.IsFlow(m_timeline.edges[index])) continue;
        BeginEvent(phase, "dependency", R"("after")");
        m_out << R"(,"id":)" << index + uint64_t{1} << (phase == "f" ? R"(,"bp":"e")" : "");
        EndEvent();
    }
}

void ItemWriter::BeginEvent(std::string_view phase, std::string_view category, std::string_view quotedName) {
    m_out << ",\n{\"ph\":\"" << phase << R"(","cat":")" << category << R"(","name":)" << quotedName
          << R"(,"pid":1,"tid":)" << m_thread << R"(,"ts":)" << Microseconds{m_item->startNs};
}

void ItemWriter::BeginSlice(std::string_view category, std::string_view quotedName) {
    BeginEvent("X", category, quotedName);
    m_out << R"(,"dur":)" << Microseconds{m_item->endNs - m_item->startNs};
}

void ItemWriter::EndSlice() {
    if (m_item->resumesNs >= 0) Argument("resumes") << Microseconds{m_item->resumesNs};
    if (m_item->parked) Argument("parked") << "true";
    if (m_item->parkedFor != 0) Argument("parkedFor") << m_item->parkedFor;
    if (m_item->cutStart) Argument("cutStart") << "true";
    if (m_item->cutEnd) Argument("cutEnd") << "true";
    EndEvent();
}

JsonOutput& ItemWriter::Argument(std::string_view key) {
    return m_out << (std::exchange(m_hasArguments, true) ? ",\"" : R"(,"args":{")") << key << "\":";
}

void ItemWriter::EndEvent() {
    m_out << (std::exchange(m_hasArguments, false) ? "}}" : "}");
    m_out.FlushIfLarge();
}

std::string_view ItemWriter::QuotedName(uint32_t name) {
    if (name >= m_quotedNames.size()) m_quotedNames.resize(name + size_t{1});
    if (m_quotedNames[name].empty()) m_quotedNames[name] = QuoteJson(NameIn(m_snapshot, name));
    return m_quotedNames[name];
}

}  // namespace chika::profiler::detail
