#include "wait/yielding.hpp"

#include "wait/parking.hpp"

namespace chika::jobs::detail {

void YieldToUrgentWork(Context& context, Traits running) noexcept {
    if (running.Priority() == JobPriority::High || !MayStepAside(context)) return;
    for (uint32_t turns = 0; turns < FairTurns::kJobsBetween; ++turns) {
        const Entry entry = TakeHighPriorityEntry(context);
        if (entry == 0 && !context.Thread().Woken().Has(Waiter::Rank::Urgent)) return;
        YieldTo(context, entry);
    }
}

}  // namespace chika::jobs::detail
