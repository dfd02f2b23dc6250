#pragma once

#include <functional>
#include <memory>

#include "engines/part_runner.hpp"

namespace chika::bench {

// A pool of plain threads beside a peer's scheduler, which is what that library's users write for blocking or long
// work. It has the same thread limit and priority as the background threads of ChikaJobs, so the comparison is fair.
class BackgroundThreads {
public:
    explicit BackgroundThreads(PeerSetup& setup);
    ~BackgroundThreads();

    // Returns at once. `onEnd` is called on the thread that ran the part.
    void Start(uint32_t frame, uint32_t part, std::function<void()> onEnd);
    // Waits for all work that was started. Meanwhile the caller runs any that is still queued.
    void Finish();

private:
    struct Pool;

    std::unique_ptr<Pool> m_pool;
};

}  // namespace chika::bench
