#pragma once

#include "platform/assert.hpp"
#include "platform/fiber.hpp"
#include "platform/float_modes.hpp"

#include <cstdint>
#include <utility>

namespace chika::jobs::detail {

struct Stack {
    platform::Fiber fiber;
    uint64_t id = 0;       // unique in the process; 0 for a thread's own stack
    void* user = nullptr;  // what a spare stack is to serve when it is next entered
    Stack* nextUnused = nullptr;
    Stack* nextMade = nullptr;
};

// For the scheduler's own frames between the check for room and the job, and the system's above the first one.
constexpr size_t kSchedulerFrames = size_t{16} << 10;

// The stack pointers at which a job may start with its full allowance.
struct StackRoom {
    uintptr_t lowest = 0;
    uintptr_t size = 0;

    static StackRoom Within(platform::StackBounds bounds, size_t allowance) {
        const uintptr_t lowest = bounds.low + allowance + kSchedulerFrames;
        return {lowest, bounds.high > lowest ? bounds.high - lowest : 0};
    }
    [[nodiscard]] bool Contains(uintptr_t pointer) const { return pointer - lowest < size; }
};

// Which stack a thread is on. There is one of these for the thread, however many job systems it serves.
class ThreadStacks {
public:
    // On the thread that is to use it from now on, while that is on its own stack.
    void Settle() {
        CHIKA_ASSERT(IsOnOwn());
        m_ownBounds = platform::ThreadStackBounds();
    }

    [[nodiscard]] Stack& Current() const { return *m_current; }
    [[nodiscard]] bool IsOnOwn() const { return m_current == &m_own; }
    [[nodiscard]] bool IsOwn(const Stack* stack) const { return stack == &m_own; }
    [[nodiscard]] StackRoom Room(size_t allowance) const {
        return StackRoom::Within(IsOnOwn() ? m_ownBounds : m_current->fiber.Bounds(), allowance);
    }

    // Any thread.
    void ShowToLeakChecker() const { platform::Fiber::ShowToLeakChecker(m_ownBounds); }

    void SwitchTo(Stack& to) {
        CHIKA_ASSERT(&to != m_current);
        platform::Fiber::Switch(std::exchange(m_current, &to)->fiber, to.fiber);
    }

    // Around a call from the program's own code that may switch. The floating-point modes at the outermost are the
    // thread's own, with which a job on a spare stack starts.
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
    Stack* m_current = &m_own;
    platform::StackBounds m_ownBounds;
    platform::FloatModes m_ownModes = platform::FloatModes::Read();
    uint32_t m_callsOnOwn = 0;
};

}  // namespace chika::jobs::detail
