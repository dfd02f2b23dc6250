#pragma once

#include <chika/jobs/item_count.hpp>
#include <chika/jobs/job_system.hpp>

#include <cstdint>
#include <utility>

namespace chika::jobs {

// In place of a grain: the library chooses the ranges, and `chunkIndex` means nothing.
struct AutoGrain {
    explicit AutoGrain() = default;
};
constexpr AutoGrain kAutoGrain{};

namespace detail {

// A grain of 0 is the automatic one.
JobHandle SubmitLoop(JobSystem& jobs, Prerequisites prerequisites, SmallJobFunction& function, Label label,
                     uint32_t count, uint32_t grain);
// For a count of 2^32 or more. With no `result` it throws JobUsageError.
void FailForCount(JobResult<>* result);
JobHandle RefuseForCount(bool throws);

constexpr uint32_t FixedGrain(ItemCount grain) {
    return grain.Clamped() == 0 ? 1 : grain.Clamped();
}

template <class F>
CHIKA_INLINE JobHandle ScheduleLoop(JobSystem& jobs, Prerequisites prerequisites, ItemCount count, uint32_t grain,
                                    JobName name, F&& callable, JobOptions options) {
    static_assert(std::is_invocable_v<std::decay_t<F>&, ParallelForRange>, "the callable takes a ParallelForRange");
    if (count.IsTooLarge()) return RefuseForCount(kHasExceptions);
    SmallJobFunction function(ChunkCallableTag{}, std::forward<F>(callable));
    return SubmitLoop(jobs, prerequisites, function, LabelFor<F>(name, options, JobKind::Loop), count.Clamped(), grain);
}

}  // namespace detail

// A grain below 1 means 1.
constexpr uint32_t ChunkCount(ItemCount count, ItemCount grain) {
    return count.Clamped() == 0 ? 0 : (count.Clamped() - 1) / detail::FixedGrain(grain) + 1;
}

// Schedules one job that calls `callable(ParallelForRange)` for each chunk, from several threads at once, and returns
// without waiting. Chunk i is [i * grain, min(count, (i + 1) * grain)) at every worker count. If a chunk fails, the
// other threads finish only the chunks that they have taken already, which is up to 64 each, and then the loop fails.
//
// A negative count is none. One of 2^32 or more throws JobUsageError, or without exceptions is refused.
template <class F>
[[nodiscard]] CHIKA_INLINE JobHandle ParallelFor(JobSystem& jobs, Prerequisites prerequisites, ItemCount count,
                                                 ItemCount grain, JobName name, F&& callable, JobOptions options = {}) {
    return detail::ScheduleLoop(jobs, prerequisites, count, detail::FixedGrain(grain), name, std::forward<F>(callable),
                                options);
}

template <class F>
[[nodiscard]] CHIKA_INLINE JobHandle ParallelFor(JobSystem& jobs, ItemCount count, ItemCount grain, JobName name,
                                                 F&& callable, JobOptions options = {}) {
    return ParallelFor(jobs, Prerequisites{}, count, grain, name, std::forward<F>(callable), options);
}

template <class F>
[[nodiscard]] CHIKA_INLINE JobHandle ParallelFor(JobSystem& jobs, Prerequisites prerequisites, ItemCount count,
                                                 AutoGrain /*tag*/, JobName name, F&& callable,
                                                 JobOptions options = {}) {
    return detail::ScheduleLoop(jobs, prerequisites, count, 0, name, std::forward<F>(callable), options);
}

template <class F>
[[nodiscard]] CHIKA_INLINE JobHandle ParallelFor(JobSystem& jobs, ItemCount count, AutoGrain /*tag*/, JobName name,
                                                 F&& callable, JobOptions options = {}) {
    return detail::ScheduleLoop(jobs, {}, count, 0, name, std::forward<F>(callable), options);
}

}  // namespace chika::jobs
