#pragma once

#include "job/activation.hpp"
#include "stacks/stack.hpp"

#include <cstdint>
#include <utility>

namespace chika::jobs::detail {

// Ready work that running code keeps to itself to save time, such as a batch of tiny chunks. It must be published
// before the stack parks, since the wait may be for that very work.
class PrivateWork {
public:
    virtual void Publish() noexcept = 0;

protected:
    ~PrivateWork() = default;

private:
    friend class CallStack;

    PrivateWork* m_below = nullptr;
};

// What one job system has on the stack that its thread is running on.
class CallStack {
public:
    [[nodiscard]] Activation& Top() const { return *m_top; }
    [[nodiscard]] bool HasJobs() const { return m_top != &m_bottom; }

    CHIKA_INLINE void Push(Activation& activation) {
        CHIKA_ASSERT(activation.Below() == m_top);
        m_top = &activation;
    }
    CHIKA_INLINE void Pop(const Activation& activation) {
        CHIKA_ASSERT(m_top == &activation);
        m_top = activation.Below();
    }

    // Whether another job may start on top of those that are here.
    [[nodiscard]] CHIKA_INLINE bool HasRoomForJob() const {
        return m_top->Depth() < kMaximumDepth && m_room.Contains(platform::StackPointer());
    }

    void Hold(PrivateWork& work) { work.m_below = std::exchange(m_privateWork, &work); }
    void StopHolding(const PrivateWork& work) { m_privateWork = work.m_below; }
    void PublishPrivateWork() const {
        for (PrivateWork* work = m_privateWork; work != nullptr; work = work->m_below) work->Publish();
    }

    // For how long this stack has been parked in all. Only the difference between two readings means anything.
    [[nodiscard]] uint64_t ParkedTicks() const { return m_parkedTicks; }
    void SetParkedTicks(uint64_t ticks) { m_parkedTicks = ticks; }

    // The thread has switched to another stack. `runsLoop` is whether this system's scheduling loop is at its bottom.
    void NoteSwitch(StackRoom room, bool runsLoop) {
        m_room = room;
        m_runsLoop = runsLoop;
    }
    [[nodiscard]] bool RunsSchedulingLoop() const { return m_runsLoop; }

    // While this lives, the stack's contents are put away and the CallStack is empty, ready for another stack.
    class Suspension {
    public:
        explicit Suspension(CallStack& calls)
            : m_calls(calls),
              m_top(std::exchange(calls.m_top, &calls.m_bottom)),
              m_privateWork(std::exchange(calls.m_privateWork, nullptr)) {}
        Suspension(const Suspension&) = delete;
        Suspension& operator=(const Suspension&) = delete;
        ~Suspension() {
            m_calls.m_top = m_top;
            m_calls.m_privateWork = m_privateWork;
        }

    private:
        CallStack& m_calls;
        Activation* m_top;
        PrivateWork* m_privateWork;
    };

    // Marks a call to a destructor or a handler of the user's. Shutdown must refuse to be called from there, although
    // no job may be on the stack.
    class Callback {
    public:
        explicit Callback(CallStack& calls) : m_count(calls.m_callbacks), m_step(calls.m_runsLoop ? 0 : 1) {
            m_count += m_step;
        }
        Callback(const Callback&) = delete;
        Callback& operator=(const Callback&) = delete;
        ~Callback() { m_count -= m_step; }

    private:
        uint32_t& m_count;
        uint32_t m_step;
    };
    // Callbacks from the scheduling loop are not counted, since RunsSchedulingLoop already tells of them.
    [[nodiscard]] bool IsInCallback() const { return m_callbacks != 0; }

private:
    friend struct DebuggerLayout;

    // Sanitizers keep a shadow of every call on a stack, and theirs has less room than ours.
    static constexpr uint32_t kMaximumDepth = 1000;

    // It counts as timed, which sends a Wait outside any job down the same slow path as a Wait in a timed job.
    Activation m_bottom{Traits().WithWeight(1)};
    Activation* m_top = &m_bottom;
    StackRoom m_room;
    PrivateWork* m_privateWork = nullptr;
    uint64_t m_parkedTicks = 0;
    uint32_t m_callbacks = 0;
    bool m_runsLoop = false;
};

}  // namespace chika::jobs::detail
