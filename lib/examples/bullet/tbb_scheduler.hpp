// For comparison. Bullet's own adapter predates oneTBB and does not compile with it; this makes the same calls.
#pragma once

#include "job_scheduler.hpp"

#include <tbb/global_control.h>
#include <tbb/parallel_for.h>
#include <tbb/parallel_reduce.h>

namespace example {

class TbbScheduler final : public btITaskScheduler {
public:
    explicit TbbScheduler(int threads)
        : btITaskScheduler("oneTBB"),
          m_threads(threads),
          m_limit(tbb::global_control::max_allowed_parallelism, threads) {}

    [[nodiscard]] int getMaxNumThreads() const override { return m_threads; }
    [[nodiscard]] int getNumThreads() const override { return m_threads; }
    void setNumThreads(int /*count*/) override {}

    void parallelFor(int begin, int end, int grain, const btIParallelForBody& body) override {
        const InParallelLoop mark;
        const auto run = [&](const Range& range) { body.forLoop(range.begin(), range.end()); };
        tbb::parallel_for(Range(begin, end, grain), run, tbb::simple_partitioner());
    }

    btScalar parallelSum(int begin, int end, int grain, const btIParallelSumBody& body) override {
        const InParallelLoop mark;
        const auto add = [&](const Range& range, btScalar sum) {
            return sum + body.sumLoop(range.begin(), range.end());
        };
        return tbb::parallel_deterministic_reduce(Range(begin, end, grain), btScalar(0), add, std::plus());
    }

private:
    using Range = tbb::blocked_range<int>;

    int m_threads;
    tbb::global_control m_limit;
};

}  // namespace example
