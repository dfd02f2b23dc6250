#include "timeline/lane_builder.hpp"

#include <chika/profiler/detail/names.hpp>

#include "timeline/stack_history.hpp"

#include <algorithm>
#include <map>
#include <ranges>

namespace chika::profiler::detail {
namespace {

// Slice boundaries are kept this far apart. Perfetto may round a time by 1 ns, and it attaches a flow to the wrong
// slice if two boundaries then coincide.
constexpr int64_t kLeastGapNs = 2;

Item::Kind SliceKindOf(EventKind closer) {
    switch (closer) {
        case EventKind::Complete: return Item::Kind::Job;
        case EventKind::WaitEnd: return Item::Kind::Wait;
        case EventKind::SleepEnd: return Item::Kind::Sleep;
        case EventKind::LockWaitEnd: return Item::Kind::LockWait;
        case EventKind::AwaitEnd: return Item::Kind::Await;
        default: return Item::Kind::Scope;
    }
}

class LaneBuilder {
public:
    LaneBuilder(const ThreadEvents& thread, std::span<const JobNumber> jobs, JobNumbering& numbering,
                Timeline& timeline, uint64_t& cutsLeft)
        : m_thread(thread), m_jobOfEvent(jobs), m_numbering(numbering), m_timeline(timeline), m_cutsLeft(cutsLeft) {}

    std::vector<Item> Build() && {
        const std::vector<Event>& events = m_thread.events;
        m_items.reserve(events.size());
        m_nowNs = m_thread.bornNs;
        for (auto first = events.begin();;) {
            const auto lost = std::ranges::find(first, events.end(), EventKind::Lost, &Event::kind);
            TakeUnbroken({first, lost});
            if (lost == events.end()) break;
            ReleaseLocks({first, lost});
            CutOffWhatIsOpen();
            m_nowNs = lost->timeNs;
            first = lost + 1;
        }
        m_nowNs = std::min(m_timeline.durationNs, m_thread.exitedNs);
        CutOffWhatIsOpen();
        return std::move(m_items);
    }

private:
    static constexpr size_t kNotBegun = SIZE_MAX;

    struct OpenSlice {
        Opening opening;
        size_t item;        // its latest stretch
        JobNumber job = 0;  // the innermost job at or around this slice
        bool running = false;
    };

    // Events with none lost between them.
    void TakeUnbroken(std::span<const Event> events) {
        const StackHistory history = ReconstructHistory(events);
        m_stacks = {};
        for (const auto& [stack, openings] : history.alreadyOpen) {
            m_stack = &m_stacks[stack];
            for (const Opening& opening : openings) Push(opening, m_numbering.NumberOf(opening.job), kNotBegun);
        }
        m_noteBytesLeft = 0;
        Enter(history.firstStack);
        for (const Event& event : events) {
            if (m_cutsLeft == 0) return;
            m_beforeNs = std::exchange(m_nowNs, event.timeNs);
            Take(event, m_jobOfEvent[static_cast<size_t>(&event - m_thread.events.data())]);
        }
    }

    // Releases all held locks just before a loss. The real release may be among the lost events, and the thread's next
    // hold would then look like part of this one.
    void ReleaseLocks(std::span<const Event> events) {
        std::multimap<uint64_t, const Event*> held;
        for (const Event& event : events) {
            if (event.kind == EventKind::LockAcquire) held.emplace(event.value, &event);
            if (event.kind == EventKind::LockRelease) held.extract(event.value);
        }
        for (const auto& [lock, acquire] : held) Add(Item::Kind::LockRelease, *acquire);
    }

    void Take(const Event& event, JobNumber job) {
        using Kind = Item::Kind;
        switch (event.kind) {
            case EventKind::Submit:
            case EventKind::SubmitReady: return TakeSubmit(event, job);
            case EventKind::Dependency: return m_timeline.edges.push_back({m_numbering.NumberOf(event.value), job});
            case EventKind::Parent: return TakeParent(event, job);
            case EventKind::Enqueue: Add(Kind::Enqueue, event, job); return;
            case EventKind::Steal: Add(Kind::Steal, event, job); return;
            case EventKind::CountDown: Add(Kind::CountDown, event, job); return;
            case EventKind::Frame: Add(Kind::Frame, event); return;
            case EventKind::FrameEnd: Add(Kind::FrameEnd, event); return;
            case EventKind::Fail:
            case EventKind::Cancel:
            case EventKind::Signal: return TakeFinalState(event, job);
            case EventKind::SwitchStack: Leave(); return Enter(event.value);
            case EventKind::Blocked: return TakeTimeOffCpu(Kind::Blocked, event);
            case EventKind::Preempted: return TakeTimeOffCpu(Kind::Preempted, event);
            case EventKind::Plot: Add(Kind::Plot, event).value = event.job; return;
            case EventKind::Note: return TakeNote(event);
            case EventKind::NoteText: return TakeNoteText(event);
            case EventKind::Read: return TakeAccess(Kind::Read, event);
            case EventKind::Write: return TakeAccess(Kind::Write, event);
            case EventKind::LockAcquire: Add(Kind::LockAcquire, event); return;
            case EventKind::LockRelease: Add(Kind::LockRelease, event); return;
            case EventKind::HandOver: Add(Kind::HandOver, event).value = event.job; return;
            case EventKind::ScopeBegin: return Open(event, m_numbering.NumberOf(event.job));
            default: return IsCloser(event.kind) ? Close(event) : Open(event, job);
        }
    }

    void TakeSubmit(const Event& event, JobNumber job) {
        const bool ready = event.kind == EventKind::SubmitReady;
        JobFacts& facts = m_timeline.jobs[job];
        facts.submitNs = Add(ready ? Item::Kind::Enqueue : Item::Kind::Submit, event, job).startNs;
        facts.scheduledBy = RunningJob();
        facts.submitThread = m_thread.id;
        facts.readyAtOnce = ready;
        facts.submitValue = event.value;
    }

    void TakeParent(const Event& event, JobNumber job) {
        const JobNumber parent = m_numbering.NumberOf(event.value);
        m_timeline.jobs[job].parent = parent;
    }

    // A job that never ran gets a minimal slice here, for its flows to end on.
    void TakeFinalState(const Event& event, JobNumber job) {
        const bool neverRan = !m_timeline.jobs[job].ran;
        const size_t slice = m_items.size();
        if (neverRan) Add(Item::Kind::NeverRan, event, job);
        if (event.kind == EventKind::Fail) Add(Item::Kind::Fail, event, job);
        if (event.kind == EventKind::Cancel) Add(Item::Kind::Cancel, event, job);
        if (neverRan) m_items[slice].endNs = NextTime();
    }

    // The time off the processor was measured since the thread's last check. All but at most 50 us of it lies after the
    // previous event, so it is clamped to the gap since that event.
    void TakeTimeOffCpu(Item::Kind kind, const Event& event) {
        const int64_t gapNs = m_nowNs - std::max(m_beforeNs, m_lastNs);
        if (gapNs > 0 && event.value != 0) Add(kind, event).value = std::min(event.value, static_cast<uint64_t>(gapNs));
    }

    void TakeNote(const Event& event) {
        Add(Item::Kind::Note, event).value = m_timeline.notes.size();
        m_timeline.notes.emplace_back();
        m_noteBytesLeft = std::min<uint64_t>(event.value, kMaximumNameSize);
    }

    void TakeNoteText(const Event& event) {
        for (const uint64_t word : {event.job, event.value}) {
            for (int shift = 0; shift < 64 && m_noteBytesLeft != 0; shift += 8, --m_noteBytesLeft) {
                m_timeline.notes.back() += static_cast<char>(word >> shift);
            }
        }
    }

    void TakeAccess(Item::Kind kind, const Event& event) {
        Item& item = Add(kind, event);
        item.value = event.job;
        item.count = event.value;
    }

    void Push(const Opening& opening, JobNumber job, size_t item) {
        m_stack->push_back(
            {opening, item, opening.closer == EventKind::Complete ? job : RunningJob(), item != kNotBegun});
    }

    void Open(const Event& event, JobNumber job) {
        const Opening opening = Opening::Of(*CloserOf(event.kind), event);
        Push(opening, job, m_items.size());
        Item& item = Add(SliceKindOf(opening.closer), event, job);
        if (event.kind == EventKind::AwaitBegin) item.value = opening.number;
    }

    // Also closes what was left open inside, such as a scope around the suspension of another library's coroutine.
    void Close(const Event& event) {
        const size_t count = CountClosedBy(event, *m_stack, &OpenSlice::opening);
        for (size_t closed = 0; closed < count; ++closed) {
            Item& item = EndStretch(m_stack->back());
            if (closed + 1 == count && event.kind == EventKind::Complete) item.count = event.value;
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
        m_cutsLeft -= std::min<uint64_t>(m_cutsLeft, m_stack->size());
        for (OpenSlice& open : *m_stack) {
            if (!open.running) BeginStretch(open);
        }
    }

    void BeginStretch(OpenSlice& open) {
        const size_t previous = std::exchange(open.item, m_items.size());
        const Opening& opening = open.opening;
        const JobNumber job = previous == kNotBegun ? m_numbering.NumberOf(opening.job) : m_items[previous].job;
        Item& item = Add(SliceKindOf(opening.closer), {.name = opening.name, .value = opening.number}, job);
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

    Item& Add(Item::Kind kind, const Event& event, JobNumber job = 0) {
        const int64_t timeNs = NextTime();
        return m_items.emplace_back(Item{
            .kind = kind, .name = event.name, .job = job, .value = event.value, .startNs = timeNs, .endNs = timeNs});
    }

    JobNumber RunningJob() const { return m_stack->empty() ? 0 : m_stack->back().job; }
    int64_t NextTime() { return m_lastNs = std::max(m_nowNs, m_lastNs + kLeastGapNs); }

    const ThreadEvents& m_thread;
    std::span<const JobNumber> m_jobOfEvent;
    JobNumbering& m_numbering;
    Timeline& m_timeline;
    uint64_t& m_cutsLeft;
    std::vector<Item> m_items;
    std::unordered_map<uint64_t, std::vector<OpenSlice>> m_stacks;
    std::vector<OpenSlice>* m_stack = nullptr;
    bool m_onOwnStack = true;
    uint64_t m_noteBytesLeft = 0;
    int64_t m_beforeNs = 0;  // the time of the event before
    int64_t m_nowNs = 0;
    int64_t m_lastNs = -kLeastGapNs;
};

}  // namespace

bool AddLane(const ThreadEvents& thread, std::span<const JobNumber> jobs, JobNumbering& numbering, Timeline& timeline,
             uint64_t& cutsLeft) {
    timeline.lanes.push_back({&thread, LaneBuilder(thread, jobs, numbering, timeline, cutsLeft).Build()});
    return cutsLeft != 0;
}

}  // namespace chika::profiler::detail
