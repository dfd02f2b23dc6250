#pragma once

#include "platform/assert.hpp"
#include "platform/fiber.hpp"
#include "platform/float_modes.hpp"

#include <cstdint>
#include <utility>

namespace chika::jobs::detail {

// A stack that a thread can switch to: either a fiber from a FiberPool, or the thread's own.
class Stack {
public:
    // Unique in the process, or 0 for a thread's own stack.
    [[nodiscard]] uint64_t Id() const { return m_id; }
    // What a fiber is to serve when it is next entered.
    [[nodiscard]] void* User() const { return m_user; }
    void AssignTo(void* user) { m_user = user; }

private:
    friend class FiberPool;
    friend class ThreadStacks;
    friend struct DebuggerLayout;

    platform::Fiber m_fiber;
    uint64_t m_id = 0;
    void* m_user = nullptr;
    Stack* m_nextUnused = nullptr;
    Stack* m_olderMade = nullptr;
    Stack* m_newerMade = nullptr;
};

// Room for the scheduler's own calls between the check for room and the job, and for what the operating system puts at
// the top of a stack.
constexpr size_t kSchedulerFrames = size_t{16} << 10;

// The stack pointers at which a job may start with its full allowance.
class StackRoom {
public:
    StackRoom() = default;
    StackRoom(platform::StackBounds bounds, size_t allowance)
        : m_lowest(bounds.low + allowance + kSchedulerFrames),
          m_size(bounds.high > m_lowest ? bounds.high - m_lowest : 0) {}

    [[nodiscard]] bool Contains(uintptr_t pointer) const { return pointer - m_lowest < m_size; }

private:
    uintptr_t m_lowest = 0;
    uintptr_t m_size = 0;
};

// Which stack a thread is on. There is one of these for the thread, however many job systems it serves.
class ThreadStacks {
public:
    // Call this on the thread that is to use this object from now on, while that thread is on its own stack.
    void Settle() {
        CHIKA_ASSERT(IsOnOwn());
        m_ownBounds = platform::ThreadStackBounds();
    }

    [[nodiscard]] Stack& Current() const { return *m_current; }
    [[nodiscard]] bool IsOnOwn() const { return m_current == &m_own; }
    [[nodiscard]] bool IsOwn(const Stack* stack) const { return stack == &m_own; }
    [[nodiscard]] platform::StackBounds BoundsOf(const Stack& stack) const {
        return stack.m_id == 0 ? m_ownBounds : stack.m_fiber.Bounds();
    }

    // A worker runs its scheduling loop on its own stack. Between these two calls, that stack is known by the Stack
    // that this returns. IsOnOwn is then false, because it tells of the program's own code and not of the memory.
    Stack& BeginLoopOnOwn() { return *(m_current = &m_loopOnOwn); }
    void EndLoopOnOwn() { m_current = &m_own; }

    // Any thread.
    void ShowToLeakChecker() const { platform::Fiber::ShowToLeakChecker(m_ownBounds); }

    void SwitchTo(Stack& to) {
        CHIKA_ASSERT(&to != m_current);
        platform::Fiber::Switch(std::exchange(m_current, &to)->m_fiber, to.m_fiber);
    }

    // These two go around a call from the program's own code that may switch stacks. The outermost such call saves the
    // thread's floating-point modes, and a job on a fiber starts with those.
    void BeginCall() {
        if (IsOnOwn() && m_callsOnOwn++ == 0) m_ownModes = platform::FloatModes::Read();
    }
    void EndCall() {
        if (IsOnOwn()) --m_callsOnOwn;
    }
    void InstallOwnModes() const { m_ownModes.Install(); }

private:
    friend struct DebuggerLayout;

    Stack m_own;
    Stack m_loopOnOwn;
    Stack* m_current = &m_own;
    platform::StackBounds m_ownBounds;
    platform::FloatModes m_ownModes = platform::FloatModes::Read();
    uint32_t m_callsOnOwn = 0;
};

}  // namespace chika::jobs::detail
