#pragma once

#include "core/runtime.hpp"

namespace chika::jobs::detail {

// A call from outside the system's jobs in which the main thread or a worker may run some. While one is open on the
// main thread, workers know that it is minding its deque, and it serves this system in full whatever else it serves.
class OuterCall {
public:
    explicit OuterCall(Context& context, Entry awaited = 0) : m_context(context) {
        context.thread->stacks.BeginCall();
        context.openCalls.store(context.openCalls.load(kRelaxed) + 1, kRelaxed);
        if (context.role != Role::Main) return;
        context.idle.store(false, kRelaxed);
        if (context.thread->stacks.IsOnOwn()) {
            m_awaitedBefore = context.awaitedOutsideJobs.load(kRelaxed);
            context.awaitedOutsideJobs.store(awaited, kRelaxed);
        }
    }
    OuterCall(const OuterCall&) = delete;
    OuterCall& operator=(const OuterCall&) = delete;
    ~OuterCall() {
        HostThread& thread = *m_context.thread;
        thread.stacks.EndCall();
        const uint32_t left = m_context.openCalls.load(kRelaxed) - 1;
        m_context.openCalls.store(left, kRelaxed);
        if (m_context.role != Role::Main) return;
        if (left == 0 || thread.IsShared()) m_context.idle.store(true, kRelaxed);
        if (thread.stacks.IsOnOwn()) m_context.awaitedOutsideJobs.store(m_awaitedBefore, kRelaxed);
    }

private:
    Context& m_context;
    Entry m_awaitedBefore = 0;
};

}  // namespace chika::jobs::detail
