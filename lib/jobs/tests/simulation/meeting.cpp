#include <chika/jobs/job_graph.hpp>

#include "../stress/outside_thread.hpp"
#include "machine.hpp"
#include "work.hpp"
#include "workloads.hpp"

#include <algorithm>
#include <vector>

namespace chika::jobs::simulation {
namespace {

class Meeting {
public:
    Meeting(JobSystem& jobs, Dice dice, uint32_t mostLowJobs) : m_jobs(jobs), m_dice(dice) {
        m_size = m_dice.OneIn(2) ? jobs.GetWorkerCount() : 1 + m_dice.Below(jobs.GetWorkerCount());
        if (m_dice.OneIn(3)) m_options.target = JobTarget::WorkerOnly;
        if (m_dice.OneIn(3)) m_options.priority = static_cast<JobPriority>(m_dice.Below(3));
        if (m_options.priority == JobPriority::Low) m_size = std::min(m_size, mostLowJobs);
    }

    void Run() {
        Work(m_dice.BelowPowerOfTwo(18));
        Convene();
        AwaitAtLeast(m_arrived, m_size);
        for (const JobHandle job : m_handles) m_jobs.Wait(job);
        for (const JobHandle job : m_handles) m_jobs.Release(job);
    }

private:
    void Meet() {
        Increment(m_arrived);
        AwaitAtLeast(m_arrived, m_size);
    }

    void MeetInHalves(uint32_t count) {
        if (count == 1) return Meet();
        ParallelInvoke(m_jobs, "Halves", [&] { MeetInHalves(count / 2); }, [&] { MeetInHalves(count - count / 2); });
    }

    void ScheduleEach(JobHandle after) {
        for (uint32_t i = 0; i < m_size; ++i) {
            m_handles.push_back(m_jobs.ScheduleAfter({after}, "Meet", [this] { Meet(); }, m_options));
            if (m_dice.OneIn(4)) Work(m_dice.BelowPowerOfTwo(16));
        }
    }

    void ScheduleChildren() {
        for (uint32_t i = 0; i < m_size; ++i) {
            m_jobs.Detach(m_jobs.ScheduleChild(m_jobs.CurrentJob(), "Meet", [this] { Meet(); }, m_options));
        }
    }

    void Convene() {
        const auto meet = [this](ParallelForRange /*range*/) { Meet(); };
        switch (m_dice.Below(7)) {
            case 0: return ScheduleEach({});
            case 1: return test::OutsideThread([this] { ScheduleEach({}); }).Join();
            case 2: return m_handles.push_back(ParallelFor(m_jobs, m_size, 1, "Meet", meet, m_options));
            case 3: return m_handles.push_back(m_jobs.Schedule("Parent", [this] { ScheduleChildren(); }));
            case 4:
                // At other priorities a waiter's thread may hold back, and so not be one of those that meet.
                if (m_options.priority == JobPriority::Low) return ScheduleEach({});
                return m_handles.push_back(m_jobs.Schedule("Root", [this] { MeetInHalves(m_size); }, m_options));
            case 5:
                m_handles.push_back(m_jobs.Schedule("First", [] { Work(3000); }));
                return ScheduleEach(m_handles[0]);
            default:
                for (uint32_t i = 0; i < m_size; ++i) m_graph.Add("Meet", [this] { Meet(); }, m_options);
                return m_handles.push_back(m_graph.Run(m_jobs));
        }
    }

    JobSystem& m_jobs;
    Dice m_dice;
    JobOptions m_options;
    uint32_t m_size;
    uint32_t m_arrived = 0;
    std::vector<JobHandle> m_handles;
    JobGraph m_graph;
};

}  // namespace

void RunMeeting(JobSystem& jobs, Dice dice, uint32_t mostLowJobs) {
    if (jobs.GetWorkerCount() != 0) Meeting(jobs, dice, mostLowJobs).Run();
}

}  // namespace chika::jobs::simulation
