#pragma once

#include "system/runtime_holder.hpp"
#include "wait/pump.hpp"

namespace chika::jobs::detail {

// A Wait by a thread that is not bound to the holder. It may turn out to be a member all the same. See wait/wait.hpp
// for `result`.
void WaitUnbound(RuntimeHolder& holder, JobHandle job, JobResult<>* result, uint64_t timeout = kNoTimeout);

// The isolation of a thread that is no member of the system. The thread sleeps in its waits, so this only tells the
// threads that help with its work to take care.
class OutsideIsolation {
public:
    explicit OutsideIsolation(RuntimeHolder& holder);
    OutsideIsolation(const OutsideIsolation&) = delete;
    OutsideIsolation& operator=(const OutsideIsolation&) = delete;
    ~OutsideIsolation();

private:
    RuntimeHolder& m_holder;
    ThreadLocals::Isolated m_outer;
};

}  // namespace chika::jobs::detail
