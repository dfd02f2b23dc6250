// A job destroys its own system, while work that the library carries on by itself is still to come.
#include "support.hpp"

#include <chika/jobs.h>
#include <chika/jobs/job_graph.hpp>
#include <chika/jobs/task.hpp>

#include <cstring>

namespace chika::jobs::test {
namespace {

// The last thing that a system frees tells that its background thread has finished.
class SelfDestruction : public testing::Test {
protected:
    static void* Allocate(void* self, size_t bytes, size_t alignment) {
        ++static_cast<SelfDestruction*>(self)->m_blocks;
        return operator new(bytes, std::align_val_t(alignment));
    }
    // Freed memory is overwritten, so that using it goes wrong without a sanitizer too.
    static void Free(void* self, void* memory, size_t bytes, size_t alignment) {
        std::fill_n(static_cast<volatile char*>(memory), bytes, 'x');
        operator delete(memory, std::align_val_t(alignment));
        --static_cast<SelfDestruction*>(self)->m_blocks;
    }
    void AwaitEnd() {
        go.CountDown();
        SpinUntil([&] { return m_blocks == 0; });
    }

    // Returns a system, and a job in it that will destroy it.
    std::pair<JobSystem*, JobHandle> StartDoomed() {
        const JobAllocator allocator{Allocate, Free, this};
        auto* jobs = detail::New<JobSystem>(allocator);
        jobs->Initialize({.workerCount = 1, .allocator = allocator});
        return {jobs, jobs->Schedule("Drop", [this, jobs] {
                    go.Wait();
                    detail::Delete(JobAllocator{Allocate, Free, this}, jobs);
                })};
    }

    Latch go;
    std::atomic<int> steps = 0;

private:
    std::atomic<int> m_blocks = 0;
};

TEST_F(SelfDestruction, AGraphStillRuns) {
    const auto [jobs, drop] = StartDoomed();
    JobGraph graph;
    const auto first = graph.Add("First", [&] { ++steps; });
    for (int i = 0; i < 3; ++i) graph.AddDependency(first, graph.Add("Next", [&] { ++steps; }));
    jobs->Detach(graph.Run(*jobs, {drop}));
    AwaitEnd();
    EXPECT_EQ(steps, 4);
}

Task<> Count(std::atomic<int>& steps) {
    ++steps;
    co_return;
}

Task<> CountAfter(JobHandle job, std::atomic<int>& steps) {
    co_await job;
    co_await WhenAll(Count(steps), Count(steps));
}

TEST_F(SelfDestruction, ATaskStillRuns) {
    const auto [jobs, drop] = StartDoomed();
    StartTask(*jobs, CountAfter(drop, steps)).Detach();
    AwaitEnd();
    EXPECT_EQ(steps, 2);
}

TEST_F(SelfDestruction, ALoopFromCStillRuns) {
    ChikaSettings settings = chika_default_settings();
    settings.workerCount = 1;
    settings.user = this;
    settings.allocate = Allocate;
    settings.free = Free;
    ChikaJobs* jobs = chika_create_with(&settings);
    std::function<void()> destroy = [&] {
        go.Wait();
        chika_destroy(jobs);
    };
    const auto call = [](void* function) { (*static_cast<std::function<void()>*>(function))(); };
    const ChikaJob drop = chika_schedule(jobs, "Drop", call, &destroy, nullptr, 0);
    ChikaOptions after = CHIKA_DEFAULT_OPTIONS;
    after.after = &drop;
    after.afterCount = 1;
    const auto count = [](void* total, uint32_t, uint32_t, uint32_t thread) {
        *static_cast<std::atomic<int>*>(total) += thread <= 1 ? 1 : 0;
    };
    chika_parallel_for_with(jobs, "Save", 4, 1, count, &steps, &after);
    AwaitEnd();
    EXPECT_EQ(steps, 4);
}

}  // namespace
}  // namespace chika::jobs::test
