#pragma once

namespace chika::profiler::detail {

// Returns a singleton that is never destroyed, because threads and static destructors may record while the process
// exits.
template <class T>
T& Immortal() {
    static T& instance = *new T;
    return instance;
}

}  // namespace chika::profiler::detail
