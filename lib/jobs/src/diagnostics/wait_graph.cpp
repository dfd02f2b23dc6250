#include "diagnostics/wait_graph.hpp"

#include <chika/profiler/detail/names.hpp>

#include "job/job_store.hpp"

#include <algorithm>
#include <map>

namespace chika::jobs::detail {
namespace {

constexpr size_t kMostLines = 40;
constexpr size_t kLinksAtEachEnd = 8;

std::string Quoted(uint32_t name) {
    return '"' + std::string(profiler::detail::NameText(name)) + '"';
}

std::string ThreadName(const Runtime& runtime, uint32_t index) {
    if (index >= runtime.ContextsInUse().size()) return "an outside thread";
    const Context& context = runtime.ContextAt(index);
    if (context.GetRole() == Role::Attached) return "the thread " + Quoted(context.ThreadName());
    if (context.GetRole() == Role::Background) return "a background thread";
    return index == 0 ? "the main thread" : "worker " + std::to_string(index);
}

// Returns the one thread that may run the job, or null if any of several may.
const Context* OnlyThreadFor(const Runtime& runtime, Traits traits) {
    if (traits.AttachedNumber() == 0)
        return traits.Target() == JobTarget::MainThread || runtime.WorkerCount() == 0 ? &runtime.Main() : nullptr;
    const auto contexts = runtime.ExtraContexts();
    const auto found = std::ranges::find(contexts, traits.AttachedNumber(), &Context::AttachedNumber);
    return found != contexts.end() ? &*found : nullptr;
}

// Changes while a running job does more than compute: it runs chunks, nodes, parts or other jobs.
uint64_t ProgressOfRunning(const Runtime& runtime, const Slot& slot, StartState start, Entry job) {
    uint64_t progress = 0;
    for (const Context& context : runtime.ContextsInUse()) {
        const bool isOnIt = slot.GetTraits().Kind() == JobKind::Loop ? context.Hints().Loop() == job
                                                                     : context.Index() == start.Number();
        if (isOnIt) progress += Runtime::ProgressOf(context);
    }
    return progress;
}

uint32_t NameOf(const Activation& activation) {
    if (activation.GetTraits().Kind() == JobKind::Part) return static_cast<const PartActivation&>(activation).Name();
    return activation.Job() != nullptr ? activation.Job()->Name() : 0;
}

uint64_t Mixed(uint64_t value) {
    value = (value ^ value >> 31) * 0x9E3779B97F4A7C15;
    return (value ^ value >> 29) | 1;
}

}  // namespace

size_t WaitGraph::Add(Node node) {
    m_nodes.push_back(std::move(node));
    return m_nodes.size() - 1;
}

void WaitGraph::Connect(size_t from, Link link, size_t to) {
    m_nodes[from].links.emplace_back(link, to);
    m_nodes[to].isAwaited = true;
}

void WaitGraph::ConnectJobs(Entry from, Link link, Entry to) {
    if (m_jobs.contains(from) && m_jobs.contains(to)) Connect(m_jobs[from], link, m_jobs[to]);
}

void WaitGraph::AddJob(const Runtime& runtime, Slot& slot) {
    const JobHandle job = runtime.Slots().HandleOf(slot);
    const StartState start = slot.Start().Load();
    const Traits traits = slot.GetTraits();
    Node node{Kind::Job, Quoted(slot.Name()), start.Bits() + job.index, "is still running"};
    if (start.Generation() != job.generation || !slot.End().Load().IsUnfinished(job.generation)) return;
    if (traits.Kind() == JobKind::Counter) {
        const std::string count = std::to_string(start.Number());
        node = {Kind::Counter, "the counter " + node.name, node.state,
                "has not been signalled (its count is " + count + ")"};
    } else if (start.Is(job.generation, StartState::kCreated)) {
        node.cause = "is about to be ready";
    } else if (!start.Is(job.generation, StartState::kClaimed)) {
        const Context* only = OnlyThreadFor(runtime, traits);
        node.cause = "is ready, but no thread is free to run it";
        if (only != nullptr && only->IsAway()) {
            node.cause =
                "is ready for " + ThreadName(runtime, only->Index()) + ", which is neither waiting nor pumping";
        } else if (only != nullptr && only->GetRole() == Role::Attached) {
            node.cause =
                "is ready for " + ThreadName(runtime, only->Index()) + ", which is busy or waits for something else";
        }
    } else {
        node.ownProgress = ProgressOfRunning(runtime, slot, start, Pack(job));
    }
    m_jobs[Pack(job)] = Add(std::move(node));
}

void WaitGraph::AddThreadWait(std::string thread, Entry awaited) {
    if (!m_jobs.contains(awaited)) return;
    Connect(Add({Kind::Thread, std::move(thread), awaited}), Link::WaitsFor, m_jobs[awaited]);
}

void WaitGraph::AddLinks(const Runtime& runtime, Entry job) {
    std::vector<std::pair<Entry, Link>> followers;
    const auto addParent = [&](Entry parent) { followers.emplace_back(parent, Link::HasChild); };
    const auto addDependent = [&](Entry dependent) { followers.emplace_back(dependent, Link::Needs); };
    if (!runtime.ForEachFollower(Unpack(job), addParent, addDependent)) return;
    for (const auto& [follower, link] : followers) ConnectJobs(follower, link, job);

    ForEachWaiter(runtime.Slots()[Unpack(job).index], job, [&](const Waiter& waiter) {
        if (waiter.IsOutside() && !waiter.IsTimed()) AddThreadWait(ThreadName(runtime, kNoThreadIndex), job);
    });
}

size_t WaitGraph::AddLock(const Runtime& runtime, const LockInfo& lock) {
    if (m_locks.contains(&lock)) return m_locks[&lock];
    const Entry holder = lock.Holder();
    const uint32_t thread = lock.HolderThread();
    const size_t node = m_locks[&lock] =
        Add({Kind::Lock, "the mutex " + Quoted(lock.Name()), holder,
             holder != 0 ? "was locked by a job that has ended" : "is held by " + ThreadName(runtime, thread)});
    if (m_jobs.contains(holder)) Connect(node, Link::IsHeldBy, m_jobs[holder]);
    return node;
}

void WaitGraph::AddParked(const Runtime& runtime, const Context& context, const ParkedStack& parked) {
    const Waiter& waiter = parked.GetWaiter();
    size_t awaited = 0;
    if (waiter.AwaitedLock() != nullptr && !waiter.IsWoken() && waiter.AwaitedLock()->IsHeld()) {
        awaited = AddLock(runtime, *waiter.AwaitedLock());
    } else if (waiter.AwaitedJob() != 0 && waiter.RuntimeId() != runtime.Id()) {
        awaited = Add({Kind::Elsewhere, "a job", waiter.AwaitedJob(), "belongs to another job system"});
    } else if (m_jobs.contains(waiter.AwaitedJob())) {
        awaited = m_jobs[waiter.AwaitedJob()];
    } else if (context.IsAway()) {
        awaited = Add({Kind::Elsewhere, ThreadName(runtime, context.Index()), 0, "is neither waiting nor pumping"});
    } else {
        awaited = Add({Kind::Elsewhere, ThreadName(runtime, context.Index()), 0, "has not yet come back to it"});
    }
    for (const Activation* each = &parked.Top(); each->Below() != nullptr; each = each->Below()) {
        size_t node = 0;
        if (each->GetTraits().Kind() == JobKind::Part) {
            // A blocking call is named once, however deep it has nested, and not at all above its own job.
            const uint32_t name = NameOf(*each);
            if (name == 0 || name == NameOf(*each->Below())) continue;
            node = Add({Kind::Job, Quoted(name), name});
        } else if (const auto job = m_jobs.find(Pack(runtime.Slots().HandleOf(*each->Job()))); job != m_jobs.end()) {
            node = job->second;
        } else {
            continue;
        }
        Connect(node, Link::WaitsFor, std::exchange(awaited, node));
    }
    if (context.IsProgramsThread() && waiter.GetHome().rank == Waiter::Rank::OwnStack &&
        context.AwaitedOutsideJobs() == 0) {
        Connect(Add({Kind::Thread, ThreadName(runtime, context.Index()), context.Index()}), Link::WaitsFor, awaited);
    }
}

WaitGraph::WaitGraph(Runtime& runtime) {
    runtime.Slots().ForEachUsed([&](Slot& slot) { AddJob(runtime, slot); });
    for (const Context& context : runtime.ContextsInUse())
        AddThreadWait(ThreadName(runtime, context.Index()), context.AwaitedOutsideJobs());
    // In the order of the slots, so that one state is always described alike.
    for (const auto& [job, node] : std::map<Entry, size_t>(m_jobs.begin(), m_jobs.end())) AddLinks(runtime, job);
    for (Context& context : runtime.ContextsInUse()) {
        context.Parked().ForEach([&](const ParkedStack& parked) { AddParked(runtime, context, parked); });
    }
    if (runtime.Shutdown().GetPhase() == Phase::Running) return;
    const size_t count = m_nodes.size();
    for (size_t node = 0, shutdown = SIZE_MAX; node < count; ++node) {
        if (m_nodes[node].isAwaited || m_nodes[node].kind == Kind::Thread) continue;
        if (shutdown == SIZE_MAX) shutdown = Add({Kind::Thread, "Shutdown", 2});
        Connect(shutdown, Link::WaitsFor, node);
    }
}

bool WaitGraph::MayBeBlocked(Runtime& runtime) {
    bool anyParked =
        !runtime.ExtraContexts().empty() || !runtime.Main().IsAway() || runtime.Shutdown().GetPhase() != Phase::Running;
    for (Context& context : runtime.ContextsInUse()) {
        context.Parked().ForEach([&](const ParkedStack& /*any*/) { anyParked = true; });
    }
    return anyParked;
}

uint64_t WaitGraph::Signature() const {
    uint64_t sum = 0;
    for (const Node& node : m_nodes) sum += node.kind != Kind::Counter || node.isAwaited ? Mixed(node.state) : 0;
    return sum;
}

std::vector<uint64_t> WaitGraph::HeldUp() const {
    // Peels off the nodes that lead to no cycle, from the causes upwards, and adds each one's value to its waiters'.
    std::vector<std::vector<size_t>> waiters(m_nodes.size());
    std::vector<size_t> linksLeft(m_nodes.size());
    std::vector<uint64_t> values(m_nodes.size());
    std::vector<size_t> peeled;
    for (size_t node = 0; node < m_nodes.size(); ++node) {
        for (const auto& [link, to] : m_nodes[node].links) waiters[to].push_back(node);
        linksLeft[node] = m_nodes[node].links.size();
        // A job that waits is not what its thread is making progress with.
        values[node] = Mixed(m_nodes[node].state + (linksLeft[node] == 0 ? m_nodes[node].ownProgress : 0));
        if (linksLeft[node] == 0) peeled.push_back(node);
    }
    for (size_t next = 0; next < peeled.size(); ++next) {
        for (const size_t waiter : waiters[peeled[next]]) {
            values[waiter] = values[waiter] + Mixed(values[peeled[next]]);
            if (--linksLeft[waiter] == 0) peeled.push_back(waiter);
        }
    }
    std::vector<uint64_t> heldUp;
    uint64_t cycles = 0;
    for (size_t node = 0; node < m_nodes.size(); ++node) {
        if (linksLeft[node] != 0) cycles += Mixed(m_nodes[node].state);
        if (linksLeft[node] == 0 && m_nodes[node].kind == Kind::Thread) heldUp.push_back(values[node]);
    }
    if (cycles != 0) heldUp.push_back(cycles);
    return heldUp;
}

// Walks depth first, and follows each node's links once.
class WaitGraph::Writer {
public:
    explicit Writer(const std::vector<Node>& nodes) : m_nodes(nodes), m_marks(nodes.size(), Mark::New) {}

    void WriteChainsFrom(size_t root) {
        if (m_marks[root] != Mark::New) return;
        Enter(Link::WaitsFor, root);
        while (!m_path.empty()) {
            const Node& node = m_nodes[m_path.back().node];
            if (node.links.empty()) WriteLine(" " + node.cause);
            if (m_path.back().nextLink == node.links.size()) {
                m_marks[m_path.back().node] = Mark::Done;
                m_path.pop_back();
                continue;
            }
            const bool isFirstLink = m_path.back().nextLink == 0;
            const auto [link, to] = node.links[m_path.back().nextLink++];
            if (m_marks[to] == Mark::New || (isFirstLink && m_nodes[to].links.empty())) {
                Enter(link, to);
            } else if (m_marks[to] == Mark::OnPath || isFirstLink) {
                WriteLine(Phrase(link, to) + (m_marks[to] == Mark::OnPath ? ": a cycle" : ", as above"));
            }
        }
    }

    [[nodiscard]] std::string Text() const {
        std::string text;
        for (const auto& [line, count] : m_lines) {
            text += line + (count > 1 ? " (" + std::to_string(count) + " times).\n" : ".\n");
        }
        return m_leftOut == 0 ? text : text + "And " + std::to_string(m_leftOut) + " more.\n";
    }

private:
    enum class Mark : uint8_t { New, OnPath, Done };
    struct Step {
        Link link;
        size_t node;
        size_t nextLink = 0;
    };

    void Enter(Link link, size_t node) {
        m_marks[node] = Mark::OnPath;
        m_path.push_back({link, node});
    }

    [[nodiscard]] std::string Phrase(Link link, size_t node) const {
        constexpr const char* kVerbs[] = {" waits for ", " needs ", " waits for its child ", " is held by "};
        return kVerbs[static_cast<size_t>(link)] + m_nodes[node].name;
    }

    void WriteLine(const std::string& ending) {
        std::string line = m_nodes[m_path[0].node].name;
        if (line[0] >= 'a' && line[0] <= 'z') line[0] = static_cast<char>(line[0] - 'a' + 'A');
        for (size_t step = 1; step < m_path.size(); ++step) {
            if (step == kLinksAtEachEnd && m_path.size() > 2 * kLinksAtEachEnd + 1) {
                line += ", through " + std::to_string(m_path.size() - 2 * kLinksAtEachEnd) + " more,";
                step = m_path.size() - kLinksAtEachEnd;
            }
            line += Phrase(m_path[step].link, m_path[step].node) + ", which";
        }
        line += ending;
        const auto same = std::ranges::find(m_lines, line, &std::pair<std::string, size_t>::first);
        if (same != m_lines.end()) {
            ++same->second;
        } else if (m_lines.size() < kMostLines) {
            m_lines.emplace_back(std::move(line), 1);
        } else {
            ++m_leftOut;
        }
    }

    const std::vector<Node>& m_nodes;
    std::vector<Mark> m_marks;
    std::vector<Step> m_path;
    std::vector<std::pair<std::string, size_t>> m_lines;
    size_t m_leftOut = 0;
};

std::string WaitGraph::Describe() const {
    Writer writer(m_nodes);
    const auto writeFromEach = [&](auto isRoot) {
        for (size_t node = 0; node < m_nodes.size(); ++node) {
            if (isRoot(m_nodes[node])) writer.WriteChainsFrom(node);
        }
    };
    writeFromEach([](const Node& node) { return node.kind == Kind::Thread; });
    writeFromEach([](const Node& node) { return node.kind == Kind::Job && !node.isAwaited && !node.links.empty(); });
    // What is left is cycles that nothing waits for, and jobs that wait for nothing.
    writeFromEach([](const Node& node) { return node.kind == Kind::Job && !node.links.empty(); });
    writeFromEach([](const Node& node) { return node.kind == Kind::Job; });
    return writer.Text();
}

}  // namespace chika::jobs::detail
