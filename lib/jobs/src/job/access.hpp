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
    static const CallableOps* MoveInto(SmallJobFunction& function, void* storage) { return function.MoveInto(storage); }
};

}  // namespace chika::jobs::detail
