#include "compact/open_work.hpp"

#include "id_table.hpp"
#include "timeline/stack_history.hpp"

#include <set>

namespace chika::profiler::detail {
namespace {

// Only this many of the latest stack switches are kept. A job that was parked more often appears to have kept running
// during its earliest parks.
constexpr size_t kMostSwitchesKept = 64;

// What the events show of each job.
class JobStates {
public:
    struct State {
        uint64_t parent = 0;
        uint32_t name = 0;
        uint32_t keptRunOn = 0;  // 1 + the last thread on which one of its runs was kept
        bool isSubmitted = false;
        bool isLoop = false;
        bool hasRun = false;
        bool isActive = false;  // in the newest stretch
        bool hasEnded = false;
        bool isLive = false;
    };

    explicit JobStates(size_t events) : m_ids(events / 3), m_states(1) {}

    State& operator[](uint64_t job) {
        const uint32_t number = m_ids.NumberOf(job);
        if (number == m_states.size()) m_states.emplace_back();
        return m_states[number];
    }

    void Note(const Event& event, bool isNew) {
        if (!IsAboutJob(event.kind) || event.job == 0) return;
        State& state = (*this)[event.job];
        switch (event.kind) {
            case EventKind::Submit:
            case EventKind::SubmitReady:
                state.isSubmitted = true;
                state.isLoop = (event.value >> 8 & 0xff) == static_cast<uint64_t>(JobKind::Loop);
                state.name = event.name;
                break;
            case EventKind::Start: state.name = event.name; break;
            case EventKind::Parent: state.parent = event.value; break;
            case EventKind::Complete: state.hasRun = true; break;
            case EventKind::Fail:
            case EventKind::Cancel:
            case EventKind::Signal: state.hasEnded = true; break;
            default: return;
        }
        state.isActive |= isNew;
    }

    // No event says that a loop has ended, so it counts as live until a whole stretch has none of its chunks.
    void FindLive(bool trustsSubmissions) {
        for (State& state : m_states) {
            const bool isOver = state.hasEnded || (state.hasRun && !(state.isLoop && state.isActive));
            state.isLive |= trustsSubmissions && state.isSubmitted && !isOver;
        }
        for (const State& state : m_states) {
            for (uint64_t parent = state.isLive ? state.parent : 0; parent != 0;) {
                State& above = m_states[m_ids.Find(parent)];
                parent = &above == m_states.data() || std::exchange(above.isLive, true) ? 0 : above.parent;
            }
        }
    }

    bool IsLive(uint64_t job) { return m_states[m_ids.Find(job)].isLive; }

private:
    IdTable m_ids;
    std::vector<State> m_states;  // by number; the first stands for jobs that were not seen
};

// One thread's events: those that were kept before, and then the new ones.
class ThreadWork {
public:
    ThreadWork(std::vector<Event> events, size_t firstNew, JobStates& jobs) : m_events(std::move(events)) {
        std::vector<Open>* stack = &m_stacks[0];
        for (size_t index = 0; index < m_events.size(); ++index) {
            const Event& event = m_events[index];
            jobs.Note(event, index >= firstNew);
            if (const std::optional<EventKind> closer = CloserOf(event.kind)) {
                stack->push_back({Opening::Of(*closer, event), index});
            } else if (IsCloser(event.kind)) {
                stack->resize(stack->size() - CountClosedBy(event, *stack, &Open::opening));
            } else if (event.kind == EventKind::SwitchStack) {
                stack = Switch(index);
            } else if (event.kind == EventKind::LockAcquire) {
                m_locks.emplace(event.value, index);
            } else if (event.kind == EventKind::LockRelease) {
                m_locks.extract(event.value);
            } else if (event.kind == EventKind::Lost) {
                m_hasLoss = true;
                ForgetWhatIsOpen();
                stack = &m_stacks[m_stack];
            }
        }
    }

    bool HasLoss() const { return m_hasLoss; }

    void ForgetWhatIsOpen() {
        m_stacks.clear();
        m_locks.clear();
        m_switches.clear();
    }

    void NoteRunningJobs(JobStates& jobs) const {
        for (const auto& [id, stack] : m_stacks) {
            for (const Open& open : stack) {
                if (open.opening.closer == EventKind::Complete && open.opening.job != 0)
                    jobs[open.opening.job].isLive = true;
            }
        }
    }

    std::vector<Event> Keep(JobStates& jobs, uint32_t thread) {
        const std::map<size_t, uint64_t> onStacks = EventsOfOpenStacks();
        std::set<size_t> locks;
        for (const auto& [lock, index] : m_locks) locks.insert(index);
        auto next = onStacks.begin();
        m_keptStack = next == onStacks.end() ? m_stack : next->second;
        for (size_t index = 0; index < m_events.size(); ++index) {
            const Event& event = m_events[index];
            if (next != onStacks.end() && next->first == index) {
                MoveToStack(next++->second, event.timeNs);
                m_kept.push_back(event);
                if (event.kind == EventKind::SwitchStack) m_keptStack = event.value;
            } else if (event.kind == EventKind::LockAcquire && locks.contains(index)) {
                m_kept.push_back(event);
            } else if (IsAboutJob(event.kind) && event.job != 0 && jobs.IsLive(event.job)) {
                KeepFactOfJob(event, jobs, thread);
            }
        }
        if (!m_kept.empty()) MoveToStack(m_stack, m_events.back().timeNs);
        return std::move(m_kept);
    }

private:
    struct Open {
        Opening opening;
        size_t index;
    };

    std::vector<Open>* Switch(size_t index) {
        const Event& event = m_events[index];
        // Until its first switch, nothing says which stack a thread is on.
        if (m_switches.empty() && event.job != m_stack) m_stacks[event.job] = std::exchange(m_stacks[m_stack], {});
        m_switches.push_back({index, m_switches.empty() ? event.job : m_stack});
        return &m_stacks[m_stack = event.value];
    }

    // Returns the events that began the open slices, and the switches that parked and resumed them. Each event's index
    // maps to the stack that it happened on.
    std::map<size_t, uint64_t> EventsOfOpenStacks() const {
        std::map<size_t, uint64_t> events;
        for (const auto& [id, stack] : m_stacks) {
            for (const Open& open : stack) events.emplace(open.index, id);
        }
        const auto wasOpenAt = [&](uint64_t id, size_t index) {
            const auto stack = m_stacks.find(id);
            return stack != m_stacks.end() && !stack->second.empty() && stack->second[0].index < index;
        };
        std::set<uint64_t> left;
        size_t kept = 0;
        for (size_t place = m_switches.size(); place-- > 0;) {
            const auto [index, from] = m_switches[place];
            if (!wasOpenAt(from, index) && !wasOpenAt(m_events[index].value, index)) continue;
            if (left.insert(from).second || ++kept <= kMostSwitchesKept) events.emplace(index, from);
        }
        return events;
    }

    void MoveToStack(uint64_t stack, int64_t timeNs) {
        if (stack != m_keptStack)
            m_kept.push_back({timeNs, EventKind::SwitchStack, 0, std::exchange(m_keptStack, stack), stack});
    }

    void KeepFactOfJob(const Event& event, JobStates& jobs, uint32_t thread) {
        if (event.kind == EventKind::Complete) {
            // A single run of zero length is enough to show that the job has started.
            JobStates::State& state = jobs[event.job];
            if (std::exchange(state.keptRunOn, thread + 1) == thread + 1) return;
            m_kept.push_back({event.timeNs, EventKind::Start, state.name, event.job, state.isLoop ? 1U : 0U});
            m_kept.push_back({event.timeNs, EventKind::Complete, 0, event.job, 0});
        } else if (event.kind == EventKind::Dependency) {
            if (jobs.IsLive(event.value)) m_kept.push_back(event);
        } else if (event.kind <= EventKind::Enqueue) {
            m_kept.push_back(event);
        }
    }

    std::vector<Event> m_events;
    std::map<uint64_t, std::vector<Open>> m_stacks;
    uint64_t m_stack = 0;
    std::vector<std::pair<size_t, uint64_t>> m_switches;  // each switch's event index, and the stack that it left
    std::multimap<uint64_t, size_t> m_locks;
    bool m_hasLoss = false;
    std::vector<Event> m_kept;
    uint64_t m_keptStack = 0;
};

}  // namespace

void OpenWork::Advance(const EventStretch& stretch) {
    size_t count = 0;
    for (const ThreadEvents& thread : stretch.threads) count += thread.events.size();
    JobStates jobs(count);
    std::map<uint32_t, ThreadWork> threads;
    for (const ThreadEvents& thread : stretch.threads) {
        const auto kept = m_events.extract(thread.id);
        std::vector<Event> events = kept ? std::move(kept.mapped()) : std::vector<Event>();
        const size_t firstNew = events.size();
        events.insert(events.end(), thread.events.begin(), thread.events.end());
        ThreadWork& work = threads.try_emplace(thread.id, std::move(events), firstNew, jobs).first->second;
        if (thread.exitedNs <= stretch.endNs) work.ForgetWhatIsOpen();
    }
    for (auto& [id, events] : m_events) threads.try_emplace(id, std::move(events), SIZE_MAX, jobs);

    bool hasLoss = false;
    for (const auto& [id, work] : threads) {
        work.NoteRunningJobs(jobs);
        hasLoss |= work.HasLoss();
    }
    // After a loss, a job that seems to be waiting may have ended long ago.
    jobs.FindLive(!hasLoss);
    m_events.clear();
    for (auto& [id, work] : threads) {
        if (std::vector<Event> kept = work.Keep(jobs, id); !kept.empty()) m_events[id] = std::move(kept);
    }
}

}  // namespace chika::profiler::detail
