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
    Stalled,
    LongJobOnWorker,
    SlowScope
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

// Ranked by the time that each remedy would save in hitches, and then in the median frame. Empty where nothing is
// wrong, for another tool's trace, and if the capture is disturbed.
std::vector<Advice> Advise(const Trace& trace, const Analysis& analysis, const SchedulerCosts& costs = {});

// If so much of the range is preemption that the capture says little about the program: a sentence that says so.
std::string WhyDisturbed(const Trace& trace, const Analysis& analysis);

// What the trace lacks, and so what its analysis cannot tell.
std::vector<std::string> Limitations(const Trace& trace);

}  // namespace chika::trace
