#pragma once

#include "worker/runtime.hpp"

namespace chika::jobs::detail {

// A call that comes from outside the system's jobs, and in which the thread may run some: a Wait in the program's main
// loop, for example. While one is open on the main thread, workers know that the main thread is looking after its own
// deque. A thread with several systems also serves this one in full meanwhile.
class OuterCall {
public:
    explicit OuterCall(Context& context, Entry awaited = 0) : m_context(context) {
        context.Thread().Stacks().BeginCall();
        context.m_openCalls.store(context.OpenCalls() + 1, kRelaxed);
        if (!context.IsProgramsThread()) return;
        context.SetIdle(false);
        if (context.Thread().Stacks().IsOnOwn()) {
            m_awaitedBefore = context.AwaitedOutsideJobs();
            context.m_awaitedOutsideJobs.store(awaited, kRelaxed);
        }
    }
    OuterCall(const OuterCall&) = delete;
    OuterCall& operator=(const OuterCall&) = delete;
    ~OuterCall() {
        HostThread& thread = m_context.Thread();
        thread.Stacks().EndCall();
        const uint32_t left = m_context.OpenCalls() - 1;
        m_context.m_openCalls.store(left, kRelaxed);
        if (!m_context.IsProgramsThread()) return;
        if (left == 0 || thread.IsShared()) m_context.SetIdle(true);
        if (thread.Stacks().IsOnOwn()) m_context.m_awaitedOutsideJobs.store(m_awaitedBefore, kRelaxed);
    }

private:
    Context& m_context;
    Entry m_awaitedBefore = 0;
};

}  // namespace chika::jobs::detail
