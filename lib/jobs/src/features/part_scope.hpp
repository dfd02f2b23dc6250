#pragma once

#include "worker/run_entry.hpp"

namespace chika::jobs::detail {

// While it lives, the thread's calls are a part of `job`, which may be null, and what fails in them goes to `failure`.
class PartScope {
public:
    CHIKA_INLINE PartScope(Context& context, Slot* job, Label label, FirstFailure& failure)
        : m_context(context),
          m_activation(context.Calls().Top(), job, {PartTraits(context.Calls().Top(), label.traits), label.name},
                       failure) {
        context.Calls().Push(m_activation);
    }
    PartScope(const PartScope&) = delete;
    PartScope& operator=(const PartScope&) = delete;
    CHIKA_INLINE ~PartScope() {
        m_context.Calls().Pop(m_activation);
        if (m_activation.WaitedTicks() != 0) m_activation.Below()->AddWaitedTicks(m_activation.WaitedTicks());
    }

private:
    // Waits in it are timed if those of the job beneath are.
    CHIKA_INLINE static Traits PartTraits(const Activation& below, Traits routing) {
        return routing.RoutingAs(JobKind::Part).WithWeight(below.Job() != nullptr ? below.GetTraits().Weight() : 0);
    }

    Context& m_context;
    PartActivation m_activation;
};

template <class Run>
CHIKA_INLINE void RunKeepingFailure(Context& context, FirstFailure& failure, Run run) noexcept {
    const Activation& top = context.Calls().Top();
    Guarded(run, [&] {
        AbortIfActivationsSkipped(context, top);
        failure.Offer(Failure(std::current_exception()));
    });
}

}  // namespace chika::jobs::detail
