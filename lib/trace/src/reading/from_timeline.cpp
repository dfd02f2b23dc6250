#include "reading/from_timeline.hpp"

#include <chika/profiler/detail/utf8.hpp>

#include "reading/catalog.hpp"
#include "reading/item_collector.hpp"

namespace chika::trace::detail {
namespace {

namespace recorded = profiler::detail;

// Turns the numbers in a timeline's items into indices of the trace. It meets jobs and names in the order that the JSON
// reader does, so that ties in an analysis fall the same way.
class TimelineReader {
public:
    TimelineReader(const recorded::RecordedTexts& texts, const recorded::Timeline& timeline, Draft& draft)
        : m_texts(texts),
          m_timeline(timeline),
          m_draft(draft),
          m_trace(draft.trace),
          m_catalog(draft.trace),
          m_incoming(timeline.edges, &recorded::Edge::consumer),
          m_jobs(timeline.jobs.size(), kNone),
          m_names(texts.size(), kNone),
          m_places(texts.size(), kNone) {}

    void Read(const Trace* namesOf) {
        AddThreads();
        m_trace.jobs.reserve(m_jobs.size());
        m_draft.dependencies.reserve(m_timeline.edges.size());
        recorded::ForEachItemByStart(m_timeline, [&](const Item& item, uint32_t lane) { Take(item, lane); });
        if (namesOf == nullptr) return;
        for (const std::string& name : namesOf->names) m_catalog.NameOf(name);
    }

private:
    // Reserves a range of Trace::slices for each thread, so that the slices need no sorting later.
    void AddThreads() {
        size_t slices = 0;
        for (const recorded::Lane& lane : m_timeline.lanes) {
            const recorded::ThreadEvents& thread = *lane.thread;
            m_threads.emplace(thread.id, static_cast<ThreadIndex>(m_trace.threads.size()));
            Thread& added = m_trace.threads.emplace_back();
            added.id = thread.id;
            added.name = recorded::ValidUtf8(recorded::NameOfThread(thread));
            added.role = static_cast<ThreadRole>(thread.role);
            added.life = {thread.bornNs, thread.exitedNs};
            m_nextSlice.push_back(slices);
            slices += static_cast<size_t>(std::ranges::count_if(lane.items, &Item::IsSlice));
        }
        if (std::max(slices, m_jobs.size()) > kMostSlices) throw TraceError(kTooManySlices);
        m_trace.slices.resize(slices);
    }

    void Take(const Item& given, ThreadIndex thread) {
        using Kind = Item::Kind;
        const recorded::JobFacts& facts = m_timeline.jobs[given.job];
        const bool isOfJob = given.kind <= Kind::NeverRan || (!given.IsSlice() && given.kind <= Kind::CountDown);
        const bool describes = isOfJob && facts.IsDescribedBy(given, m_timeline.lanes[thread].thread->id);
        if (given.kind == Kind::Submit && !describes) return;

        Item item = given;
        item.name = NameOfItem(given, facts);
        const bool namesJob = given.job != 0 && (given.kind == Kind::Wait || given.kind == Kind::Scope);
        item.job = isOfJob || namesJob ? JobOf(given.job) : kNone;
        if (describes) Describe(given.job);
        if (describes) m_trace.jobs[item.job].name = NameOf(facts.name);
        switch (item.kind) {
            case Kind::Enqueue: item.cutStart = facts.submitThread == 0; break;
            case Kind::Steal: item.value = ThreadOf(given.value); break;
            case Kind::Fail: item.value = NameOf(static_cast<uint32_t>(given.value)); break;
            case Kind::Note: item.value = m_catalog.NameOf(m_timeline.notes[static_cast<size_t>(given.value)]); break;
            case Kind::LockWait:
            case Kind::LockAcquire:
            case Kind::LockRelease: item.value = m_catalog.LockOf(static_cast<uint32_t>(given.value), item.name); break;
            default: break;
        }
        if (!item.IsSlice()) return CollectInstant(m_draft, item, thread);
        Slice& slice = m_trace.slices[m_nextSlice[thread]++] = CollectSlice(m_draft, item, thread);
        if (describes || item.kind == Kind::Scope) slice.place = PlaceOf(describes ? facts.name : given.name);
    }

    NameIndex NameOfItem(const Item& item, const recorded::JobFacts& facts) {
        const std::string_view fixed = recorded::kItemForms[static_cast<size_t>(item.kind)].name;
        if (item.kind <= Item::Kind::NeverRan) return NameOf(facts.name);
        if (fixed.empty()) return item.kind == Item::Kind::Note ? 0 : NameOf(item.name);
        if (!item.IsSlice()) return 0;
        NameIndex& known = item.kind == Item::Kind::Wait ? m_waitName : m_sleepName;
        return known != kNone ? known : known = m_catalog.NameOf(fixed);
    }

    void Describe(recorded::JobNumber number) {
        for (const uint32_t place : m_incoming.Of(number))
            m_draft.dependencies.push_back({JobOf(m_timeline.edges[place].producer), JobOf(number)});
        const recorded::JobFacts& facts = m_timeline.jobs[number];
        JobDescription description{.parent = facts.parent == 0 ? kNone : JobOf(facts.parent),
                                   .scheduledBy = facts.scheduledBy == 0 ? kNone : JobOf(facts.scheduledBy)};
        if (facts.submitThread != 0) description.submitValue = facts.submitValue;
        if (facts.submitThread != 0 && !facts.readyAtOnce) {
            description.submitNs = facts.submitNs;
            description.submitThread = ThreadOf(facts.submitThread);
        }
        DescribeJob(m_draft, JobOf(number), description);
    }

    JobIndex JobOf(recorded::JobNumber number) {
        if (m_jobs[number] == kNone) {
            m_jobs[number] = static_cast<JobIndex>(m_trace.jobs.size());
            m_trace.jobs.push_back({.number = number});
        }
        return m_jobs[number];
    }

    NameIndex NameOf(uint32_t text) {
        return m_names[text] != kNone ? m_names[text] : m_names[text] = m_catalog.NameOf(m_texts[text].text);
    }

    uint32_t PlaceOf(uint32_t text) {
        const recorded::RecordedText& name = m_texts[text];
        if (name.file != 0 && m_places[text] == kNone)
            m_places[text] = m_catalog.PlaceOf(m_texts[name.file].text, name.line);
        return m_places[text];
    }

    ThreadIndex ThreadOf(uint64_t id) const {
        const auto found = m_threads.find(id);
        return found == m_threads.end() ? kNone : found->second;
    }

    const recorded::RecordedTexts& m_texts;
    const recorded::Timeline& m_timeline;
    Draft& m_draft;
    Trace& m_trace;
    Catalog m_catalog;
    const recorded::EdgeIndex m_incoming;
    std::vector<JobIndex> m_jobs;  // by number
    // By the number of the text.
    std::vector<NameIndex> m_names;
    std::vector<uint32_t> m_places;
    std::unordered_map<uint64_t, ThreadIndex> m_threads;
    std::vector<size_t> m_nextSlice;  // for each thread
    NameIndex m_waitName = kNone;
    NameIndex m_sleepName = kNone;
};

}  // namespace

Draft DraftOf(const profiler::detail::EventWindow& window, const Trace* namesOf) {
    const std::optional<recorded::Timeline> timeline = recorded::BuildTimeline(window.events);
    if (!timeline) throw TraceError(recorded::kTooManyCuts);
    Draft draft;
    TimelineReader(*window.events.texts, *timeline, draft).Read(namesOf);
    draft.trace.fromProfiler = true;
    draft.trace.droppedEvents = window.events.droppedEvents;
    draft.trace.complete = {window.complete.startNs, window.complete.endNs};
    for (const auto& [name, value] : window.events.statistics)
        draft.trace.statistics.emplace_back(recorded::ValidUtf8(name), value);
    return draft;
}

ThreadIndex ThreadWithId(const Trace& trace, uint32_t id) {
    const auto found = std::ranges::find(trace.threads, id, &Thread::id);
    return found == trace.threads.end() ? kNone : static_cast<ThreadIndex>(found - trace.threads.begin());
}

}  // namespace chika::trace::detail
