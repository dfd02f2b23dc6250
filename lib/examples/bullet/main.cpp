// Steps Bullet on a JobSystem, and checks that every body ends just where Bullet's serial scheduler leaves it.
#include "example.hpp"
#include "job_scheduler.hpp"
#include "rounds.hpp"
#include "scene.hpp"
#include "tbb_scheduler.hpp"

namespace example {
namespace {

constexpr int kStepCount = 12;

std::vector<btVector3> Simulate(btITaskScheduler& scheduler, Layout layout, int steps = kStepCount) {
    btSetTaskScheduler(&scheduler);
    Scene scene(layout);
    for (int step = 0; step < steps; ++step) {
        chika::profiler::FrameMark();
        scene.Step();
    }
    btSetTaskScheduler(nullptr);
    return scene.Positions();
}

void Start(chika::jobs::JobSystem& jobs) {
    const uint32_t threads = std::clamp(chika::jobs::AvailableCpuCount(), 2U, BT_MAX_THREAD_COUNT);
    Expect(jobs.Initialize({.workerCount = threads - 1}), "the job system starts");
}

void Run(const Tracing& tracing) {
    chika::jobs::JobSystem jobs;
    Start(jobs);
    JobScheduler scheduler(jobs);
    for (const Layout layout : {Layout::Towers, Layout::Pyramid}) {
        const auto serial = Simulate(*btGetSequentialTaskScheduler(), layout);
        Expect(serial != Simulate(scheduler, layout, 0), "the boxes move");
        Expect(Simulate(scheduler, layout) == serial, "jobs give the serial result");
        tracing.Record([&] { Expect(Simulate(scheduler, layout) == serial, "a capture changes nothing"); });
        std::printf("%zu bodies agree after %d steps\n", serial.size(), kStepCount);
    }
    Expect(jobs.GetStatistics().submittedJobs != 0, "Bullet used the job system");

    btSetTaskScheduler(&scheduler);
    for (int restart = 0; restart < 3; ++restart) {
        jobs.Shutdown();
        Start(jobs);
        int number = 0;
        const auto ask = [&] { number = static_cast<int>(btGetCurrentThreadIndex()); };
        chika::jobs::ScopedJob(jobs, jobs.Schedule("Number", ask, chika::jobs::JobTarget::WorkerOnly)).Wait();
        Expect(number < scheduler.getNumThreads(), "a new worker's number fits Bullet's arrays");
    }
    btSetTaskScheduler(nullptr);
}

// The schedulers take turns at stepping one world, so that they have the same memory and nearly the same contacts.
void Compare(int rounds) {
    chika::jobs::JobSystem jobs;
    Start(jobs);
    JobScheduler ours(jobs);
    const int threads = static_cast<int>(jobs.GetWorkerCount()) + 1;
    TbbScheduler tbb(threads);
    const std::unique_ptr<btITaskScheduler> own(btCreateDefaultTaskScheduler());
    own->setNumThreads(threads);
    for (const Layout layout : {Layout::Pyramid, Layout::Towers}) {
        const auto serial = Simulate(*btGetSequentialTaskScheduler(), layout);
        btSetTaskScheduler(&ours);
        Scene scene(layout);
        const auto on = [&](const char* name, btITaskScheduler& scheduler) -> Contender {
            Expect(Simulate(scheduler, layout) == serial, "every scheduler gives the serial result");
            return {name, [&] {
                        btSetTaskScheduler(&scheduler);
                        return Milliseconds([&] { scene.Step(); });
                    }};
        };
        CompareInRounds(layout == Layout::Pyramid ? "Bullet, a step of a pyramid" : "Bullet, a step of towers",
                        {on("ChikaJobs", ours), on("its own pool", *own), on("oneTBB", tbb),

                         on("one thread", *btGetSequentialTaskScheduler())},
                        rounds);
    }
    btSetTaskScheduler(nullptr);
}

}  // namespace
}  // namespace example

int main(int argc, char** argv) {
    return example::Main({argv, argv + argc}, example::Run, example::Compare);
}
