#include "program.hpp"

#include "outside_thread.hpp"

#include <algorithm>
#include <mutex>
#include <optional>

namespace chika::jobs::test {
namespace {

enum class Ending : uint8_t { Completed, Cancelled, Failed };

// The rules of the manual, with no threads.
class Model {
public:
    explicit Model(const Program& program) : m_nodes(program.nodes), m_endings(m_nodes.size()), m_runs(m_nodes.size()) {
        for (const uint32_t id : program.top) Evaluate(id);
    }

    [[nodiscard]] Ending EndingOf(uint32_t id) const { return *m_endings[id]; }
    [[nodiscard]] bool Runs(uint32_t id) const { return m_runs[id]; }

private:
    Ending Evaluate(uint32_t id) {
        if (m_endings[id]) return *m_endings[id];
        const Node& node = m_nodes[id];
        Ending before = Ending::Completed;
        for (const uint32_t other : node.after) before = std::max(before, Evaluate(other));
        if (before != Ending::Completed && node.options.failurePolicy != JobFailurePolicy::RunAnyway) {
            return *(m_endings[id] =
                         node.options.failurePolicy == JobFailurePolicy::Cancel ? Ending::Cancelled : before);
        }
        m_runs[id] = true;
        Ending ending =
            node.throws && (node.kind != Node::Kind::Loop || node.chunks > 0) ? Ending::Failed : Ending::Completed;
        for (const uint32_t spawn : node.spawns) {
            const Ending spawned = Evaluate(spawn);
            if (m_nodes[spawn].kind == Node::Kind::Child) ending = std::max(ending, spawned);
        }
        return *(m_endings[id] = ending);
    }

    const std::vector<Node>& m_nodes;
    std::vector<std::optional<Ending>> m_endings;
    std::vector<bool> m_runs;
};

// Results pass through plain variables, so that ThreadSanitizer sees any order that is missing.
class Run {
public:
    Run(JobSystem& jobs, const Program& program)
        : m_jobs(jobs),
          m_program(program),
          m_model(program),
          m_handles(program.nodes.size()),
          m_references(program.nodes.size()),
          m_published(jobs, 1) {
        for (size_t id = 0; id < m_references.size(); ++id) {
            m_references[id].resize(program.nodes[id].kind == Node::Kind::Loop ? program.nodes[id].chunks : 1);
        }
    }

    std::string Go() {
        std::vector<std::pair<uint32_t, JobCounter>> counters;
        for (const uint32_t id : m_program.top) {
            const bool isCounter = m_program.nodes[id].kind == Node::Kind::Counter;
            m_handles[id] = isCounter ? counters.emplace_back(id, JobCounter(m_jobs, 1)).second.Handle() : Schedule(id);
        }
        m_published.Signal();
        OutsideThread outside([&] {
            for (auto& [id, counter] : counters) {
                ++m_references[id][0];
                counter.Signal();
            }
            Await(m_program.top.back());
        });
        for (const uint32_t id : m_program.top) Await(id);
        outside.Join();
        for (const uint32_t id : m_program.top) Check(m_jobs.Release(m_handles[id]), id, "could not be released");
        for (uint32_t id = 0; id < m_references.size(); ++id) CheckVisits(id);
        return m_difference;
    }

private:
    void Check(bool holds, uint32_t id, const char* complaint) {
        if (holds) return;
        const std::lock_guard lock(m_mutex);
        if (m_difference.empty()) m_difference = "node " + std::to_string(id) + " " + complaint;
    }

    void CheckVisits(uint32_t id) {
        const Node& node = m_program.nodes[id];
        const int expected = m_model.Runs(id) ? 1 : 0;
        const bool mayStopEarly = node.kind == Node::Kind::Loop && node.throws;
        for (const int visits : m_references[id]) {
            Check(visits == expected || (mayStopEarly && visits == 0), id, "was lost, repeated or not yet over");
        }
    }

    void CheckEnded(uint32_t id) {
        CheckVisits(id);
        for (const uint32_t spawn : m_program.nodes[id].spawns) CheckEnded(spawn);
    }

    JobHandle Schedule(uint32_t id) {
        const Node& node = m_program.nodes[id];
        std::vector<JobHandle> after;
        after.reserve(node.after.size());
        for (const uint32_t other : node.after) after.push_back(m_handles[other]);
        const auto body = [this, id] { Body(id, 0); };
        JobHandle handle;
        if (node.kind == Node::Kind::Loop) {
            const auto chunk = [this, id](ParallelForRange range) { Body(id, range.chunkIndex); };
            handle = ParallelFor(m_jobs, after, node.chunks, 1, "Loop", chunk, node.options);
        } else if (node.kind == Node::Kind::Child) {
            handle = m_jobs.ScheduleChild(m_jobs.CurrentJob(), "Child", body, node.options);
        } else if (id % 2 == 0) {
            handle = m_jobs.ScheduleAfter(after, "Plain", body, node.options);
        } else {
            handle = m_jobs.ScheduleAfter(
                after, "Owning", [body, owned = std::make_unique<int>()] { body(); }, node.options);
        }
        Check(handle.IsValid(), id, "was refused");
        return handle;
    }

    void Body(uint32_t id, uint32_t chunk) {
        const Node& node = m_program.nodes[id];
        Check(node.options.target != JobTarget::MainThread || m_jobs.IsMainThread(), id, "left the main thread");
        Check(node.options.target != JobTarget::WorkerOnly || m_jobs.IsMainThread() == (m_jobs.GetWorkerCount() == 0),
              id, "ran on the main thread");
        for (const uint32_t other : node.after) CheckEnded(other);
        for (const uint32_t spawn : node.spawns) {
            if (!m_program.nodes[spawn].isolated) m_handles[spawn] = Schedule(spawn);
        }
        for (const uint32_t other : node.waitsFor) {
            m_jobs.Wait(m_published);
            Await(other);
        }
        for (const uint32_t spawn : node.spawns) {
            if (m_program.nodes[spawn].kind == Node::Kind::Child) {
                Check(m_jobs.Detach(m_handles[spawn]), spawn, "could not be detached");
                continue;
            }
            if (m_program.nodes[spawn].isolated) m_handles[spawn] = Schedule(spawn);
            Await(spawn, m_program.nodes[spawn].isolated);
            Check(m_jobs.Release(m_handles[spawn]), spawn, "could not be released");
        }
        ++m_references[id][chunk];
        if (node.throws && chunk == node.chunks / 2) throw id;
    }

    void Await(uint32_t id, bool isolated = false) {
        Ending ending = Ending::Completed;
        try {
            isolated ? m_jobs.WaitIsolated(m_handles[id]) : m_jobs.Wait(m_handles[id]);
        } catch (const JobCancelledError&) {
            ending = Ending::Cancelled;
        } catch (const uint32_t& thrower) {
            ending = Ending::Failed;
            Check(m_program.nodes[thrower].throws, id, "gave a stranger's exception");
        } catch (const std::exception& error) {
            Check(false, id, error.what());
        }
        Check(ending == m_model.EndingOf(id), id, "ended differently");
        CheckEnded(id);
    }

    JobSystem& m_jobs;
    const Program& m_program;
    Model m_model;
    std::vector<JobHandle> m_handles;
    std::vector<std::vector<int>> m_references;
    JobCounter m_published;  // every top node's handle is there
    std::mutex m_mutex;
    std::string m_difference;
};

}  // namespace

std::string RunAndCompare(JobSystem& jobs, const Program& program) {
    return Run(jobs, program).Go();
}

}  // namespace chika::jobs::test
