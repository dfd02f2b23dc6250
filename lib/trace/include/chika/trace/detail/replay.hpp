// What `import` makes a scenario from. Not for programs: it changes without notice.
#pragma once

#include <chika/trace/trace.hpp>

namespace chika::trace::detail {

// A piece of work, or a whole loop, that waits for nothing once it has started.
struct ReplayNode {
    enum class Kind : uint8_t {
        Job,      // a job, a loop or a chunk, or a part of one
        Scope,    // outside any job
        Outside,  // the main thread's time outside any job or scope
        Join,     // no work: it saves an edge from each of many nodes to each of many others
    };

    Kind kind = Kind::Join;
    JobTarget target = JobTarget::AnyWorker;
    JobPriority priority = JobPriority::Normal;
    NameIndex name = 0;
    int64_t workNs = 0;
    std::vector<uint32_t> after{};  // earlier nodes
    // Of a whole loop: how many chunks or items its slices count. The size of a chunk is not recorded.
    uint32_t count = 0;
    bool hasAutoGrain = false;
};

// The recorded work with its waits, spawns and children all turned into dependencies.
std::vector<ReplayNode> BuildReplay(const Trace& trace, TimeRange range);

}  // namespace chika::trace::detail
