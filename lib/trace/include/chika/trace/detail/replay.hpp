// The graph from which the `import` command makes a scenario. Not for programs: it changes without notice.
#pragma once

#include <chika/trace/trace.hpp>

namespace chika::trace::detail {

// A piece of work, or a whole loop, that waits for nothing once it has started.
struct ReplayNode {
    enum class Kind : uint8_t {
        Job,      // a job, a loop or a chunk, or a part of one
        Scope,    // outside any job
        Outside,  // the main thread's time outside any job or scope
        Join,     // no work; it lets m nodes precede n others with m + n edges instead of m * n
    };

    Kind kind = Kind::Join;
    JobTarget target = JobTarget::AnyWorker;
    JobPriority priority = JobPriority::Normal;
    NameIndex name = 0;
    int64_t workNs = 0;
    std::vector<uint32_t> after{};  // the indices of its prerequisites, which come earlier in the list
    // For a whole loop, the number of its chunks or items. The size of a chunk is not recorded.
    uint32_t count = 0;
    bool hasAutoGrain = false;
};

// The recorded work with its waits, spawns and children all turned into dependencies.
std::vector<ReplayNode> BuildReplay(const Trace& trace, TimeRange range);

}  // namespace chika::trace::detail
