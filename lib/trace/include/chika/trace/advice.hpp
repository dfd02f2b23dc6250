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
    std::string subject{};  // the job, loop or lock, or "A:B" for a dependency; empty for the whole run
    std::string gain{};     // how much time the remedy would save, or why that cannot be predicted
    // The predicted saving in a typical frame that has the problem, or in the whole range if it has no frames.
    std::optional<int64_t> gainNs{};
};

// Returns advice, ranked first by the time that each remedy would save in hitches, and then by the time that it would
// save in the median frame. The list is empty if nothing is wrong, if the trace comes from another tool, or if the run
// was disturbed (see WhyDisturbed).
std::vector<Advice> Advise(const Trace& trace, const Analysis& analysis, const SchedulerCosts& costs = {});

// Returns a warning if the threads were preempted so much that the capture says little about the program. Otherwise
// returns an empty string.
std::string WhyDisturbed(const Trace& trace, const Analysis& analysis);

// Returns notes on what the trace lacks, and on what the analysis therefore cannot tell.
std::vector<std::string> Limitations(const Trace& trace);

}  // namespace chika::trace
