// An isolation lets a thread wait while it holds a lock that other jobs take: see "Isolation" in PROTOCOL.md.
#pragma once

#include "worker/need_search.hpp"

namespace chika::jobs::detail {

// While this lives, the scheduling loop on its thread runs only what the waits that began inside it need. That holds
// for every system that the thread serves.
class Isolation final : public WorkSource {
public:
    // An attached thread is isolated in each of its waits, only to stay responsive. It `holdsLock` only if it says so,
    // and otherwise the threads that help with its work need take no care.
    explicit Isolation(Context& context, bool holdsLock = true);
    ~Isolation();

    Stack* TakeTurn(Context& served) override;

    [[nodiscard]] Context& GetContext() const { return m_context; }
    // How many others it is inside.
    [[nodiscard]] uint32_t Depth() const { return m_depth; }
    [[nodiscard]] Isolation* Outer() const { return static_cast<Isolation*>(WorkSource::Outer()); }

    // The waiter of the WaitIsolated call itself, or null. It alone may be made to give up.
    [[nodiscard]] Waiter* OwnWaiter() const { return m_waiter; }
    void SetOwnWaiter(Waiter& waiter) { m_waiter = &waiter; }

private:
    Stack* LookForWork(Context& served);
    void MarkJobsOnOwnStacks();
    void FollowWaitsIntoOtherSystems(const Runtime& runtime);
    Stack* GiveUp();

    Context& m_context;
    const CallStack::Callback m_forbidsShutdown;
    const Activation& m_base;
    const bool m_holdsLock;
    const uint32_t m_depth;
    Waiter* m_waiter = nullptr;
    SearchMemory m_searchMemory;
    NeedSearch m_search;
    Buffer<Entry> m_runnable;  // in the runtime that m_search is about
};

// Returns null if the thread is in no isolation. No other kind of source applies to a whole thread.
inline Isolation* IsolationOf(const Context& context) {
    return static_cast<Isolation*>(context.Thread().Sources().Newest());
}

}  // namespace chika::jobs::detail
