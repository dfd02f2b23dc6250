#pragma once

#include <functional>
#include <memory>

#include "engines/part_runner.hpp"

namespace chika::bench {

// What the user of a peer writes for work that blocks or computes for long: a pool of plain threads beside the
// scheduler's. They are as many as ChikaJobs may start, and have the same priority, so that neither side gains by that.
class BackgroundThreads {
public:
    explicit BackgroundThreads(PeerSetup& setup);
    ~BackgroundThreads();

    // Returns at once. `onEnd` is called on the thread that ran the part.
    void Start(uint32_t frame, uint32_t part, std::function<void()> onEnd);
    // Waits for all that was started, and runs what is still queued.
    void Finish();

private:
    struct Pool;

    std::unique_ptr<Pool> m_pool;
};

}  // namespace chika::bench
