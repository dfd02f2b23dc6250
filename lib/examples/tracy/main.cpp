// Sends frames to Tracy in which a job parks. With TRACY_NO_EXIT=1 the program waits for Tracy to connect and take
// them.
#include "example.hpp"
#include "tracy_observer.hpp"

#include <chika/jobs.hpp>

#include <atomic>
#include <cmath>

namespace example {
namespace {

using namespace chika::jobs;

constexpr int kFrameCount = 100;

// Checks what Tracy relies on: the zone that ends is the thread's innermost.
class CheckedObserver final : public TracyObserver {
public:
    void OnJobBegin(const ObservedJob& job) override {
        t_open.push_back(job.handle);
        TracyObserver::OnJobBegin(job);
    }
    void OnResume(const ObservedJob& job) override {
        t_open.push_back(job.handle);
        TracyObserver::OnResume(job);
        ++resumes;
    }
    void OnJobEnd(const ObservedJob& job) override {
        Pop(job);
        TracyObserver::OnJobEnd(job);
    }
    void OnPark(const ObservedJob& job) override {
        Pop(job);
        TracyObserver::OnPark(job);
    }

    std::atomic<int> resumes = 0;
    std::atomic<bool> nests = true;

private:
    void Pop(const ObservedJob& job) {
        if (t_open.back() != job.handle) nests = false;
        t_open.pop_back();
    }

    static inline thread_local std::vector<JobHandle> t_open;
};

void RunFrame(JobSystem& jobs, std::vector<float>& heights) {
    const auto render = [&] {
        ParallelForAndWait(jobs, heights.size(), "Animate", [&](ParallelForRange range) {
            for (uint32_t index = range.begin; index < range.end; ++index) heights[index] = std::cos(heights[index]);
        });
        // Only the main thread may run this, so the worker sets "Render" aside until it has.
        ScopedJob(jobs, jobs.Schedule(
                            "Upload", [&] { TracyCPlot("Height", heights[0]); }, JobTarget::MainThread))
            .Wait();
    };
    ScopedJob(jobs, jobs.Schedule("Render", render, JobTarget::WorkerOnly)).Wait();
    TracyCFrameMark;
}

void Run(const Tracing& tracing) {
    CheckedObserver observer;
    JobSystem jobs;
    Expect(jobs.Initialize({.observer = &observer}), "the job system starts");
    std::vector<float> heights(50'000);
    tracing.Record([&] {
        for (int frame = 0; frame < kFrameCount; ++frame) RunFrame(jobs, heights);
    });
    jobs.Shutdown();
    std::printf("%d frames, in which jobs parked %d times\n", kFrameCount, observer.resumes.load());
    Expect(observer.resumes != 0, "a job parked");
    Expect(observer.nests, "each thread's zones nest");
}

}  // namespace
}  // namespace example

int main(int argc, char** argv) {
    return example::Main({argv, argv + argc}, example::Run);
}
