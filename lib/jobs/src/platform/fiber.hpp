#pragma once

#include "platform/exception_state.hpp"
#include "platform/threads.hpp"

#include <cstddef>

namespace chika::jobs::platform {

// A stack, and the place where its code stopped. A new one stands for whatever stack it is first switched from.
class Fiber {
public:
    // With each stack comes this much memory for the object that holds its Fiber.
    static constexpr size_t kRecordSize = 256;

    // Maps a stack and returns that memory, or null if the system has none. The stack has a guard below it.
    static void* MapStack(size_t bytes);
    static void UnmapStack(void* record, size_t bytes);

    // For a Fiber in such a record. `entry` runs at the first switch, is given the record, and never returns.
    [[nodiscard]] bool Start(void* record, size_t bytes, void (*entry)(void*));
    void Stop();

    // Suspends the caller as `from`, with its floating-point modes and its exceptions in flight, until something
    // switches back to it.
    static void Switch(Fiber& from, Fiber& to) noexcept;

    // LeakSanitizer scans only the stacks that threads are on, and would take what the others hold for lost.
    static void ShowToLeakChecker(StackBounds stack);

    // Known by the time that `entry` runs.
    [[nodiscard]] StackBounds Bounds() const { return m_bounds; }

private:
    static void Enter(void* self);
    void Arrive();

    void* m_handle = nullptr;  // the saved stack pointer, or Windows' fiber. First, for the debugger
    StackBounds m_bounds;
    void (*m_entry)(void*) = nullptr;
    void* m_record = nullptr;
    ExceptionState m_exceptions;

    // For the sanitizers.
    Fiber* m_previous = nullptr;
    void* m_fakeStack = nullptr;
    void* m_tsanFiber = nullptr;
};

}  // namespace chika::jobs::platform
