#pragma once

#include <chika/jobs/job_system.hpp>

#include <cstdint>
#include <utility>

namespace chika::jobs {

namespace detail {
JobHandle SubmitLoop(JobSystem& jobs, Prerequisites prerequisites, SmallJobFunction& function, Label label,
                     uint32_t count, uint32_t grain);
}

// A grain of 0 means 1.
constexpr uint32_t ChunkCount(uint32_t count, uint32_t grain) {
    return count == 0 ? 0 : (count - 1) / (grain == 0 ? 1 : grain) + 1;
}

// Schedules one job that calls `callable(ParallelForRange)` for each chunk, from several threads at once, and returns
// without waiting. Chunk i is [i * grain, min(count, (i + 1) * grain)) at every worker count. If a chunk throws, no
// more start, and the loop fails once those running have ended.
template <class F>
[[nodiscard]] CHIKA_INLINE JobHandle ParallelFor(JobSystem& jobs, Prerequisites prerequisites, uint32_t count,
                                                 uint32_t grain, JobName name, F&& callable, JobOptions options = {}) {
    static_assert(std::is_invocable_v<std::decay_t<F>&, ParallelForRange>, "the callable takes a ParallelForRange");
    SmallJobFunction function(detail::ChunkCallableTag{}, std::forward<F>(callable));
    return detail::SubmitLoop(jobs, prerequisites, function, detail::LabelFor<F>(name, options, detail::JobKind::Loop),
                              count, grain);
}

template <class F>
[[nodiscard]] CHIKA_INLINE JobHandle ParallelFor(JobSystem& jobs, uint32_t count, uint32_t grain, JobName name,
                                                 F&& callable, JobOptions options = {}) {
    return ParallelFor(jobs, Prerequisites{}, count, grain, name, std::forward<F>(callable), options);
}

}  // namespace chika::jobs
