#pragma once

#include <chika/trace/analysis.hpp>
#include <chika/trace/predict.hpp>

namespace chika::trace {

enum class AdviceTopic : uint8_t {
    JobsTooFine,
    WorkersIdle,
    QueueBottleneck,
    TooManySteals,
    ParallelDidNotPay,
    LongJobOnMainThread,
    OneJobDominates,
    UnevenChunks,
    LockContention,
    NeedlessDependency,
    Stalled
};

struct Advice {
    AdviceTopic topic = AdviceTopic::JobsTooFine;
    // Each text may quote names from the trace.
    std::string finding;
    std::string evidence;
    std::string remedy;
    std::string subject{};  // the job, loop or lock, or "A:B" for a dependency; empty if it is about the whole
    std::string gain{};     // what the remedy would bring, or why that cannot be told
    // Predicted for the typical frame that has the problem, or for the range if that holds no frames.
    std::optional<int64_t> gainNs{};
};

// What costs most comes first. Empty where nothing is wrong, and for another tool's trace.
std::vector<Advice> Advise(const Trace& trace, const Analysis& analysis, const SchedulerCosts& costs = {});

// What the trace lacks, and so what its analysis cannot tell.
std::vector<std::string> Limitations(const Trace& trace);

}  // namespace chika::trace
