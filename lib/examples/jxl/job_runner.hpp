// Runs libjxl's loops on a JobSystem:
//
//     JxlDecoderSetParallelRunner(decoder, example::RunOnJobs, &jobs);
#pragma once

#include <chika/jobs.hpp>

#include <jxl/parallel_runner.h>

#include <algorithm>

namespace example {

// Not ParallelForAndWait, which sizes ranges by what its call site's items cost before: every loop of libjxl's comes
// through this one, and an item may be one row or a whole block of the picture.
template <class Body>
void RunInHalves(chika::jobs::JobSystem& jobs, uint32_t begin, uint32_t end, const Body& body) {
    if (end - begin == 1) return body(begin);
    const uint32_t middle = begin + (end - begin) / 2;
    chika::jobs::ParallelInvoke(
        jobs, "libjxl", [&] { RunInHalves(jobs, begin, middle, body); }, [&] { RunInHalves(jobs, middle, end, body); });
}

// libjxl keeps scratch data for each thread number, and none of its items waits, so ThreadIndex serves as that number.
inline JxlParallelRetCode RunOnJobs(void* system, void* work, JxlParallelRunInit init, JxlParallelRunFunction runItem,
                                    uint32_t begin, uint32_t end) {
    auto& jobs = *static_cast<chika::jobs::JobSystem*>(system);
    const uint32_t threads = jobs.GetWorkerCount() + 1;
    // A caller that is neither the main thread nor a worker has no index, yet runs the items if they are refused.
    const bool isOutside = jobs.ThreadIndex() == chika::jobs::kNoThreadIndex;
    if (const JxlParallelRetCode error = init(work, threads + (isOutside ? 1 : 0))) return error;
    const auto run = [&](uint32_t item) { runItem(work, item, std::min(jobs.ThreadIndex(), threads)); };
    if (begin < end) RunInHalves(jobs, begin, end, run);
    return 0;
}

}  // namespace example
