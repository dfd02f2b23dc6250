#include "writer/stack_history.hpp"
#include "writer/timeline.hpp"

#include <algorithm>
#include <ranges>

namespace chika::profiler::detail {
namespace {

// Perfetto may round a time by 1 ns, and ties a flow to the wrong slice if two edges then coincide.
constexpr int64_t kLeastGapNs = 2;

Item::Kind SliceKindOf(EventKind closer) {
    switch (closer) {
        case EventKind::Complete: return Item::Kind::Job;
        case EventKind::WaitEnd: return Item::Kind::Wait;
        case EventKind::SleepEnd: return Item::Kind::Sleep;
        default: return Item::Kind::Scope;
    }
}

class LaneBuilder {
public:
    LaneBuilder(const ThreadEvents& thread, Timeline& timeline)
        : m_thread(thread), m_jobs(timeline.jobs), m_edges(timeline.edges) {}

    std::vector<Item> Build(int64_t durationNs) && {
        const std::vector<Event>& events = m_thread.events;
        const StackHistory history = ReconstructHistory(events);
        for (const auto& [stack, openings] : history.alreadyOpen) {
            for (const Opening& opening : openings) m_stacks[stack].push_back({opening, kNotBegun});
        }
        m_items.reserve(events.size());
        m_nowNs = m_thread.lostBeginning && !events.empty() ? events.front().timeNs : m_thread.bornNs;
        Enter(history.firstStack);

        for (const Event& event : events) {
            m_nowNs = event.timeNs;
            Take(event);
        }
        if (!m_thread.lostEnd) m_nowNs = std::min(durationNs, m_thread.exitedNs);
        CutOffWhatIsOpen();
        return std::move(m_items);
    }

private:
    static constexpr size_t kNotBegun = SIZE_MAX;

    struct OpenSlice {
        Opening opening;
        size_t item;  // its latest stretch
        bool running = false;
    };

    void Take(const Event& event) {
        switch (event.kind) {
            case EventKind::Submit:
            case EventKind::SubmitReady: return TakeSubmit(event);
            case EventKind::Dependency: return m_edges.push_back({m_jobs.NumberOf(event.value), NumberOf(event)});
            case EventKind::Parent: return TakeParent(event);
            case EventKind::Enqueue: Add(Item::Kind::Enqueue, event); return;
            case EventKind::Steal: Add(Item::Kind::Steal, event); return;
            case EventKind::Frame: Add(Item::Kind::Frame, event); return;
            case EventKind::FrameEnd: Add(Item::Kind::FrameEnd, event); return;
            case EventKind::Fail:
            case EventKind::Cancel:
            case EventKind::Signal: return TakeFinalState(event);
            case EventKind::SwitchStack: Leave(); return Enter(event.value);
            default: return IsCloser(event.kind) ? Close(event) : Open(event);
        }
    }

    void TakeSubmit(const Event& event) {
        const bool ready = event.kind == EventKind::SubmitReady;
        const Item& item = Add(ready ? Item::Kind::Enqueue : Item::Kind::Submit, event);
        JobFacts& facts = m_jobs[item.job];
        facts.scheduledBy = RunningJob();
        facts.submitThread = m_thread.id;
        facts.readyAtOnce = ready;
        facts.submitValue = event.value;
        facts.submitNs = item.startNs;
    }

    void TakeParent(const Event& event) {
        const JobNumber parent = m_jobs.NumberOf(event.value);
        m_jobs[NumberOf(event)].parent = parent;
    }

    // A job that never ran gets a minimal slice here, for its flows to end on.
    void TakeFinalState(const Event& event) {
        const bool neverRan = !m_jobs[NumberOf(event)].ran;
        const size_t slice = m_items.size();
        if (neverRan) Add(Item::Kind::NeverRan, event);
        if (event.kind == EventKind::Fail) Add(Item::Kind::Fail, event);
        if (event.kind == EventKind::Cancel) Add(Item::Kind::Cancel, event);
        if (neverRan) m_items[slice].endNs = NextTime();
    }

    void Open(const Event& event) {
        const EventKind closer = *CloserOf(event.kind);
        m_stack->push_back({{closer, event.name, event.job}, m_items.size(), true});
        Add(SliceKindOf(closer), event);
    }

    // Also closes what was left open inside, such as a scope around a coroutine's suspension.
    void Close(const Event& event) {
        const auto match = std::find_if(m_stack->rbegin(), m_stack->rend(),
                                        [&](const OpenSlice& open) { return open.opening.IsClosedBy(event); });
        const auto count = match == m_stack->rend() ? 0 : match - m_stack->rbegin() + 1;
        for (ptrdiff_t closed = 0; closed < count; ++closed) {
            EndStretch(m_stack->back());
            m_stack->pop_back();
        }
    }

    // Scopes and waits of the thread itself, outside any job, stay open around whatever it runs on other stacks.
    void Leave() {
        const auto isJob = [](const OpenSlice& open) { return open.opening.closer == EventKind::Complete; };
        const auto firstParked =
            m_onOwnStack ? std::find_if(m_stack->begin(), m_stack->end(), isJob) : m_stack->begin();
        const bool waits = !m_stack->empty() && m_stack->back().opening.closer == EventKind::WaitEnd;
        const JobNumber awaited = waits ? m_items[m_stack->back().item].job : 0;
        for (auto open = m_stack->end(); open != firstParked;) {
            Item& item = EndStretch(*--open);
            item.parked = true;
            item.parkedFor = awaited;
        }
    }

    void Enter(uint64_t stack) {
        m_stack = &m_stacks[stack];
        m_onOwnStack = stack == 0;
        for (OpenSlice& open : *m_stack) {
            if (!open.running) BeginStretch(open);
        }
    }

    void BeginStretch(OpenSlice& open) {
        const size_t previous = std::exchange(open.item, m_items.size());
        const Opening& opening = open.opening;
        Item& item = Add(SliceKindOf(opening.closer), {.name = opening.name, .job = opening.job});
        item.cutStart = previous == kNotBegun;
        if (!item.cutStart) {
            item.value = m_items[previous].value;
            item.resumesNs = m_items[previous].startNs;
        }
        open.running = true;
    }

    Item& EndStretch(OpenSlice& open) {
        open.running = false;
        m_items[open.item].endNs = NextTime();
        return m_items[open.item];
    }

    void CutOffWhatIsOpen() {
        for (std::vector<OpenSlice>* stack : {m_stack, &m_stacks[0]}) {
            for (auto& open : std::views::reverse(*stack)) {
                if (open.running) EndStretch(open).cutEnd = true;
            }
        }
    }

    Item& Add(Item::Kind kind, const Event& event) {
        const int64_t timeNs = NextTime();
        const JobNumber job = NumberOf(event);
        return m_items.emplace_back(Item{
            .kind = kind, .name = event.name, .job = job, .value = event.value, .startNs = timeNs, .endNs = timeNs});
    }

    JobNumber RunningJob() const {
        for (const auto& open : std::views::reverse(*m_stack)) {
            if (open.opening.closer == EventKind::Complete) return m_items[open.item].job;
        }
        return 0;
    }

    JobNumber NumberOf(const Event& event) { return m_jobs.NumberOf(event.job); }
    int64_t NextTime() { return m_lastNs = std::max(m_nowNs, m_lastNs + kLeastGapNs); }

    const ThreadEvents& m_thread;
    JobTable& m_jobs;
    std::vector<Edge>& m_edges;
    std::vector<Item> m_items;
    std::unordered_map<uint64_t, std::vector<OpenSlice>> m_stacks;
    std::vector<OpenSlice>* m_stack = nullptr;
    bool m_onOwnStack = true;
    int64_t m_nowNs = 0;
    int64_t m_lastNs = -kLeastGapNs;
};

}  // namespace

Lane BuildLane(const ThreadEvents& thread, int64_t durationNs, Timeline& timeline) {
    return {&thread, LaneBuilder(thread, timeline).Build(durationNs)};
}

}  // namespace chika::profiler::detail
