#include "engines/background_threads.hpp"

#include <chika/jobs/create_info.hpp>
#include <deque>

#include "engines/mutex_scheduler.hpp"
#include "engines/task_recorder.hpp"
#include "scenario/size.hpp"
#include "support/platform/system.hpp"

namespace chika::bench {
namespace {

// Returns the number of background tasks in the plan, up to the limit that ChikaJobs sets on background threads.
uint32_t UsefulThreads(const PeerSetup& setup) {
    const Plan& plan = setup.workload.GetPlan();
    uint64_t tasks = 0;
    for (const PeerPart& part : setup.layout.parts) {
        const PlanStep& step = plan.steps[part.step];
        if (part.place == PeerPlace::BackgroundThreads)
            tasks += uint64_t{step.tasks} * StartCount(step.settings, plan.frames);
    }
    return static_cast<uint32_t>(std::min<uint64_t>(tasks, jobs::JobSystemCreateInfo().maxBackgroundThreads));
}

void StartBackgroundThread(uint32_t number) {
    NameBackgroundThread(number);
    RunOnlyWhenIdle();
}

}  // namespace

struct BackgroundThreads::Pool {
    explicit Pool(PeerSetup& setup)
        : scheduler(1 + UsefulThreads(setup), 0, StartBackgroundThread), runner(setup, scheduler) {}

    MutexScheduler scheduler;
    PartRunner<MutexScheduler> runner;
    std::deque<std::function<void(uint32_t)>> bodies;
};

BackgroundThreads::BackgroundThreads(PeerSetup& setup) : m_pool(std::make_unique<Pool>(setup)) {}

BackgroundThreads::~BackgroundThreads() {
    Finish();
}

void BackgroundThreads::Start(uint32_t frame, uint32_t part, std::function<void()> onEnd) {
    const auto& body = m_pool->bodies.emplace_back([this, frame, part, onEnd = std::move(onEnd)](uint32_t /*task*/) {
        m_pool->runner.Run(frame, part, true);
        onEnd();
    });
    m_pool->scheduler.Detach(body, 0);
}

void BackgroundThreads::Finish() {
    m_pool->scheduler.FinishDetached();
    m_pool->bodies.clear();
}

}  // namespace chika::bench
