#pragma once

#include <chika/jobs/job_system.hpp>

#include <new>

namespace chika::jobs::detail {

class RuntimeHolder;

// The library's way into its own public types.
struct Access {
    // A template, since std::launder needs the complete type.
    template <class Holder = RuntimeHolder>
    static Holder& HolderOf(const JobSystem& jobs) {
        return *std::launder(reinterpret_cast<Holder*>(jobs.m_holder));
    }
    static JobHandle Submit(JobSystem& jobs, SmallJobFunction& function, Label label) {
        return jobs.Submit(function, label);
    }
    static void RunChunk(SmallJobFunction& function, ParallelForRange chunk) {
        function.m_ops->invoke(function.m_storage, &chunk);
    }
    static const CallableOps* MoveInto(SmallJobFunction& function, void* storage) { return function.MoveInto(storage); }
};

}  // namespace chika::jobs::detail
