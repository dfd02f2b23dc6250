#pragma once

#include "system/runtime_holder.hpp"

namespace chika::jobs::detail {

// A call in which an attached thread may run jobs. Between such calls the thread reaches the system as any outside
// thread does, through a lease, so that a Shutdown need not wait for it. During one it uses its own context, and the
// Shutdown waits for the call to end.
class AttachedCall {
public:
    explicit AttachedCall(RuntimeHolder& holder);
    AttachedCall(const AttachedCall&) = delete;
    AttachedCall& operator=(const AttachedCall&) = delete;
    ~AttachedCall();

    // False if the calling thread is not attached to this system, or is in such a call already.
    explicit operator bool() const { return m_context != nullptr; }
    Context& operator*() const { return *m_context; }

private:
    Context* m_context = nullptr;
    Binding m_before;
};

}  // namespace chika::jobs::detail
