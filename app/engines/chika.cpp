// Our scheduler, through its public interface alone.
#include <algorithm>
#include <chika/jobs.hpp>
#include <ranges>
#include <thread>
#include <vector>

#include "engines/chika_graph.hpp"
#include "engines/chika_setup.hpp"
#include "engines/outside_threads.hpp"
#include "engines/registry.hpp"
#include "scenario/size.hpp"
#include "support/error.hpp"

namespace chika::bench {
namespace {

using jobs::JobHandle;

// Signalled as the jobs are submitted. They are its children, so it ends when they all have.
using BurstCounter = jobs::JobCounter;

// What a frame, or the background, still has to wait for.
struct Outstanding {
    std::vector<JobHandle> jobs;
    std::vector<BurstCounter> bursts;  // reserved in full, as running jobs point into it
};

class ChikaEngine final : public Engine {
public:
    ChikaEngine(Workload& workload, uint32_t threads)
        : m_workload(workload), m_plan(workload.GetPlan()), m_handles(m_plan.vertices.size()) {
        for (const std::string& name : m_plan.names) m_names.push_back(jobs::InternName(name));
        size_t backgroundStarts = 0;
        for (const PlanStep& step : m_plan.steps) {
            const Step& settings = step.settings;
            m_order.push_back(&step);
            const bool outside = settings.from == BurstSource::Outside;
            m_outside.push_back(outside ? std::make_unique<OutsideThreads>(settings.submitters) : nullptr);
            m_prebuilt.push_back(settings.prebuilt ? std::make_unique<PrebuiltStep>(workload, step, m_names) : nullptr);
            if (settings.background) backgroundStarts += StartCount(settings, m_plan.frames);
        }
        // As on the peers: a thread takes its own newest job first, and that should be the frame's.
        std::ranges::stable_partition(
            m_order, [](const PlanStep* step) { return step->settings.background && step->settings.after.empty(); });
        m_frame.bursts.reserve(m_plan.steps.size());
        m_background.bursts.reserve(backgroundStarts);
        if (!m_jobs.Initialize(CreateInfoFor(m_plan, threads))) {
            throw InputError("the job system cannot start with these threads and \"scheduler\" settings");
        }
    }

    void RunFrame(uint32_t frame) override {
        for (const PlanStep* next : m_order) {
            const PlanStep& step = *next;
            if (!step.StartsIn(frame)) {
                SetHandles(step, {});
            } else if (step.settings.prebuilt) {
                StartPrebuilt(frame, step);
            } else {
                StartStep(frame, step);
            }
        }
        Finish(m_frame);
    }

    void FinishBackground() override { Finish(m_background); }

    Statistics ReadStatistics() override {
        // A burst's failing job may have signalled its end and not yet returned.
        for (;; std::this_thread::yield()) {
            const jobs::JobSystemStatistics now = m_jobs.GetStatistics();
            if (now.submittedJobs == now.completedJobs + now.failedJobs + now.cancelledJobs) return Totals(now);
        }
    }

private:
    void SetHandles(const PlanStep& step, JobHandle job) {
        std::fill(m_handles.begin() + step.firstVertex, m_handles.begin() + step.endVertex, job);
    }

    void StartPrebuilt(uint32_t frame, const PlanStep& step) {
        PrebuiltStep& graph = *m_prebuilt[m_plan.vertices[step.firstVertex].step];
        m_after.clear();
        for (const uint32_t prerequisite : graph.Entry()) m_after.push_back(m_handles[prerequisite]);
        const JobHandle run = graph.Run(m_jobs, frame, m_after);
        if (!run.IsValid()) throw jobs::JobRefusedError();
        m_frame.jobs.push_back(run);
        SetHandles(step, run);
    }

    // A handle is given up as soon as its last dependent is scheduled, since waiting for the step's ends covers it.
    // With failures it does not: a job can be cancelled while some of its prerequisites still run.
    void StartStep(uint32_t frame, const PlanStep& step) {
        Outstanding& outstanding = step.settings.background ? m_background : m_frame;
        const bool keepAll = m_plan.hasFailures;
        for (uint32_t index = step.firstVertex; index < step.endVertex; ++index) {
            const Vertex& vertex = m_plan.vertices[index];
            const auto prerequisites = m_plan.PrerequisitesOf(vertex);
            if (vertex.kind == VertexKind::Burst && prerequisites.empty() &&
                step.settings.from != BurstSource::Worker) {
                BurstCounter& counter = outstanding.bursts.emplace_back(m_jobs, step.tasks, m_names[vertex.name]);
                m_handles[index] = counter.Handle();
                StartBurst(frame, index, counter);
                continue;
            }
            m_after.clear();
            for (const uint32_t prerequisite : prerequisites) m_after.push_back(m_handles[prerequisite]);
            m_handles[index] = Schedule(frame, index);
            if (!m_handles[index].IsValid()) throw jobs::JobRefusedError();
            if (keepAll || vertex.lastDependent == kNoVertex) outstanding.jobs.push_back(m_handles[index]);
            if (keepAll) continue;
            for (const uint32_t prerequisite : prerequisites) {
                if (m_plan.vertices[prerequisite].lastDependent == index) m_jobs.Detach(m_handles[prerequisite]);
            }
        }
    }

    // After the jobs in m_after.
    JobHandle Schedule(uint32_t frame, uint32_t index) {
        const Vertex& vertex = m_plan.vertices[index];
        const PlanStep& step = m_plan.steps[vertex.step];
        const uint32_t name = m_names[vertex.name];
        jobs::JobOptions options = OptionsFor(vertex.traits);
        const auto schedule = [&](auto job) {
            return m_after.empty() ? m_jobs.Schedule(name, job, options)
                                   : m_jobs.ScheduleAfter(m_after, name, job, options);
        };
        switch (vertex.kind) {
            case VertexKind::Loop: {
                if (step.settings.autoGrain) {
                    const auto items = [workload = &m_workload, frame, index](jobs::ParallelForRange range) {
                        workload->RunItems(frame, index, range.begin, range.end);
                    };
                    return jobs::ParallelFor(m_jobs, m_after, step.settings.count, jobs::kAutoGrain, name, items,
                                             options);
                }
                const auto chunk = [workload = &m_workload, frame, index](jobs::ParallelForRange range) {
                    workload->RunTask(frame, index, range.chunkIndex);
                };
                return jobs::ParallelFor(m_jobs, m_after, step.settings.count, step.settings.grain, name, chunk,
                                         options);
            }
            case VertexKind::ForkJoin:
                return schedule([this, frame, index, &step, name, options] {
                    Fork({frame, index, step.settings.fanout, name, options}, 0, step.tasks);
                });
            case VertexKind::Burst:
                options.target = SubmitterOf(step.settings.from);
                return schedule([this, frame, index, &step, name] {
                    BurstCounter counter(m_jobs, step.tasks, name);
                    StartBurst(frame, index, counter);
                    m_jobs.Wait(counter);
                });
            default: return schedule([workload = &m_workload, frame, index] { workload->RunJob(frame, index); });
        }
    }

    // On the stack of the root job, and read by all the others.
    struct alignas(64) Tree {
        uint32_t frame, vertex, fanout, name;
        jobs::JobOptions options;
    };

    void Fork(const Tree& tree, uint32_t firstLeaf, uint32_t leaves) {
        if (leaves == 1) {
            m_workload.RunTask(tree.frame, tree.vertex, firstLeaf);
        } else {
            ForkBranches(tree, firstLeaf, leaves / tree.fanout, tree.fanout);
        }
    }

    // Spawns every branch but the last, runs that one in place, and joins on the way out.
    void ForkBranches(const Tree& tree, uint32_t firstLeaf, uint32_t leavesEach, uint32_t branches) {
        const auto first = [this, &tree, firstLeaf, leavesEach] { Fork(tree, firstLeaf, leavesEach); };
        const jobs::ScopedJob spawned(m_jobs, m_jobs.Schedule(tree.name, first, tree.options));
        if (!spawned.IsValid()) first();
        if (branches == 2) {
            Fork(tree, firstLeaf + leavesEach, leavesEach);
        } else {
            ForkBranches(tree, firstLeaf + leavesEach, leavesEach, branches - 1);
        }
    }

    static jobs::JobTarget SubmitterOf(BurstSource source) {
        if (source == BurstSource::MainThread) return jobs::JobTarget::MainThread;
        return source == BurstSource::Worker ? jobs::JobTarget::WorkerOnly : jobs::JobTarget::AnyWorker;
    }

    void StartBurst(uint32_t frame, uint32_t index, BurstCounter& counter) {
        const uint32_t step = m_plan.vertices[index].step;
        const auto submit = [this, frame, index, &counter](uint32_t begin, uint32_t end) {
            SubmitBurst(frame, index, counter, begin, end);
        };
        if (m_outside[step]) {
            m_outside[step]->Post(m_plan.steps[step].tasks, submit);
        } else {
            submit(0, m_plan.steps[step].tasks);
        }
    }

    void SubmitBurst(uint32_t frame, uint32_t index, BurstCounter& counter, uint32_t begin, uint32_t end) {
        const Vertex& vertex = m_plan.vertices[index];
        const uint32_t name = m_names[vertex.name];
        jobs::JobOptions options = OptionsFor(vertex.traits);
        options.detached = true;
        const bool endsInFailure = vertex.traits.fail && end == m_plan.steps[vertex.step].tasks && begin < end;
        const uint32_t children = end - begin - (endsInFailure ? 1 : 0);
        const JobHandle parent = counter.Handle();
        for (uint32_t task = begin; task < begin + children; ++task) {
            const auto job = [workload = &m_workload, frame, index, task] { workload->RunTask(frame, index, task); };
            m_workload.NoteSubmission(frame, index, task);
            (void)m_jobs.ScheduleChild(parent, name, job, options);  // verification reports a refused job as lost
        }
        if (children != 0) counter.Signal(children);
        if (!endsInFailure) return;

        // A child's failure would reach the burst's dependents.
        const auto failing = [workload = &m_workload, &counter, frame, index, task = end - 1] {
            try {
                workload->RunTask(frame, index, task);
            } catch (const PlannedFailure&) {
                counter.Signal();
                throw;
            }
        };
        m_workload.NoteSubmission(frame, index, end - 1);
        if (!m_jobs.Schedule(name, failing, options).IsValid()) counter.Signal();
    }

    // Newest first: by the time that one has ended most others have, so the main thread is seldom woken twice.
    void Finish(Outstanding& outstanding) {
        for (const JobHandle job : std::views::reverse(outstanding.jobs)) {
            if (!m_plan.hasFailures || !m_jobs.IsComplete(job)) WaitThroughFailure(job);
            m_jobs.Release(job);
        }
        for (const BurstCounter& burst : outstanding.bursts) m_jobs.Wait(burst);
        outstanding.jobs.clear();
        outstanding.bursts.clear();
    }

    void WaitThroughFailure(JobHandle job) {
        try {
            m_jobs.Wait(job);
        } catch (const PlannedFailure&) {           // NOLINT(bugprone-empty-catch): the scenario asked for it
        } catch (const jobs::JobCancelledError&) {  // NOLINT(bugprone-empty-catch): and this follows from it
        }
    }

    Workload& m_workload;
    const Plan& m_plan;
    std::vector<uint32_t> m_names;
    std::vector<const PlanStep*> m_order;
    std::vector<std::unique_ptr<PrebuiltStep>> m_prebuilt;  // for each step; destroyed after the system has drained
    jobs::JobSystem m_jobs;
    std::vector<std::unique_ptr<OutsideThreads>> m_outside;  // for each step

    // The main thread writes these all the time, so they keep off the lines that jobs read.
    alignas(128) std::vector<JobHandle> m_handles;  // for each vertex, in this frame
    std::vector<JobHandle> m_after;
    Outstanding m_frame;
    Outstanding m_background;
};

}  // namespace

std::unique_ptr<Engine> MakeChikaEngine(Workload& workload, uint32_t threads) {
    return std::make_unique<ChikaEngine>(workload, threads);
}

}  // namespace chika::bench
