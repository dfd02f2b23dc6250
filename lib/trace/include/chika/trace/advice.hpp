#pragma once

#include <chika/trace/analysis.hpp>
#include <chika/trace/predict.hpp>

namespace chika::trace {

enum class AdviceTopic : uint8_t { JobsTooFine, WorkersIdle, QueueBottleneck, TooManySteals, ParallelDidNotPay };

struct Advice {
    AdviceTopic topic = AdviceTopic::JobsTooFine;
    std::string finding;
    std::string evidence;  // may quote names from the trace
    std::string remedy;
};

// Empty where nothing is wrong, and for another tool's trace.
std::vector<Advice> Advise(const Trace& trace, const Analysis& analysis, const SchedulerCosts& costs = {});

// What the trace lacks, and so what its analysis cannot tell.
std::vector<std::string> Limitations(const Trace& trace);

}  // namespace chika::trace
