// Loops with a result. Each chunk fills an output of its own and the outputs are joined in chunk order, so the result
// is the same, bit for bit, at any worker count. These calls wait; if the loop is refused they run it serially.
#pragma once

#include <chika/jobs/detail/buffer.hpp>
#include <chika/jobs/detail/run_in_place.hpp>
#include <chika/jobs/parallel_for.hpp>
#include <chika/jobs/scoped_job.hpp>

#include <algorithm>
#include <cstdint>
#include <iterator>
#include <optional>
#include <utility>
#include <vector>

namespace chika::jobs {

namespace detail {

// `grain` is at least 1.
constexpr ParallelForRange ChunkAt(uint32_t chunk, uint32_t count, uint32_t grain) {
    const uint32_t begin = chunk * grain;
    return {begin, begin + std::min<uint32_t>(grain, count - begin), chunk};
}

// The system's, or the default one if it is not running.
JobAllocator AllocatorOf(const JobSystem& jobs);

// Calls `join(map(chunk))` for each chunk in order, with the calls to `map` side by side.
template <class Output, class Map, class Join>
JobResult<> MapAndJoin(JobSystem& jobs, ItemCount count, ItemCount grain, JobName name, JobOptions options,
                       const Map& map, const Join& join) {
    JobResult<> result;
    if (count.IsTooLarge()) {
        FailForCount(&result);
        return result;
    }
    const uint32_t chunks = ChunkCount(count, grain);
    Buffer<std::optional<Output>> outputs(AllocatorOf(jobs));
    JobHandle handle;
    if (outputs.Assign(chunks)) {
        const auto body = [&](ParallelForRange range) { outputs[range.chunkIndex].emplace(map(range)); };
        SmallJobFunction function(ChunkCallableTag{}, body);
        options.detached = false;
        const Label label{Traits(options, JobKind::Loop).AsQuietChild(), name.Id<Map>()};
        handle = SubmitLoop(jobs, {}, function, label, count.Clamped(), FixedGrain(grain));
    }
    if (ScopedJob loop(jobs, handle); loop.IsValid()) {
        result = loop.WaitForResult();
        for (uint32_t chunk = 0; chunk < chunks && !result.GetFailure(); ++chunk) join(std::move(*outputs[chunk]));
        return result;
    }
    for (uint32_t chunk = 0; chunk < chunks; ++chunk) {
        std::optional<Output> output;
        const auto mapOne = [&] { output.emplace(map(ChunkAt(chunk, count.Clamped(), FixedGrain(grain)))); };
        if (Failure failure = RunInPlace(&jobs, mapOne)) return {WaitResult::Failed, std::move(failure)};
        join(std::move(*output));
    }
    return result;
}

}  // namespace detail

// Joins outputs that were indexed by chunkIndex.
template <class T>
[[nodiscard]] std::vector<T> MergeChunks(std::vector<std::vector<T>> outputs) {
    size_t total = 0;
    for (const auto& output : outputs) total += output.size();
    std::vector<T> merged;
    merged.reserve(total);
    for (auto& output : outputs) std::move(output.begin(), output.end(), std::back_inserter(merged));
    return merged;
}

// combine(...combine(combine(initial, map(chunk 0)), map(chunk 1))...), with the calls to `map` in parallel.
template <class T, class Map, class Combine>
JobResult<T> TryParallelReduce(JobSystem& jobs, ItemCount count, ItemCount grain, JobName name, T initial, Map map,
                               Combine combine, JobOptions options = {}) {
    const auto mapChunk = [&](ParallelForRange range) -> decltype(auto) { return map(range); };
    const auto join = [&](T&& partial) { initial = combine(std::move(initial), std::move(partial)); };
    JobResult<> result = detail::MapAndJoin<T>(jobs, count, grain, name, options, mapChunk, join);
    if (!result) return {result.Result(), result.GetFailure()};
    return JobResult<T>(std::move(initial));
}

template <class T, class Map, class Combine>
[[nodiscard]] T ParallelReduce(JobSystem& jobs, ItemCount count, ItemCount grain, JobName name, T initial, Map map,
                               Combine combine, JobOptions options = {}) {
    return TryParallelReduce<T, Map&, Combine&>(jobs, count, grain, name, std::move(initial), map, combine, options)
        .Take();
}

// Calls `produce(ParallelForRange, std::vector<T>& output)` for each chunk, and returns what they appended, in order.
template <class T, class Produce>
JobResult<std::vector<T>> TryParallelCollect(JobSystem& jobs, ItemCount count, ItemCount grain, JobName name,
                                             Produce produce, JobOptions options = {}) {
    const auto mapChunk = [&](ParallelForRange range) {
        std::vector<T> output;
        detail::CallAndDiscard(produce, range, output);
        return output;
    };
    std::vector<std::vector<T>> outputs;
    const auto join = [&](std::vector<T>&& output) { outputs.push_back(std::move(output)); };
    JobResult<> result = detail::MapAndJoin<std::vector<T>>(jobs, count, grain, name, options, mapChunk, join);
    if (!result) return {result.Result(), result.GetFailure()};
    return JobResult<std::vector<T>>(MergeChunks(std::move(outputs)));
}

template <class T, class Produce>
[[nodiscard]] std::vector<T> ParallelCollect(JobSystem& jobs, ItemCount count, ItemCount grain, JobName name,
                                             Produce produce, JobOptions options = {}) {
    return TryParallelCollect<T, Produce&>(jobs, count, grain, name, produce, options).Take();
}

}  // namespace chika::jobs
