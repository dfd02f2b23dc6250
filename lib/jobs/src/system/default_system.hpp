#pragma once

#include <atomic>

namespace chika::jobs {
class JobSystem;

namespace detail {
// The system that fences use.
inline constinit std::atomic<JobSystem*> g_defaultSystem = nullptr;
}  // namespace detail

}  // namespace chika::jobs
