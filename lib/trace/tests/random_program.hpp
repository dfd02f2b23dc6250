// A seeded program for the real scheduler, with the order that it guarantees written out as a plain graph.
#pragma once

#include <chika/jobs.hpp>
#include <chika/jobs/fence.hpp>
#include <chika/jobs/job_graph.hpp>
#include <chika/jobs/task.hpp>
#include <chika/profiler.hpp>
#include <chika/trace/trace.hpp>

#include <condition_variable>
#include <deque>
#include <functional>
#include <map>
#include <mutex>
#include <random>
#include <set>
#include <thread>

namespace chika::trace {

class RandomProgram {
public:
    using Code = std::function<void()>;
    // The resource and both names, the lesser first.
    using RaceCounts = std::map<std::tuple<std::string, std::string, std::string>, uint64_t>;

    RandomProgram(jobs::JobSystem& system, uint32_t seed) : m_system(system), m_random(seed) {
        Place start = m_partnerNow = NewPlace({});
        m_main = MakeBody("Main", start, 0, 14);
        FindPaths();
    }

    void Run() const {
        std::thread partner([this] { Serve(); });
        m_mailbox.Await("Answer", 0);
        jobs::SetDefaultJobSystem(m_system);
        m_main();
        jobs::SetDefaultJobSystem(nullptr);
        m_mailbox.Signal("Stop", 0);
        partner.join();
        m_mailbox.sent = {};
    }

    // In place of its own access, each use calls `before` and writes the item that has its number.
    void RunNumbered(Code before = [] {}) {
        m_beforeNumberedUse = std::move(before);
        Run();
    }

    RaceCounts Races() const {
        RaceCounts counts;
        for (const Use& a : m_uses) {
            for (const Use& b : std::span(m_uses.data(), &a)) {
                const bool conflict =
                    a.resource == b.resource && (a.writes || b.writes) && a.begin < b.end && b.begin < a.end;
                if (conflict && !AreKeptApart(a, b))
                    ++counts[{a.resource, std::min(a.name, b.name), std::max(a.name, b.name)}];
            }
        }
        return counts;
    }

    // For a trace of RunNumbered. Each use also reads the items of all that it is kept apart from, so any order that
    // the search misses gives a race, and any race is invented.
    Trace WithSafePairsInConflict(Trace trace) const {
        for (const Access& write : std::exchange(trace.accesses, {})) {
            trace.accesses.push_back(write);
            for (uint64_t other = 0; other < write.begin; ++other) {
                if (AreKeptApart(m_uses[other], m_uses[write.begin]))
                    trace.accesses.push_back({write.timeNs, other, other + 1, write.resource, write.thread, false});
            }
        }
        return trace;
    }

    size_t UseCount() const { return m_uses.size(); }

private:
    using Place = size_t;

    struct Use {
        Place place;
        std::string name;
        std::string resource;
        bool writes;
        uint64_t begin, end;
        uint32_t lock;  // 0 for none
    };
    // Work that a body has begun, and must wait for before it returns.
    struct Begun {
        jobs::JobHandle* handle;
        Place end;
    };
    // Hand-overs between the main thread and its partner, by means that only the marks show.
    struct Mailbox {
        void Signal(const std::string& name, size_t number) {
            CHIKA_SIGNAL(name, number);
            const std::lock_guard lock(mutex);
            sent.emplace(name, number);
            changed.notify_all();
        }
        void Await(const std::string& name, size_t number) {
            CHIKA_AWAIT(name, number);
            std::unique_lock lock(mutex);
            changed.wait(lock, [&] { return sent.contains({name, number}); });
        }

        std::mutex mutex;
        std::condition_variable changed;
        std::set<std::pair<std::string, size_t>> sent;
    };
    struct Body {
        std::string name;
        Place now;
        int depth;
        std::vector<Code> steps{};
        std::vector<Begun> begun{};
    };

    // By a plain search from each access.
    void FindPaths() {
        m_reaches.assign(m_next.size(), std::vector<bool>(m_next.size()));
        for (const Use& use : m_uses) {
            for (std::vector<Place> open{use.place}; !open.empty();) {
                const Place place = open.back();
                open.pop_back();
                if (m_reaches[use.place][place]) continue;
                m_reaches[use.place][place] = true;
                open.insert(open.end(), m_next[place].begin(), m_next[place].end());
            }
        }
    }

    bool AreKeptApart(const Use& a, const Use& b) const {
        return m_reaches[a.place][b.place] || m_reaches[b.place][a.place] || (a.lock == b.lock && a.lock != 0);
    }

    uint32_t Below(size_t limit) { return static_cast<uint32_t>(m_random() % limit); }
    std::string NewName() { return "job " + std::to_string(m_names++ % 40); }

    Place NewPlace(const std::vector<Place>& after) {
        for (const Place before : after) m_next[before].push_back(m_next.size());
        m_next.emplace_back();
        return m_next.size() - 1;
    }

    Code MakeBody(const std::string& name, Place& now, int depth, uint32_t mostSteps = 4) {
        Body body{name, now, depth};
        for (uint32_t count = 1 + Below(mostSteps); count > 0; --count) AddStep(body);
        for (const Begun& begun : body.begun) AddWait(body, begun);
        now = body.now;
        return [this, steps = std::move(body.steps), all = std::move(body.begun)] {
            for (const Code& step : steps) step();
            for (const Begun& begun : all) m_system.Release(*begun.handle);
        };
    }

    void AddStep(Body& body) {
        switch (body.depth == 2 ? 0 : Below(body.depth == 0 ? 12 : 19)) {
            case 1:
            case 2: return AddJob(body);
            case 3: return AddLoop(body);
            case 4: return AddGraph(body);
            case 5: return AddCounter(body);
            case 6: return AddTasks(body);
            case 8: return AddInvoke(body);
            case 9: return AddReduce(body);
            case 10: return AddFence(body);
            case 11: return body.depth == 0 ? AddHandOver(body) : body.steps.push_back(MakeUse(body.name, body.now));
            case 7:
                if (!body.begun.empty()) AddWait(body, body.begun[Below(body.begun.size())]);
                return;
            default: body.steps.push_back(MakeUse(body.name, body.now));
        }
    }

    void Serve() const {
        profiler::SetThreadName(kPartnerName);
        m_mailbox.Signal("Answer", 0);
        for (size_t number = 1; number <= m_requests.size(); ++number) {
            m_mailbox.Await("Request", number);
            m_requests[number - 1]();
            m_mailbox.Signal("Answer", number);
        }
        // The search takes a thread's exit for a join, which would order it before whatever the main thread does next.
        m_mailbox.Await("Stop", 0);
    }

    // The partner and the main thread each have a use while the other has its own.
    void AddHandOver(Body& body) {
        m_partnerNow = NewPlace({m_partnerNow, body.now});
        // The JobMutex could be handed to a job that is parked on the main thread, which then waits for the partner.
        m_requests.push_back(MakeUse(kPartnerName, m_partnerNow, 1));
        body.steps.emplace_back([this, number = m_requests.size(), use = MakeUse(body.name, body.now)] {
            m_mailbox.Signal("Request", number);
            use();
            m_mailbox.Await("Answer", number);
        });
        body.now = NewPlace({body.now, m_partnerNow});
    }

    Code MakeUse(const std::string& name, Place& now, uint32_t lastLock = 2) {
        const uint64_t begin = Below(4);
        const bool whole = Below(3) == 0;
        const Use use{now = NewPlace({now}),
                      name,
                      "data " + std::to_string(Below(3)),
                      Below(2) == 0,
                      whole ? 0 : begin,
                      whole ? UINT64_MAX : begin + 1 + Below(2),
                      Below(2) * Below(lastLock + 1)};
        m_uses.push_back(use);
        const auto declare = [this, use, whole, number = m_uses.size() - 1] {
            if (m_beforeNumberedUse) {
                m_beforeNumberedUse();
                return CHIKA_WRITES("numbers", number, number + 1);
            }
            if (whole) return use.writes ? CHIKA_WRITES(use.resource) : CHIKA_READS(use.resource);
            use.writes ? CHIKA_WRITES(use.resource, use.begin, use.end) : CHIKA_READS(use.resource, use.begin, use.end);
        };
        return [this, declare, lock = use.lock] {
            std::unique_lock first(m_firstLock, std::defer_lock);
            std::unique_lock second(m_secondLock, std::defer_lock);
            if (lock == 1) first.lock();
            if (lock == 2) second.lock();
            declare();
        };
    }

    void AddWait(Body& body, Begun begun) {
        body.now = NewPlace({body.now, begun.end});
        body.steps.emplace_back([this, begun, way = Below(3)] {
            if (way == 0 && m_system.IsComplete(*begun.handle)) return;
            way == 1 ? static_cast<void>(m_system.TryWait(*begun.handle)) : m_system.Wait(*begun.handle);
        });
    }

    // `make` adds its places, and returns what schedules it after a prerequisite.
    template <class Make>
    void AddBegun(Body& body, bool mayDepend, Make make) {
        const bool depends = mayDepend && !body.begun.empty() && Below(2) == 0;
        const Begun before = depends ? body.begun[Below(body.begun.size())] : Begun{nullptr, body.now};
        Place now = NewPlace({body.now, before.end});
        const std::function<jobs::JobHandle(jobs::JobHandle)> start = make(now);
        jobs::JobHandle* handle = &m_handles.emplace_back();
        body.steps.emplace_back([=] { *handle = start(depends ? *before.handle : jobs::JobHandle{}); });
        body.begun.push_back({handle, now});
    }

    // Now and then with a child, which nobody waits for but through its parent. `childEnd` is the place of both ends.
    const Code* MakeJobCode(const std::string& name, Place& now, Place& childEnd, int depth, uint32_t mostSteps) {
        const Code code = MakeBody(name, now, depth, mostSteps);
        const std::string childName = NewName();
        childEnd = now;
        const Code child = Below(3) == 0 ? MakeBody(childName, childEnd, 2) : Code();
        return &m_code.emplace_back([=, this] {
            code();
            if (child) m_system.Detach(m_system.ScheduleChild(m_system.CurrentJob(), childName, [&child] { child(); }));
        });
    }

    // Makes what a job captures. Now and then its destructor has a use.
    std::function<std::shared_ptr<void>()> MakeCapture(const std::string& name, Place& now) {
        const Code use = Below(3) == 0 ? MakeUse(name, now) : Code();
        return [use] { return use ? std::shared_ptr<void>(nullptr, [use](void*) { use(); }) : nullptr; };
    }

    void AddJob(Body& body) {
        AddBegun(body, true, [&](Place& now) {
            const std::string name = NewName();
            Place returned = now;
            const Code* run = MakeJobCode(name, returned, now, body.depth + 1, 4);
            const jobs::JobOptions options{.target = static_cast<jobs::JobTarget>(Below(3)),
                                           .priority = static_cast<jobs::JobPriority>(Below(3))};
            return [=, this, capture = MakeCapture(name, now)](jobs::JobHandle after) {
                return m_system.ScheduleAfter({after}, name, [run, held = capture()] { (*run)(); }, options);
            };
        });
    }

    std::vector<const Code*> MakeParts(const std::string& name, Place& now, int depth, uint32_t count) {
        std::vector<const Code*> parts;
        std::vector<Place> ends(count, now);
        parts.reserve(count);
        for (Place& end : ends) parts.push_back(&m_code.emplace_back(MakeBody(name, end, depth, 2)));
        ends.push_back(now);
        now = NewPlace(ends);
        return parts;
    }

    void AddLoop(Body& body) {
        AddBegun(body, true, [&](Place& now) {
            const std::string name = NewName();
            const std::vector<const Code*> chunks = MakeParts(name, now, body.depth + 1, Below(4));
            return [=, this, capture = MakeCapture(name, now)](jobs::JobHandle after) {
                return jobs::ParallelFor(
                    m_system, {after}, static_cast<uint32_t>(chunks.size()), 1, name,
                    [&chunks, held = capture()](jobs::ParallelForRange range) { (*chunks[range.begin])(); });
            };
        });
    }

    void AddInvoke(Body& body) {
        const std::string name = NewName();
        body.steps.emplace_back([this, name, parts = MakeParts(name, body.now, body.depth + 1, 3)] {
            jobs::ParallelInvoke(m_system, name, *parts[0], *parts[1], *parts[2]);
        });
    }

    void AddReduce(Body& body) {
        const std::string name = NewName();
        body.steps.emplace_back([this, name, parts = MakeParts(name, body.now, body.depth + 1, 2)] {
            const auto map = [&](jobs::ParallelForRange range) {
                (*parts[range.begin])();
                return 0;
            };
            static_cast<void>(jobs::ParallelReduce(m_system, 2, 1, name, 0, map, std::plus()));
        });
    }

    void AddFence(Body& body) {
        body.steps.emplace_back([part = MakeParts(kFenceName, body.now, 2, 1)[0]] {
            jobs::JobFence fence;
            jobs::ScheduleJob(fence, [](const Code* code) { (*code)(); }, part);
            jobs::SyncFence(fence);
        });
    }

    void AddGraph(Body& body) {
        AddBegun(body, false, [&](Place& now) {
            jobs::JobGraph* graph = &m_graphs.emplace_back();
            std::vector<Place> ends(4);  // of each node with its child
            std::vector<decltype(graph->Add("", [] {}))> nodes;
            for (size_t node = 0; node < 4; ++node) {
                const size_t one = Below(node + 1);
                const size_t other = Below(node + 1);
                Place returned = NewPlace({one < node ? ends[one] : now, other < node ? ends[other] : now});
                const std::string name = NewName();
                const Code* code = MakeJobCode(name, returned, ends[node], 2, 2);
                nodes.push_back(graph->Add(name, [code] { (*code)(); }));
                if (one < node) graph->AddDependency(nodes[one], nodes[node]);
                if (other < node && other != one) graph->AddDependency(nodes[other], nodes[node]);
            }
            now = NewPlace(ends);
            return [=, this](jobs::JobHandle) { return graph->Run(m_system); };
        });
    }

    // Each job goes on after its signal, which the waiter does not wait for.
    void AddCounter(Body& body) {
        const uint32_t signals = 1 + Below(kMostSignals);
        auto* counter = &m_counters.emplace_back();
        body.steps.emplace_back([=, this] { counter->emplace(m_system, signals); });
        std::vector<Place> signalled;
        for (uint32_t signal = 0; signal < signals; ++signal) {
            AddBegun(body, true, [&](Place& now) {
                const std::string name = NewName();
                const Code before = MakeUse(name, now);
                signalled.push_back(now);
                const Code* run = &m_code.emplace_back([before, counter, after = MakeUse(name, now)] {
                    before();
                    (*counter)->Signal();
                    after();
                });
                return [=, this](jobs::JobHandle after) {
                    return m_system.ScheduleAfter({after}, name, [run] { (*run)(); });
                };
            });
        }
        signalled.push_back(body.now);
        body.now = NewPlace(signalled);
        body.steps.emplace_back([=, this] { m_system.Wait(**counter); });
    }

    static jobs::Task<int> Part(const Code* code) {
        (*code)();
        co_return 0;
    }

    static jobs::Task<int> Whole(std::vector<const Code*> code) {
        (*code[0])();
        co_await jobs::ResumeOnWorker();
        co_await jobs::WhenAll(Part(code[1]), Part(code[2]));
        co_return co_await Part(code[3]);
    }

    void AddTasks(Body& body) {
        std::vector<const Code*> code;
        for (const uint32_t count : {1U, 2U, 1U}) {
            for (const Code* part : MakeParts(kTaskName, body.now, 2, count)) code.push_back(part);
        }
        body.steps.emplace_back([=, this] { jobs::SyncWait(m_system, Whole(code)); });
    }

    static constexpr const char* kPartnerName = "Partner";
    static constexpr const char* kTaskName = "Task";
    static constexpr const char* kFenceName = "Fence";
    static constexpr uint32_t kMostSignals = 3;

    jobs::JobSystem& m_system;
    std::mt19937 m_random;
    uint32_t m_names = 0;
    std::vector<std::vector<Place>> m_next;
    std::vector<std::vector<bool>> m_reaches;
    std::vector<Use> m_uses;
    profiler::Lockable<std::mutex> m_firstLock{"First"};
    jobs::JobMutex m_secondLock{m_system, "Second"};
    std::deque<Code> m_code;
    std::deque<jobs::JobHandle> m_handles;
    std::deque<jobs::JobGraph> m_graphs;
    std::deque<std::optional<jobs::JobCounter>> m_counters;
    mutable Mailbox m_mailbox;
    std::vector<Code> m_requests;
    Place m_partnerNow = 0;
    Code m_main;
    Code m_beforeNumberedUse;
};

}  // namespace chika::trace
