// What a thread does when too many jobs are parked: see "Running short of fibers" in PROTOCOL.md.
#pragma once

#include "wait/standstill.hpp"

#include <optional>

namespace chika::jobs::detail {

// Makes a new fiber for a stack that is parking. Returns null if the operating system refuses.
Stack* MakeFiber(Context& context);

// For the scheduling loop, as it starts on a fiber. If the thread is using up fibers too fast, this gives its parked
// jobs a moment to resume before it starts yet another.
void PauseIfUsingUpFibers(Context& context);

// A thread that must park, and for which the operating system has refused a fiber.
class FiberShortage {
public:
    explicit FiberShortage(Context& context);
    FiberShortage(const FiberShortage&) = delete;
    FiberShortage& operator=(const FiberShortage&) = delete;
    ~FiberShortage();

    // Returns a woken stack that the thread may resume, or null.
    [[nodiscard]] Stack* TakeWokenStack() const;
    // For when there is neither such a stack nor a fiber. It waits a little, or aborts if there never will be.
    void Wait();

private:
    Context& m_context;
    std::optional<Standstill> m_standstill;
};

}  // namespace chika::jobs::detail
