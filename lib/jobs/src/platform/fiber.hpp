#pragma once

#include "platform/threads.hpp"

#include <cstddef>
#include <memory>

namespace chika::jobs::platform {

// A stack, and the place where its code stopped.
class Fiber {
public:
    // Stands for whatever stack is running when it is first switched from.
    Fiber();
    // A new stack with a guard page. `entry` runs at the first switch, and never returns. Throws std::bad_alloc.
    Fiber(size_t bytes, void (*entry)(void*), void* argument);
    ~Fiber();

    // Suspends the caller as `from`, until something switches back to it.
    static void Switch(Fiber& from, Fiber& to) noexcept;

    struct State;

private:
    std::unique_ptr<State> m_state;
};

}  // namespace chika::jobs::platform
