#include "engines/task_recorder.hpp"

#include <chika/profiler/detail/recorder.hpp>
#include <string>

namespace chika::bench {
namespace {

using profiler::detail::EventKind;
using profiler::detail::QueueKind;
using profiler::detail::Record;
using profiler::detail::ThreadRole;

thread_local bool threadHasName = false;

void NameThread(std::string_view name, ThreadRole role) {
    profiler::SetThreadName(name);
    profiler::detail::SetThreadRole(role);
    threadHasName = true;
}

QueueKind QueueOf(const Vertex& vertex) {
    return vertex.traits.target == Target::MainThread ? QueueKind::MainThread : QueueKind::Injection;
}

uint64_t SubmitValueOf(const Plan& plan, const Vertex& vertex) {
    using namespace profiler::detail;
    const Step& step = plan.steps[vertex.step].settings;
    const bool runsOnOwnThread = step.thread && step.type == StepType::Job;
    return SubmitValue(QueueOf(vertex), vertex.IsGroup() ? JobKind::Loop : JobKind::Plain,
                       runsOnOwnThread ? kAttachedTarget : static_cast<uint8_t>(vertex.traits.target),
                       static_cast<uint8_t>(vertex.traits.priority)) |
           (plan.GroupOf(vertex).autoGrain ? kHasAutoGrain : 0) | (vertex.kind == VertexKind::ForkJoin ? kIsFork : 0);
}

}  // namespace

void NameOwnThread(std::string_view name) {
    NameThread(name, ThreadRole::Other);
}

void NameBackgroundThread(uint32_t number) {
    NameThread("Background " + std::to_string(number), ThreadRole::Background);
}

TaskRecorder::Job& TaskRecorder::JobAt(uint32_t frame, uint32_t vertex) {
    const uint32_t step = m_plan.vertices[vertex].step;
    return m_jobs[m_firstJobs[frame * m_plan.steps.size() + step] + vertex - m_plan.steps[step].firstVertex];
}

template <class Visit>
void TaskRecorder::ForEachJob(uint32_t frame, const Visit& visit) {
    for (const PlanStep& step : m_plan.steps) {
        if (!step.StartsIn(frame)) continue;
        for (uint32_t vertex = step.firstVertex; vertex < step.endVertex; ++vertex) {
            visit(JobAt(frame, vertex), m_plan.vertices[vertex]);
        }
    }
}

// Calls visit(prerequisite, whether its failure would reach the vertex).
template <class Visit>
void TaskRecorder::ForEachPrerequisite(uint32_t frame, const Vertex& vertex, const Visit& visit) {
    const auto visitIfStarted = [&](uint32_t ofFrame, uint32_t before) {
        const Vertex& earlier = m_plan.vertices[before];
        if (!m_plan.steps[earlier.step].StartsIn(ofFrame)) return;
        visit(JobAt(ofFrame, before), ofFrame == frame && m_plan.FailureReaches(earlier, vertex));
    };
    for (const uint32_t before : m_plan.PrerequisitesOf(vertex)) visitIfStarted(frame, before);
    for (const uint32_t before : m_plan.PreviousPrerequisitesOf(vertex, frame)) visitIfStarted(frame - 1, before);
}

TaskRecorder::TaskRecorder(const Workload& workload) : m_workload(workload), m_plan(workload.GetPlan()) {
    profiler::detail::SetThreadRole(ThreadRole::Main);
    for (const std::string& name : m_plan.names) m_names.push_back(profiler::detail::InternEntry(name).id);
    size_t jobs = 0;
    for (uint32_t frame = 0; frame < m_plan.frames; ++frame) {
        for (const PlanStep& step : m_plan.steps) {
            m_firstJobs.push_back(jobs);
            if (step.StartsIn(frame)) jobs += step.endVertex - step.firstVertex;
        }
    }
    m_jobs = std::vector<Job>(jobs);
    for (uint32_t frame = 0; frame < m_plan.frames; ++frame) {
        ForEachJob(frame, [&](Job& job, const Vertex& vertex) {
            job.vertex = &vertex;
            job.unfinishedTasks = m_plan.TasksOf(vertex);
            ForEachPrerequisite(frame, vertex, [&](Job& before, bool failureReaches) {
                before.dependents.push_back(
                    {&job, failureReaches && vertex.traits.failurePolicy != FailurePolicy::RunAnyway});
                ++job.unmet;
            });
        });
    }
}

void TaskRecorder::OnFrameBegin(uint32_t frame) {
    m_awaited.clear();
    ForEachJob(frame, [&](Job& job, const Vertex& vertex) {
        Record(EventKind::Submit, IdOf(job), m_names[vertex.name], SubmitValueOf(m_plan, vertex));
        ForEachPrerequisite(frame, vertex, [&](const Job& before, bool /*failureReaches*/) {
            Record(EventKind::Dependency, IdOf(job), 0, IdOf(before));
        });
        MeetOneCondition(job);
        const bool endsStep = vertex.lastDependent == kNoVertex;
        if (endsStep && !m_plan.steps[vertex.step].settings.OutlivesFrame()) m_awaited.push_back(IdOf(job));
    });
    if (!m_awaited.empty()) Record(EventKind::WaitBegin, m_awaited.back());
}

// The engine waits once for the whole frame. That is recorded as a wait for the frame's last job, followed by an empty
// wait for each other job that ends a step.
void TaskRecorder::OnFrameEnd(uint32_t /*frame*/) {
    if (m_awaited.empty()) return;
    Record(EventKind::WaitEnd, m_awaited.back());
    m_awaited.pop_back();
    for (const uint64_t job : m_awaited) {
        Record(EventKind::WaitBegin, job);
        Record(EventKind::WaitEnd, job);
    }
}

void TaskRecorder::OnStart(uint32_t frame, uint32_t vertex, uint32_t task) {
    if (!threadHasName && !m_workload.IsMainThread())
        NameThread("Worker " + std::to_string(++m_workers), ThreadRole::Worker);
    const Job& job = JobAt(frame, vertex);
    Record(EventKind::Start, IdOf(job), m_names[job.vertex->name], job.vertex->IsGroup() ? uint64_t{task} + 1 : 0);
}

void TaskRecorder::OnEnd(uint32_t frame, uint32_t vertex, uint32_t /*task*/, uint32_t count) {
    Job& job = JobAt(frame, vertex);
    Record(EventKind::Complete, IdOf(job), 0, job.vertex->IsGroup() ? count : 0);
    if (job.unfinishedTasks.fetch_sub(count) != count) return;
    if (job.vertex->PassesOnFailure()) {
        Record(EventKind::Fail, IdOf(job), m_names[job.vertex->name],
               profiler::detail::InternText(PlannedFailure().what()));
    }
    ReleaseDependents(job);
}

// Counts one finished prerequisite, or the job's submission. Returns true if this was the last condition and the job is
// cancelled. The caller must then release its dependents.
bool TaskRecorder::MeetOneCondition(Job& job) const {
    if (--job.unmet != 0) return false;
    if (job.isSkipped) {
        Record(EventKind::Cancel, IdOf(job), m_names[job.vertex->name]);
        return true;
    }
    Record(EventKind::Enqueue, IdOf(job), 0, static_cast<uint64_t>(QueueOf(*job.vertex)));
    return false;
}

// A failure may cancel a chain of any length, so this uses a work list instead of recursion.
void TaskRecorder::ReleaseDependents(const Job& job) const {
    std::vector<const Job*> skipped;
    const auto release = [&](const Job& ended, bool hasFailed) {
        for (const Dependent& dependent : ended.dependents) {
            if (hasFailed && dependent.sharesFailure) dependent.job->isSkipped = true;
            if (MeetOneCondition(*dependent.job)) skipped.push_back(dependent.job);
        }
    };
    release(job, job.vertex->PassesOnFailure());
    while (!skipped.empty()) {
        const Job* next = skipped.back();
        skipped.pop_back();
        release(*next, true);
    }
}

}  // namespace chika::bench
