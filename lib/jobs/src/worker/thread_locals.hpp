#pragma once

#include "platform/threads.hpp"

#include <cstdint>
#include <utility>

namespace chika::jobs::detail {

class Context;
class FirstFailure;
class HostThread;

// Leads a thread to its context in one run of one job system. After a Shutdown the context is gone, but the id is still
// safe to compare, and never matches again.
class Binding {
public:
    Binding() = default;
    Binding(uint64_t runtimeId, Context& context) : m_runtimeId(runtimeId), m_context(&context) {}

    [[nodiscard]] bool IsFor(uint64_t runtimeId) const { return m_runtimeId == runtimeId; }
    [[nodiscard]] Context* GetContext() const { return m_context; }

private:
    uint64_t m_runtimeId = 0;
    Context* m_context = nullptr;
};

// All that the library keeps for a thread. It needs no destructor, and so stays usable while the thread ends.
class ThreadLocals {
public:
    // The context that the thread used last. Most calls need only compare its id.
    [[nodiscard]] const Binding& Current() const { return m_current; }
    [[nodiscard]] Context* BoundContext() const { return m_current.GetContext(); }
    void Bind(Binding binding) { m_current = binding; }

    // The context of a worker, of a background thread, or of an attached thread during a call. It is kept apart,
    // because a call into another system changes the current one.
    [[nodiscard]] const Binding& AsWorker() const { return m_worker; }
    void BindWorker(Binding binding) { m_current = m_worker = binding; }

    // For as long as the thread is attached. The index is kept here because the context may be gone at any time.
    [[nodiscard]] const Binding& Attachment() const { return m_attachment; }
    [[nodiscard]] uint32_t AttachedIndex() const { return m_attachedIndex; }
    void SetAttachment(Binding binding, uint32_t index) {
        m_attachment = binding;
        m_attachedIndex = index;
    }

    // Identifies the thread. It is never 0, and unlike a thread's id it is never used again.
    uint64_t Token();
    [[nodiscard]] bool HasToken(uint64_t token) const { return m_token != 0 && m_token == token; }

    // The lease that the thread took last, which is the one least likely to be taken by another.
    [[nodiscard]] uint32_t LastLease() const { return m_lastLease; }
    void SetLastLease(uint32_t lease) { m_lastLease = lease; }

    // Whether the thread's thread_local objects are being destroyed, as they are in `exit`.
    [[nodiscard]] bool IsEnding() const { return m_isEnding; }
    void NoteEnding() { m_isEnding = true; }

    // Where FailCurrentJob reports to, for work that runs in place on a thread that has no context.
    [[nodiscard]] FirstFailure* OutsideFailure() const { return m_outsideFailure; }
    FirstFailure* ExchangeOutsideFailure(FirstFailure* failure) { return std::exchange(m_outsideFailure, failure); }

    // The newest isolation that the thread is in as an outside thread. Both ids are 0 if there is none.
    struct Isolated {
        uint64_t id = 0;
        uint64_t runtimeId = 0;
    };
    [[nodiscard]] Isolated OutsideIsolation() const { return m_outsideIsolation; }
    void SetOutsideIsolation(Isolated isolation) { m_outsideIsolation = isolation; }

    // The bounds of the stack that the thread is running on.
    platform::StackBounds CurrentStack() {
        if (m_stack.high == 0) m_stack = platform::ThreadStackBounds();
        return m_stack;
    }
    void SetCurrentStack(platform::StackBounds bounds) { m_stack = bounds; }

private:
    friend class HostThread;

    Binding m_current;
    Binding m_worker;
    Binding m_attachment;
    uint32_t m_attachedIndex = 0;
    uint64_t m_token = 0;
    HostThread* m_host = nullptr;  // valid only while it bears this thread's token
    uint32_t m_lastLease = 0;
    bool m_isEnding = false;
    FirstFailure* m_outsideFailure = nullptr;
    Isolated m_outsideIsolation;
    platform::StackBounds m_stack;
};

extern constinit thread_local ThreadLocals t_thread;

}  // namespace chika::jobs::detail
