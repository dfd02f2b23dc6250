// The engine that runs scenarios on ChikaJobs. It uses only the public interface.
#include <algorithm>
#include <chika/jobs.hpp>
#include <optional>
#include <ranges>
#include <thread>
#include <vector>

#include "engines/chika_graph.hpp"
#include "engines/chika_setup.hpp"
#include "engines/outside_threads.hpp"
#include "engines/own_threads.hpp"
#include "engines/registry.hpp"
#include "scenario/size.hpp"
#include "support/error.hpp"

namespace chika::bench {
namespace {

using jobs::JobHandle;

// The counter is signalled as a burst's jobs are submitted. They are its children, so it completes only when they all
// have ended.
using BurstCounter = jobs::JobCounter;

// The jobs and counters that must still be waited for, either in this frame or at the end of the repetition.
struct Outstanding {
    std::vector<JobHandle> jobs;
    std::vector<jobs::JobCounter> counters;  // must never reallocate, because running jobs point into it
};

// The state of a thread that submits steps. It is written constantly, so it is aligned to avoid false sharing with the
// data that jobs read.
struct alignas(128) Submitter {
    explicit Submitter(const Plan& plan) : handles(plan.vertices.size()) { frame.counters.reserve(plan.steps.size()); }

    std::vector<JobHandle> handles;  // for each vertex, in this frame
    std::vector<JobHandle> after;    // the prerequisites of the job that is being scheduled
    Outstanding frame;
    jobs::AttachedThread* attached = nullptr;  // null on the main thread
};

class ChikaEngine final : public Engine {
public:
    ChikaEngine(Workload& workload, uint32_t threads)
        : m_workload(workload),
          m_plan(workload.GetPlan()),
          m_isAwaitedByThread(StepsAwaitedBy(m_plan, [](const Step& step) { return step.thread.has_value(); })),
          m_ends(m_plan),
          m_outside(OutsideThreadsFor(m_plan)),
          m_main(m_plan),
          m_previous(m_plan.steps.size()) {
        // A scenario's jobs have no place in the source that a trace could show.
        for (const std::string& name : m_plan.names) m_names.push_back(jobs::InternName(name, {}));
        size_t lateStarts = 0;
        for (uint32_t index = 0; index < m_plan.steps.size(); ++index) {
            const PlanStep& step = m_plan.steps[index];
            const Step& settings = step.settings;
            (settings.thread ? m_stepsOfThreads : m_order).push_back(index);
            if (!settings.thread && !settings.afterPrevious.empty()) m_stepsAfterPrevious.push_back(index);
            m_prebuilt.push_back(settings.prebuilt ? std::make_unique<PrebuiltStep>(workload, step, m_names) : nullptr);
            if (settings.OutlivesFrame()) lateStarts += StartCount(settings, m_plan.frames);
        }
        // Submit background steps first, as the peer engines do. A thread runs its own newest job first, and that
        // should be one of the frame's jobs.
        std::ranges::stable_partition(m_order, [&](uint32_t index) {
            return m_plan.steps[index].settings.background && m_plan.steps[index].settings.after.empty();
        });
        m_late.counters.reserve(lateStarts);
        if (!m_stepsOfThreads.empty()) m_threadEnds.resize(m_plan.frames * m_plan.steps.size());
        if (!m_jobs.Initialize(CreateInfoFor(m_plan, threads))) {
            throw InputError("the job system cannot start with these threads and \"scheduler\" settings");
        }
        m_ownThreads.emplace(m_plan, m_ends, [this](const std::string& name, const OwnThreads::Serve& serve) {
            jobs::AttachedThread attached(m_jobs, name);
            Submitter submitter(m_plan);
            submitter.attached = &attached;
            serve([&](StepRun run) { RunOnOwnThread(submitter, run); });
        });
    }

    void RunFrame(uint32_t frame) override {
        for (const uint32_t step : m_stepsAfterPrevious) KeepPreviousEnds({frame, step});
        for (const uint32_t step : m_stepsOfThreads) ExpectFromThread({frame, step});
        m_ends.BeginFrame(frame);
        for (const uint32_t index : m_order) {
            const PlanStep& step = m_plan.steps[index];
            if (!step.StartsIn(frame)) {
                SetHandles(m_main, step, {});
                continue;
            }
            Outstanding& outstanding = step.settings.background ? m_late : m_main.frame;
            Start(m_main, {frame, index}, outstanding);
            if (m_isAwaitedByThread[index]) HandOver({frame, index}, outstanding);
        }
        Finish(m_main.frame);
    }

    void FinishBackground() override {
        WaitFor(m_late);
        m_ownThreads->Finish();  // afterwards, no thread can still be signalling a counter
        m_late.counters.clear();
    }

    Statistics ReadStatistics() override {
        // A burst's failing job may have signalled its end and not yet returned.
        for (;; std::this_thread::yield()) {
            const jobs::JobSystemStatistics now = m_jobs.GetStatistics();
            if (now.submittedJobs == now.completedJobs + now.failedJobs + now.cancelledJobs) return Totals(now);
        }
    }

private:
    static void SetHandles(Submitter& submitter, const PlanStep& step, JobHandle job) {
        std::fill(submitter.handles.begin() + step.firstVertex, submitter.handles.begin() + step.endVertex, job);
    }

    static JobHandle Accepted(JobHandle job) {
        if (!job.IsValid()) throw jobs::JobRefusedError();
        return job;
    }

    // Saves the handles from the previous frame that this step must wait for. Call it before the new frame overwrites
    // them. Only steps that may outlive their frame matter, since the others have ended.
    void KeepPreviousEnds(StepRun run) {
        std::vector<JobHandle>& previous = m_previous[run.step];
        previous.clear();
        if (run.frame == 0 || !m_plan.steps[run.step].StartsIn(run.frame)) return;
        for (const uint32_t end : m_plan.steps[run.step].previousEnds) {
            if (m_plan.steps[m_plan.vertices[end].step].settings.OutlivesFrame())
                previous.push_back(m_main.handles[end]);
        }
        if (!m_plan.hasFailures || previous.empty()) return;
        // A failure must not propagate to the next frame, so wait through a join job that always runs.
        previous = {Accepted(m_jobs.ScheduleAfter(previous, "(join)", [] {}, jobs::JobFailurePolicy::RunAnyway))};
        m_late.jobs.push_back(previous[0]);
    }

    // Creates a counter that stands for a step on one of the program's own threads. Jobs that depend on the step wait
    // for the counter, and that thread signals it when it has run the step.
    void ExpectFromThread(StepRun run) {
        const PlanStep& step = m_plan.steps[run.step];
        if (!step.StartsIn(run.frame)) return SetHandles(m_main, step, {});
        jobs::JobCounter& counter = m_late.counters.emplace_back(m_jobs, 1, m_plan.threads[*step.settings.thread]);
        SetHandles(m_main, step, Accepted(counter.Handle()));
        CounterOf(run) = &counter;
    }

    jobs::JobCounter*& CounterOf(StepRun run) { return m_threadEnds[run.frame * m_plan.steps.size() + run.step]; }

    // Schedules a job that notifies the program's own threads when the step has ended. Such a thread must not call Wait
    // for the step, because it would then run the frame's jobs.
    void HandOver(StepRun run, Outstanding& outstanding) {
        m_main.after.clear();
        for (const uint32_t end : m_plan.steps[run.step].ends) m_main.after.push_back(m_main.handles[end]);
        const auto wake = [this, run] { m_ends.NoteEnd(run); };
        outstanding.jobs.push_back(
            Accepted(m_jobs.ScheduleAfter(m_main.after, "(hand-over)", wake, jobs::JobFailurePolicy::RunAnyway)));
    }

    // The step's prerequisites have already ended, so this thread needs no handles for other steps and leaves them
    // empty.
    void RunOnOwnThread(Submitter& submitter, StepRun run) {
        Start(submitter, run, submitter.frame);
        Finish(submitter.frame);
        SetHandles(submitter, m_plan.steps[run.step], {});
        CounterOf(run)->Signal();
    }

    void Start(Submitter& submitter, StepRun run, Outstanding& outstanding) {
        if (!m_prebuilt[run.step]) return StartVertices(submitter, run, outstanding);
        PrebuiltStep& graph = *m_prebuilt[run.step];
        submitter.after = m_previous[run.step];
        for (const uint32_t prerequisite : graph.Entry()) submitter.after.push_back(submitter.handles[prerequisite]);
        outstanding.jobs.push_back(Accepted(graph.Run(m_jobs, run.frame, submitter.after)));
        SetHandles(submitter, m_plan.steps[run.step], outstanding.jobs.back());
    }

    // Each job is detached as soon as its last dependent is scheduled, because waiting for the step's ends also waits
    // for that job. A plan with failures keeps every handle, because a job can be cancelled while some of its
    // prerequisites still run.
    void StartVertices(Submitter& submitter, StepRun run, Outstanding& outstanding) {
        const PlanStep& step = m_plan.steps[run.step];
        std::vector<JobHandle>& handles = submitter.handles;
        const bool keepAll = m_plan.hasFailures;
        for (uint32_t index = step.firstVertex; index < step.endVertex; ++index) {
            const Vertex& vertex = m_plan.vertices[index];
            const auto prerequisites = m_plan.PrerequisitesOf(vertex);
            submitter.after.clear();
            if (vertex.followsPreviousFrame) submitter.after = m_previous[run.step];
            for (const uint32_t prerequisite : prerequisites) submitter.after.push_back(handles[prerequisite]);
            if (vertex.kind == VertexKind::Burst && step.settings.from != BurstSource::Worker &&
                (submitter.after.empty() || submitter.attached != nullptr)) {
                BurstCounter& counter = outstanding.counters.emplace_back(m_jobs, step.tasks, m_names[vertex.name]);
                handles[index] = counter.Handle();
                StartBurst(run.frame, index, counter);
                continue;
            }
            handles[index] = Accepted(Schedule(submitter, run.frame, index));
            if (keepAll || vertex.lastDependent == kNoVertex) outstanding.jobs.push_back(handles[index]);
            if (keepAll) continue;
            for (const uint32_t prerequisite : prerequisites) {
                if (m_plan.vertices[prerequisite].lastDependent == index) m_jobs.Detach(handles[prerequisite]);
            }
        }
    }

    JobHandle Schedule(const Submitter& submitter, uint32_t frame, uint32_t index) {
        const Vertex& vertex = m_plan.vertices[index];
        const PlanStep& step = m_plan.steps[vertex.step];
        const std::vector<JobHandle>& after = submitter.after;
        const uint32_t name = m_names[vertex.name];
        jobs::JobOptions options = OptionsFor(vertex.traits);
        const auto schedule = [&](auto job) {
            return after.empty() ? m_jobs.Schedule(name, job, options)
                                 : m_jobs.ScheduleAfter(after, name, job, options);
        };
        switch (vertex.kind) {
            case VertexKind::Loop: {
                const Group& loop = m_plan.GroupOf(vertex);
                if (loop.autoGrain) {
                    const auto items = [workload = &m_workload, frame, index](jobs::ParallelForRange range) {
                        workload->RunItems(frame, index, range.begin, range.end);
                    };
                    return jobs::ParallelFor(m_jobs, after, loop.items, jobs::kAutoGrain, name, items, options);
                }
                const auto chunk = [workload = &m_workload, frame, index](jobs::ParallelForRange range) {
                    workload->RunTask(frame, index, range.chunkIndex);
                };
                return jobs::ParallelFor(m_jobs, after, loop.items, loop.grain, name, chunk, options);
            }
            case VertexKind::ForkJoin:
                return schedule([this, frame, index, &step, name] {
                    const jobs::JobOptions ofTree = OptionsFor(m_plan.vertices[index].traits);
                    Fork({frame, index, step.settings.fanout, name, ofTree}, 0, step.tasks);
                });
            case VertexKind::Burst:
                options.target = SubmitterOf(step.settings.from);
                return schedule([this, frame, index, &step, name] {
                    BurstCounter counter(m_jobs, step.tasks, name);
                    StartBurst(frame, index, counter);
                    m_jobs.Wait(counter);
                });
            default:
                if (step.settings.type == StepType::Job) options.thread = submitter.attached;
                return schedule([workload = &m_workload, frame, index] { workload->RunJob(frame, index); });
        }
    }

    // The parameters of a fork-join tree. They live on the root job's stack, and all other jobs read them.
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

        // The failing job must not be a child of the counter, or its failure would reach the burst's dependents.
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

    void Finish(Outstanding& outstanding) {
        WaitFor(outstanding);
        outstanding.counters.clear();
    }

    // Waits for the newest job first. Most others have ended by the time it does, so the thread is seldom woken twice.
    void WaitFor(Outstanding& outstanding) {
        for (const JobHandle job : std::views::reverse(outstanding.jobs)) {
            if (!m_plan.hasFailures || !m_jobs.IsComplete(job)) WaitThroughFailure(job);
            m_jobs.Release(job);
        }
        outstanding.jobs.clear();
        for (const jobs::JobCounter& counter : outstanding.counters) m_jobs.Wait(counter);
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
    std::vector<uint32_t> m_order;               // the main thread's steps, in order of submission
    std::vector<uint32_t> m_stepsAfterPrevious;  // those of m_order that have an "afterPrevious"
    std::vector<uint32_t> m_stepsOfThreads;
    const std::vector<bool> m_isAwaitedByThread;  // for each step
    StepEnds m_ends;
    std::vector<std::unique_ptr<PrebuiltStep>> m_prebuilt;  // for each step; destroyed after the system has drained
    jobs::JobSystem m_jobs;
    std::vector<std::unique_ptr<OutsideThreads>> m_outside;  // for each step

    Submitter m_main;
    Outstanding m_late;                              // what may outlive its frame
    std::vector<std::vector<JobHandle>> m_previous;  // for each step, what it needs of the previous frame
    std::vector<jobs::JobCounter*> m_threadEnds;     // for each step of each frame
    std::optional<OwnThreads> m_ownThreads;          // last, so that they end before what they use
};

}  // namespace

std::unique_ptr<Engine> MakeChikaEngine(Workload& workload, uint32_t threads) {
    return std::make_unique<ChikaEngine>(workload, threads);
}

}  // namespace chika::bench
