// Every way to run work, behind one interface, for the table of promises.
#pragma once

#include <chika/jobs.hpp>

#include <functional>
#include <memory>
#include <string>
#include <vector>

namespace chika::jobs::test {

// Call `step` `count` times.
struct Request {
    std::function<void()> step;
    uint32_t count = 1;
    JobOptions options{};
    JobHandle after{};  // for the ways that take a prerequisite
    // A loop that chooses its own grain may put several items into one chunk. This calls `step` once for each chunk.
    bool oncePerChunk = false;
};

struct Started {
    JobHandle handle;
    // Destroying it gives back all that the work holds. The work must have ended.
    std::shared_ptr<void> holdings;
};

struct Ended {
    WaitResult result;
    std::string reason;  // of a failure, where the way tells it
};

struct Way {
    // What it lacks, as the reason why a promise has no meaning for it. Null if it does not lack it.
    struct Lacks {
        const char* target = nullptr;
        const char* prerequisite = nullptr;
        const char* cancellation = nullptr;
        const char* turnsForHigh = nullptr;
        const char* children = nullptr;
    };

    const char* name;
    const char* jobName;  // that its steps run under
    // One of these two is set.
    std::function<Started(JobSystem&, const Request&)> start;
    std::function<Ended(JobSystem&, const Request&)> call;
    Lacks lacks{};
    bool isChain = false;  // each step is a job or a node that comes after the one before
};

const std::vector<Way>& AllWays();

// Releases the handle when the holdings go.
Started Holding(JobSystem& jobs, JobHandle handle, std::shared_ptr<void> more = nullptr);

}  // namespace chika::jobs::test
