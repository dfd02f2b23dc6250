#pragma once

#include "core/execute.hpp"

namespace chika::jobs::detail {

// While it lives, the thread's calls are a part of `job`, which may be null, and what fails in them goes to `failure`.
class PartScope {
public:
    CHIKA_INLINE PartScope(Context& context, Slot* job, Traits routing, FirstFailure& failure)
        : m_context(context),
          m_frame{{context.frame, job, PartTraits(*context.frame, routing), context.frame->depth + 1}, &failure} {
        context.frame = &m_frame;
    }
    PartScope(const PartScope&) = delete;
    PartScope& operator=(const PartScope&) = delete;
    CHIKA_INLINE ~PartScope() {
        CHIKA_ASSERT(m_context.frame == &m_frame);
        m_context.frame = m_frame.below;
        if (m_frame.waitedTicks != 0) m_frame.below->waitedTicks += m_frame.waitedTicks;
    }

private:
    // Waits in it are timed if those of the job beneath are.
    CHIKA_INLINE static Traits PartTraits(const Frame& below, Traits routing) {
        return routing.RoutingAs(JobKind::Part).WithWeight(below.slot != nullptr ? below.traits.Weight() : 0);
    }

    Context& m_context;
    PartFrame m_frame;
};

template <class Run>
CHIKA_INLINE void RunKeepingFailure(Context& context, FirstFailure& failure, Run run) noexcept {
    const Frame* top = context.frame;
    Guarded(run, [&] {
        RefuseSkippedFrames(context, top);
        failure.Offer(Failure(std::current_exception()));
    });
}

}  // namespace chika::jobs::detail
