#include "graph/progress.hpp"

namespace chika::trace::detail {

Progress::Progress(const Trace& trace, const WorkGraph& graph, Listener& listener)
    : m_trace(trace), m_graph(graph), m_listener(listener), m_jobs(trace.jobs.size()) {
    for (const Task& task : graph.tasks) {
        m_currentStep.push_back(task.firstStep);
        if (task.job != kNone && !task.destroysCaptures) ++m_jobs[task.job].parts;
    }
    for (const Step& step : graph.steps) {
        if (step.then == Step::Then::Submit) m_jobs[step.object].submitPending = graph.takesPart[step.object];
        if (step.then == Step::Then::Signal) ++m_jobs[step.object].gates;
        if (step.then == Step::Then::HandOver) m_owedLinks.emplace(step.object, kNone);
    }
    for (JobIndex job = 0; job < trace.jobs.size(); ++job) {
        if (!graph.takesPart[job]) continue;
        if (m_jobs[job].submitPending) ++m_jobs[job].gates;
        if (WaitsForRunToStart(job)) ++m_jobs[job].gates;
        if (const JobIndex parent = trace.jobs[job].parent; parent != kNone) ++m_jobs[parent].parts;
        for (const JobIndex prerequisite : trace.prerequisites[job]) {
            const Holds holds = graph.takesPart[prerequisite] ? WhatIsHeld(prerequisite, job) : Holds::Nothing;
            if (holds != Holds::Nothing) ++(holds == Holds::Start ? m_jobs[job].gates : m_jobs[job].parts);
        }
    }
    for (const auto& [prerequisite, job] : graph.added) ++m_jobs[job].gates;
}

void Progress::Start() {
    for (JobIndex job = 0; job < m_jobs.size(); ++job) OpenGate(job);
    Settle();
}

Progress::Next Progress::FinishStep(TaskIndex task) {
    StepIndex& current = m_currentStep[task];
    if (current != kNone) {
        const Step& step = m_graph.steps[current];
        current = step.next;
        if (step.then == Step::Then::Signal ||
            (step.then == Step::Then::Submit && std::exchange(m_jobs[step.object].submitPending, false))) {
            OpenGate(step.object);
        } else if (step.then == Step::Then::Wait && !HasEnded(step.object)) {
            m_waiters.emplace(step.object, task);
            return Next::Blocked;
        } else if (step.then == Step::Then::HandOver) {
            HandOver(step.object);
        } else if (step.then == Step::Then::Await && m_owedLinks.contains(step.object)) {
            m_owedLinks[step.object] = task;
            return Next::Blocked;
        }
    }
    if (current == kNone && m_graph.tasks[task].job != kNone) EndTask(m_graph.tasks[task]);
    Settle();
    return current == kNone ? Next::Ended : Next::Step;
}

void Progress::HandOver(uint32_t link) {
    const auto owed = m_owedLinks.extract(link);
    if (owed && owed.mapped() != kNone) m_listener.OnResume(owed.mapped());
}

bool Progress::BreakCycle() {
    const auto isAwaited = [](const auto& owed) { return owed.second != kNone; };
    if (const auto owed = std::ranges::find_if(m_owedLinks, isAwaited); owed != m_owedLinks.end()) {
        HandOver(owed->first);
        return true;
    }
    if (!m_waiters.empty()) {
        m_listener.OnResume(m_waiters.extract(m_waiters.begin()).mapped());
        return true;
    }
    for (JobIndex& job = m_checkedForCycles; job < m_jobs.size(); ++job) {
        if (!m_graph.takesPart[job] || m_jobs[job].gates == 0) continue;
        m_jobs[job].gates = 1;
        OpenGate(job);
        Settle();
        return true;
    }
    return false;
}

Progress::Holds Progress::WhatIsHeld(JobIndex prerequisite, JobIndex dependent) const {
    const std::pair names(m_trace.jobs[prerequisite].name, m_trace.jobs[dependent].name);
    if (!HeldBack(m_trace, m_graph, prerequisite, dependent) || m_graph.dropped.contains(names)) return Holds::Nothing;
    return m_graph.movedToEnd.contains(names) ? Holds::End : Holds::Start;
}

bool Progress::WaitsForRunToStart(JobIndex job) const {
    return m_graph.purpose == Purpose::Timing && m_trace.jobs[job].isGraphNode && IsSubmittedForRun(m_trace, job);
}

void Progress::OpenGate(JobIndex job) {
    if (!m_graph.takesPart[job] || m_jobs[job].gates == 0) return;
    if (--m_jobs[job].gates != 0) return;
    m_listener.OnReady(job);
    m_endedParts.push_back(job);
    if (m_graph.purpose == Purpose::Timing) m_readyJobs.push_back(job);
}

void Progress::EndTask(const Task& task) {
    m_endedParts.push_back(task.job);
    if (task.destroysCaptures || m_graph.tasksOfJob[task.job].size() != 1) return;
    for (const JobIndex dependent : m_trace.dependents[task.job]) {
        if (NeedsOnlyTask(dependent, task.job) && WhatIsHeld(task.job, dependent) == Holds::Start) OpenGate(dependent);
    }
}

void Progress::Settle() {
    while (!m_readyJobs.empty() || !m_endedParts.empty()) {
        if (!m_readyJobs.empty()) {
            const JobIndex ready = m_readyJobs.back();
            m_readyJobs.pop_back();
            for (const JobIndex child : m_trace.children[ready]) {
                if (WaitsForRunToStart(child)) OpenGate(child);
            }

            continue;
        }
        const JobIndex job = m_endedParts.back();
        m_endedParts.pop_back();
        if (--m_jobs[job].parts == 0) End(job);
    }
}

void Progress::End(JobIndex job) {
    if (m_jobs[job].destructionsBegun < m_graph.destructionsOfJob[job].size()) {
        m_jobs[job].parts = 1;
        return m_listener.OnDestroy(job, m_jobs[job].destructionsBegun++);
    }
    m_listener.OnEnd(job);
    for (const JobIndex dependent : m_trace.dependents[job]) {
        const Holds holds = WhatIsHeld(job, dependent);
        if (holds == Holds::Start && !NeedsOnlyTask(dependent, job)) OpenGate(dependent);
        if (holds == Holds::End && m_graph.takesPart[dependent]) m_endedParts.push_back(dependent);
    }
    for (auto [edge, end] = m_graph.added.equal_range(job); edge != end; ++edge) OpenGate(edge->second);
    const auto [first, last] = m_waiters.equal_range(job);
    for (auto waiter = first; waiter != last; ++waiter) m_listener.OnResume(waiter->second);
    m_waiters.erase(first, last);
    const JobIndex parent = m_trace.jobs[job].parent;
    if (parent != kNone && m_graph.takesPart[parent]) m_endedParts.push_back(parent);
}

}  // namespace chika::trace::detail
