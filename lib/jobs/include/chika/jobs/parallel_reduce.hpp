// Loops with a result. Each chunk fills an output of its own and the outputs are joined in chunk order, so the result
// is the same, bit for bit, at any worker count. These calls wait; if the loop is refused they run it serially.
#pragma once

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

constexpr ParallelForRange ChunkAt(uint32_t chunk, uint32_t count, uint32_t grain) {
    const uint32_t size = std::max<uint32_t>(grain, 1);
    const uint32_t begin = chunk * size;
    return {begin, begin + std::min<uint32_t>(size, count - begin), chunk};
}

template <class F>
void RunChunks(JobSystem& jobs, uint32_t count, uint32_t grain, JobName name, const F& body, JobOptions options) {
    options.detached = false;
    ScopedJob loop(jobs, ParallelFor(jobs, count, grain, name, body, options));
    if (loop.IsValid()) {
        loop.Wait();
        return;
    }
    for (uint32_t chunk = 0; chunk < ChunkCount(count, grain); ++chunk) body(ChunkAt(chunk, count, grain));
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
[[nodiscard]] T ParallelReduce(JobSystem& jobs, uint32_t count, uint32_t grain, JobName name, T initial, Map map,
                               Combine combine, JobOptions options = {}) {
    std::vector<std::optional<T>> partials(ChunkCount(count, grain));
    const auto body = [&](ParallelForRange range) { partials[range.chunkIndex].emplace(map(range)); };
    detail::RunChunks(jobs, count, grain, name, body, options);
    for (auto& partial : partials) initial = combine(std::move(initial), std::move(*partial));
    return initial;
}

// Calls `produce(ParallelForRange, std::vector<T>& output)` for each chunk, and returns what they appended, in order.
template <class T, class Produce>
[[nodiscard]] std::vector<T> ParallelCollect(JobSystem& jobs, uint32_t count, uint32_t grain, JobName name,
                                             Produce produce, JobOptions options = {}) {
    std::vector<std::vector<T>> outputs(ChunkCount(count, grain));
    const auto body = [&](ParallelForRange range) {
        // A local, because neighbouring vectors share a cache line that every push_back would write.
        std::vector<T> output;
        produce(range, output);
        outputs[range.chunkIndex] = std::move(output);
    };
    detail::RunChunks(jobs, count, grain, name, body, options);
    return MergeChunks(std::move(outputs));
}

}  // namespace chika::jobs
