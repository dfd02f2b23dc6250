#include "writer/item_writer.hpp"

#include <bit>
#include <set>

namespace chika::profiler::detail {
namespace {

// The word for one byte of a SubmitValue.
std::string WordAt(std::span<const std::string_view> words, uint64_t value, int byte) {
    const auto index = static_cast<size_t>(value >> 8 * byte & 0xff);
    return index < words.size() ? QuoteJson(words[index]) : "null";
}

}  // namespace

void ItemWriter::BeginTimeline(const Timeline& timeline, const RecordedTexts& texts, int64_t wholeFromNs,
                               int64_t ownEndNs) {
    m_timeline = &timeline;
    m_texts = &texts;
    m_wholeFromNs = wholeFromNs;
    m_incoming.emplace(timeline.edges, &Edge::consumer);
    const std::unordered_map<uint64_t, std::vector<uint64_t>> listsBefore = std::exchange(m_prerequisitesOfId, {});
    const std::unordered_map<uint64_t, uint64_t> before = std::exchange(m_numberOfId, {});
    m_numbers = {0};
    for (const JobFacts& job : std::span(timeline.jobs).subspan(1)) {
        const auto known = before.find(job.id);
        m_numberOfId[job.id] = m_numbers.emplace_back(known != before.end() ? known->second : ++m_jobCount);
    }
    // A later window will not contain the prerequisites that have ended by then. They are remembered here for each job
    // whose first slice a later window will write.
    for (JobNumber job = 1; job < timeline.jobs.size(); ++job) {
        const JobFacts& facts = timeline.jobs[job];
        if (const auto kept = listsBefore.find(facts.id); kept != listsBefore.end()) {
            m_prerequisitesOfId.insert(*kept);
        } else if (facts.first == nullptr || facts.first->endNs >= ownEndNs) {
            for (const uint32_t index : m_incoming->Of(job))
                m_prerequisitesOfId[facts.id].push_back(m_numbers[timeline.edges[index].producer]);
        }
    }
}

void ItemWriter::Write(const Item& item, uint32_t thread) {
    m_item = &item;
    m_thread = thread;
    const JobFacts& facts = m_timeline->jobs[item.job];
    if (item.kind == Item::Kind::Submit && !facts.IsDescribedBy(item, thread)) return;

    const bool isJob = item.kind == Item::Kind::Job || item.kind == Item::Kind::NeverRan;
    const ItemForm& form = kItemForms[static_cast<size_t>(item.kind)];
    const std::string_view given =
        item.kind == Item::Kind::Note ? m_timeline->notes[static_cast<size_t>(item.value)] : form.name;
    const bool hasText = form.name.empty() && item.kind != Item::Kind::Note;
    BeginEvent(form.phase, form.category, hasText ? QuotedText(isJob ? facts.name : item.name) : QuoteJson(given),
               thread, item.startNs);
    if (item.IsSlice()) m_out << R"(,"dur":)" << Microseconds{item.endNs - item.startNs};
    if (form.category == "frame") m_out << R"(,"s":"g")";
    WriteArguments();
    if (item.resumesNs >= 0) Argument("resumes") << Microseconds{item.resumesNs};
    if (item.parked) Argument("parked") << "true";
    WriteJob("parkedFor", item.parkedFor);
    if (item.cutStart) Argument("cutStart") << "true";
    if (item.cutEnd) Argument("cutEnd") << "true";
    EndEvent();
    if (isJob && &item == facts.first) WriteFlows();
}

void ItemWriter::WriteArguments() {
    const Item& item = *m_item;
    switch (item.kind) {
        case Item::Kind::Job:
        case Item::Kind::NeverRan: return WriteJobArguments();
        case Item::Kind::Wait: return WriteJob("for", item.job);
        case Item::Kind::Scope: WriteJob("for", item.job); return WritePlace(item.name);
        case Item::Kind::Await:
        case Item::Kind::HandOver: Argument("number") << item.value; return;
        case Item::Kind::LockWait: Argument("lock") << item.value; return;
        case Item::Kind::LockAcquire:
        case Item::Kind::LockRelease:
            Argument("lock") << item.value;
            Argument("state") << (item.kind == Item::Kind::LockAcquire ? R"("acquired")" : R"("released")");
            return;
        case Item::Kind::Frame:
            if (item.value != 0) Argument("number") << item.value - 1;
            return;
        case Item::Kind::Blocked:
        case Item::Kind::Preempted: Argument("lasted") << Microseconds{static_cast<int64_t>(item.value)}; return;
        case Item::Kind::Plot: Argument("value") << JsonNumber(std::bit_cast<double>(item.value)); return;
        case Item::Kind::Read:
        case Item::Kind::Write:
            if (item.count == 0) return;
            Argument("begin") << item.value;
            Argument("end") << item.value + item.count;
            return;
        case Item::Kind::Sleep:
        case Item::Kind::FrameEnd:
        case Item::Kind::Note: return;
        default: return WriteInstantArguments();
    }
}

void ItemWriter::WriteJobArguments() {
    Argument("job") << m_numbers[m_item->job];
    if (m_item->kind == Item::Kind::NeverRan) {
        Argument("neverRan") << "true";
    } else if (m_item->value != 0) {
        Argument("chunk") << m_item->value - 1;
        if (m_item->count > 1) Argument("count") << m_item->count;
    }
    if (m_item == m_timeline->jobs[m_item->job].first) WriteJobFacts();
}

void ItemWriter::WriteInstantArguments() {
    const Item& item = *m_item;
    const JobFacts& facts = m_timeline->jobs[item.job];
    Argument("job") << m_numbers[item.job];
    if (item.kind == Item::Kind::Enqueue) Argument("queue") << WordAt(kQueueWords, item.value, 0);
    if (item.kind == Item::Kind::Enqueue && facts.submitThread == 0) Argument("submitUnknown") << "true";
    if (item.kind == Item::Kind::Steal) Argument("victim") << item.value;
    if (item.kind == Item::Kind::Fail)
        Argument("error") << (item.value == 0 ? R"("")" : QuotedText(static_cast<uint32_t>(item.value)));
    if (!facts.IsDescribedBy(item, m_thread)) return;
    Argument("name") << QuotedText(facts.name);
    WriteJobFacts();
}

void ItemWriter::WriteJobFacts() {
    const JobFacts& facts = m_timeline->jobs[m_item->job];
    WriteJob("parent", facts.parent);
    WriteJob("scheduledBy", facts.scheduledBy);
    if (facts.submitThread != 0) {
        if (!facts.readyAtOnce) {
            Argument("submitted") << Microseconds{facts.submitNs};
            Argument("submittedOn") << facts.submitThread;
        }
        const auto unlessUsual = [&](std::string_view key, std::span<const std::string_view> words, int byte,
                                     uint64_t usual) {
            if ((facts.submitValue >> 8 * byte & 0xff) != usual)
                Argument(key) << WordAt(words, facts.submitValue, byte);
        };
        unlessUsual("kind", kKindWords, 1, 0);
        unlessUsual("target", kTargetWords, 2, 0);
        unlessUsual("priority", kPriorityWords, 3, 1);
        if ((facts.submitValue & kHasAutoGrain) != 0) Argument("autoGrain") << "true";
        if ((facts.submitValue & kIsGraphNode) != 0) Argument("node") << "true";
        if ((facts.submitValue & kIsFork) != 0) Argument("fork") << "true";
    }

    bool isListed = false;
    const auto list = [&](uint64_t number) {
        (std::exchange(isListed, true) ? m_out << "," : Argument("after") << "[") << number;
    };
    std::set<uint64_t> onlyKept;
    if (const auto kept = m_prerequisitesOfId.find(facts.id); kept != m_prerequisitesOfId.end())
        onlyKept.insert(kept->second.begin(), kept->second.end());
    for (const uint32_t index : m_incoming->Of(m_item->job)) {
        const Edge& edge = m_timeline->edges[index];
        onlyKept.erase(m_numbers[edge.producer]);
        if (!IsFlow(edge)) list(m_numbers[edge.producer]);
    }
    for (const uint64_t number : onlyKept) list(number);
    if (isListed) m_out << "]";
    WritePlace(facts.name);
}

void ItemWriter::WritePlace(uint32_t name) {
    const RecordedText& text = (*m_texts)[name];
    if (text.file == 0) return;
    Argument("file") << QuotedText(text.file);
    Argument("line") << text.line;
}

bool ItemWriter::IsFlow(const Edge& edge) const {
    return m_timeline->IsFlow(edge) && m_timeline->jobs[edge.producer].last->startNs >= m_wholeFromNs;
}

void ItemWriter::WriteFlows() {
    for (const uint32_t index : m_incoming->Of(m_item->job)) {
        if (!IsFlow(m_timeline->edges[index])) continue;
        const JobFacts& producer = m_timeline->jobs[m_timeline->edges[index].producer];
        BeginEvent('s', "dependency", R"("after")", producer.lastThread, producer.last->startNs);
        m_out << R"(,"id":)" << ++m_flowCount;
        EndEvent();
        BeginEvent('f', "dependency", R"("after")", m_thread, m_item->startNs);
        m_out << R"(,"id":)" << m_flowCount << R"(,"bp":"e")";
        EndEvent();
    }
}

void ItemWriter::BeginEvent(char phase, std::string_view category, std::string_view quotedName, uint32_t thread,
                            int64_t timeNs) {
    m_out << ",\n{\"ph\":\"" << std::string_view(&phase, 1) << R"(","cat":")" << category << R"(","name":)"
          << quotedName << R"(,"pid":1,"tid":)" << thread << R"(,"ts":)" << Microseconds{timeNs};
}

JsonOutput& ItemWriter::Argument(std::string_view key) {
    return m_out << (std::exchange(m_hasArguments, true) ? ",\"" : R"(,"args":{")") << key << "\":";
}

void ItemWriter::WriteJob(std::string_view key, JobNumber job) {
    if (job != 0) Argument(key) << m_numbers[job];
}

void ItemWriter::EndEvent() {
    m_out << (std::exchange(m_hasArguments, false) ? "}}" : "}");
    m_out.FlushIfLarge();
}

std::string_view ItemWriter::QuotedText(uint32_t number) {
    m_quotedTexts.resize(m_texts->size());
    if (m_quotedTexts[number].empty()) m_quotedTexts[number] = QuoteJson((*m_texts)[number].text);
    return m_quotedTexts[number];
}

}  // namespace chika::profiler::detail
