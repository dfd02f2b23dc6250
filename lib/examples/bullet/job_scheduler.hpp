// Runs Bullet's loops on a JobSystem of at most BT_MAX_THREAD_COUNT threads. On the main thread, before making a world:
//
//     example::JobScheduler scheduler(jobs);
//     btSetTaskScheduler(&scheduler);
#pragma once

#include <chika/jobs.hpp>

#include <LinearMath/btThreads.h>

#include <algorithm>

// Bullet's own schedulers call these, which its header leaves out.
void btPushThreadsAreRunning();
void btPopThreadsAreRunning();

namespace example {

// Keeps Bullet's solver from starting a loop inside a loop, where it would hold a spin lock across a wait.
struct InParallelLoop {
    InParallelLoop() { btPushThreadsAreRunning(); }
    InParallelLoop(const InParallelLoop&) = delete;
    InParallelLoop& operator=(const InParallelLoop&) = delete;
    ~InParallelLoop() { btPopThreadsAreRunning(); }
};

class JobScheduler final : public btITaskScheduler {
public:
    explicit JobScheduler(chika::jobs::JobSystem& jobs) : btITaskScheduler("ChikaJobs"), m_jobs(jobs) {}

    [[nodiscard]] int getMaxNumThreads() const override { return getNumThreads(); }
    // Bullet sizes its arrays by this, and indexes them with numbers that it gives to threads as they first appear. The
    // workers of a restarted system get new numbers, and so does an attached thread, so any of them may occur.
    [[nodiscard]] int getNumThreads() const override { return BT_MAX_THREAD_COUNT; }
    void setNumThreads(int /*count*/) override {}  // the threads are the engine's

    void parallelFor(int begin, int end, int grain, const btIParallelForBody& body) override {
        const InParallelLoop mark;
        SumInHalves(begin, end, grain, [&](int from, int to) {
            body.forLoop(from, to);
            return btScalar(0);
        });
    }

    btScalar parallelSum(int begin, int end, int grain, const btIParallelSumBody& body) override {
        const InParallelLoop mark;
        return SumInHalves(begin, end, grain, [&](int from, int to) { return body.sumLoop(from, to); });
    }

private:
    // Not ParallelForAndWait, which sizes ranges by what its call site's items cost before: every loop of Bullet's
    // comes through this one. Halving also adds in the same order in every run.
    template <class Body>
    btScalar SumInHalves(int begin, int end, int grain, const Body& body) {
        if (end - begin <= std::max(grain, 1)) return body(begin, end);
        const int middle = begin + (end - begin) / 2;
        btScalar front = 0;
        btScalar back = 0;
        chika::jobs::ParallelInvoke(
            m_jobs, "Bullet", [&] { front = SumInHalves(begin, middle, grain, body); },
            [&] { back = SumInHalves(middle, end, grain, body); });
        return front + back;
    }

    chika::jobs::JobSystem& m_jobs;
};

}  // namespace example
