// What the scheduler notes about a job's name as it runs, and as it is waited for: see "Learning from the last frame"
// in PROTOCOL.md.
#pragma once

#include "worker/runtime.hpp"

namespace chika::jobs::detail {

// A measured job has run on this thread for `ticks`, and has yet to end. `busyTicks` is the longest that it could have
// kept the thread from anything else.
void LearnFromRun(Context& context, const Slot& slot, uint64_t ticks, uint64_t busyTicks);

// This thread is about to wait for a measured job.
void LearnFromWait(Context& context, const Slot& slot, JobHandle job);

// The running job is about to signal a counter.
void LearnFromSignal(Context& context, JobHandle counter);

// The rank in a shared queue of a job with that much work ahead of it. Waiting slowly adds to it, so that no job
// starves.
inline uint64_t RankFor(float pathTicks, uint64_t now) {
    constexpr uint64_t kMiddle = uint64_t{1} << 62;
    constexpr uint64_t kWaitingForEachTickOfPath = 16;
    return kMiddle + static_cast<uint64_t>(std::min(pathTicks, 1e15F)) - now / kWaitingForEachTickOfPath;
}

}  // namespace chika::jobs::detail
