#include "made_up_run.hpp"

#include <chika/trace/detail/assemble.hpp>

#include <cmath>
#include <random>

namespace chika::viewer {

trace::Trace MakeUpTrace(uint32_t jobCount, uint32_t threadCount, uint32_t jobsInFrame) {
    using namespace trace;
    constexpr uint32_t kNames = 16;
    Trace made;
    made.fromProfiler = true;
    made.frameThread = 0;
    for (uint32_t name = 0; name < kNames; ++name) made.names.push_back("system " + std::to_string(name));
    for (uint32_t thread = 0; thread < threadCount; ++thread) {
        made.threads.emplace_back().name = thread == 0 ? "Main" : "Worker " + std::to_string(thread);
        made.threads.back().role = thread == 0 ? ThreadRole::Main : ThreadRole::Worker;
    }

    std::mt19937 random(1);
    const auto below = [&](uint32_t limit) { return static_cast<uint32_t>(random() % limit); };
    std::vector<std::vector<Slice>> slices(threadCount);
    std::vector<int64_t> freeNs(threadCount, 100'000);
    std::vector<detail::Dependency> dependencies;
    for (JobIndex index = 0; index < jobCount; ++index) {
        const auto thread = static_cast<ThreadIndex>(std::ranges::min_element(freeNs) - freeNs.begin());
        const int64_t startNs = freeNs[thread] + 20 + below(200);
        const int64_t endNs = freeNs[thread] = startNs + std::llround(100 * std::pow(500, below(1000) / 1000.0));
        const NameIndex name = 1 + below(kNames);
        const ThreadIndex owner = index % 5 == 0 ? (thread + 1 + below(threadCount - 1)) % threadCount : thread;
        const int64_t readyNs = startNs - 10 - below(40'000);
        made.jobs.push_back({.submitNs = readyNs - below(40'000),
                             .readyNs = readyNs,
                             .name = name,
                             .submitThread = owner,
                             .readyThread = owner,
                             .number = index + 1,
                             .outcome = index % 50'000 == 777 ? JobOutcome::Failed : JobOutcome::Completed,
                             .queue = JobQueue::Local});
        slices[thread].push_back({.startNs = startNs, .endNs = endNs, .name = name, .thread = thread, .job = index});
        if (index % 4 == 0) {
            slices[thread].push_back({.startNs = startNs + 10,
                                      .endNs = endNs - 10,
                                      .name = 1 + below(kNames),
                                      .thread = thread,
                                      .job = index,
                                      .kind = SliceKind::Scope});
        }
        if (owner != thread) made.steals.push_back({startNs - 5, index, thread, owner});
        if (index >= 400) dependencies.push_back({index - 200 - below(200), index});
        if (index % jobsInFrame == 0) made.frameMarks.push_back(startNs);
    }
    const JobIndex middle = jobCount / 2;
    std::erase_if(dependencies, [&](const detail::Dependency& each) { return each.consumer == middle; });
    for (uint64_t each = 0; each < kMadeUpPrerequisites; ++each) {
        dependencies.push_back({static_cast<JobIndex>(each * (middle - 200) / kMadeUpPrerequisites), middle});
    }
    for (std::vector<Slice>& ofThread : slices) {
        made.slices.insert(made.slices.end(), ofThread.begin(), ofThread.end());
        ofThread = {};
    }
    detail::ArrangeSlices(made);
    detail::LinkJobs(made, std::move(dependencies));
    return made;
}

}  // namespace chika::viewer
