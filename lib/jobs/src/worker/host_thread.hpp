#pragma once

#include "worker/context.hpp"
#include "worker/thread_locals.hpp"
#include "worker/woken_list.hpp"

#include <cstdint>
#include <mutex>

namespace chika::jobs::detail {

// A thread that is a member of at least one job system, in any role but that of an outside thread. It holds what
// belongs to the thread and not to any one system: see "Several systems" in PROTOCOL.md. These records are reused and
// never freed, so a wake-up that comes late touches nothing that is gone.
class alignas(kFalseSharingRange) HostThread {
public:
    // Gives the context to the calling thread. Returns false if the operating system has no memory for that.
    [[nodiscard]] static bool Join(Context& context);
    // Takes a context that no stack is using away from its thread.
    static void Leave(Context& context);
    // Moves a main thread's context, with its parked stacks, to the calling thread, which must be a member of no
    // system. Returns false if the old thread may be using the context just now.
    [[nodiscard]] static bool TryAdopt(Context& context);

    // Returns the calling thread's HostThread, or null if it belongs to no job system. It stays valid until Release.
    static HostThread* RetainOwn();
    void Release();

    static void BeforeFork();
    static void AfterFork(bool isChild);

    // Whether the thread is a member of more than one system.
    [[nodiscard]] bool IsShared() const { return m_contextCount.load(kRelaxed) > 1; }
    // Whether the thread's thread_local objects have been destroyed.
    [[nodiscard]] bool HasEnded() const { return m_hasEnded; }

    // Returns the first of the thread's contexts that is wanted, or null. The search starts after `after`, goes round,
    // and leaves `after` itself out. With null it looks at all of them.
    template <class Predicate>
    Context* Find(const Context* after, Predicate isWanted) {
        const std::lock_guard lock(m_mutex);
        for (Context* each = after != nullptr ? after->m_nextOfThread : nullptr; each != nullptr;
             each = each->m_nextOfThread) {
            if (isWanted(*each)) return each;
        }
        for (Context* each = m_contexts; each != after; each = each->m_nextOfThread) {
            if (isWanted(*each)) return each;
        }
        return nullptr;
    }

    [[nodiscard]] ThreadStacks& Stacks() { return m_stacks; }
    [[nodiscard]] WokenList& Woken() { return m_woken; }
    // Work sources that apply to all of the thread's systems. They come before those of any one context.
    [[nodiscard]] SourceList& Sources() { return m_sources; }
    uint64_t NextSourceId() { return m_lastSourceId = WorkSource::NewId(); }
    // How a waiter on the current stack is to be resumed.
    [[nodiscard]] Waiter::Home HomeOfCurrentStack(Waiter::Rank rank) {
        const WorkSource* source = m_sources.Newest();
        return {this, &m_stacks.Current(), rank, source != nullptr ? source->Id() : 0, m_lastSourceId};
    }

    // A stack cannot release its context while it is still running, so the next stack does that for it.
    void ReleaseAfterSwitch(Context& context) { m_toRelease = &context; }
    void CompleteSwitch() {
        if (Context* left = std::exchange(m_toRelease, nullptr)) left->Release();
    }

    // A thread that gets no word of new work naps for longer each time that it has found none. Returns the naps so far.
    uint32_t CountFruitlessNap() { return m_fruitlessNaps++; }
    void ForgetNaps() { m_fruitlessNaps = 0; }

    // Calls `sleep` with the thread's signal. From before that call until after it, Wake interrupts the signal. So
    // `sleep` must look at the woken list once more before it blocks, and then no woken stack is missed.
    template <class Sleep>
    void WhileAsleep(Sleep sleep) {
        m_isAsleep.store(true, kSeqCst);
        sleep(m_signal);
        m_isAsleep.store(false, kRelaxed);
    }
    // Ends the thread's sleep, or else its next one.
    void Interrupt() { m_signal.Interrupt(); }
    // Any thread may call this. The waiter may be gone as soon as it is in the list.
    void Wake(Waiter& waiter) {
        m_woken.Add(waiter);
        if (m_isAsleep.load(kSeqCst)) m_signal.Interrupt();
    }

private:
    friend struct DebuggerLayout;
    struct EndMarker;

    // Returns the calling thread's record, locked. Returns null if it has none, or another thread has taken it over.
    static HostThread* LockOwn();
    static HostThread* TakeUnused();
    void BecomeThisThreads();
    void Link(Context& context);
    void Unlink(Context& context);

    ThreadStacks m_stacks;
    SourceList m_sources;
    uint64_t m_lastSourceId = 0;
    Context* m_toRelease = nullptr;
    uint32_t m_fruitlessNaps = 0;
    std::atomic<bool> m_hasEnded = false;
    std::atomic<uint32_t> m_contextCount = 0;

    Mutex m_mutex;  // guards the next four, and the retaining of a context that no call has named
    Context* m_contexts = nullptr;
    uint64_t m_token = 0;
    uint32_t m_references = 0;
    HostThread* m_nextUnused = nullptr;

    alignas(kFalseSharingRange) WokenList m_woken;
    Atomic<bool> m_isAsleep{false};
    Signal m_signal;
};

// Lets a waiter's call return. Any thread may call this, and the waiter may be gone before it returns.
inline void WakeWaiter(Waiter& waiter) {
    waiter.NoteWoken();
    if (HostThread* thread = waiter.GetHome().thread) {
        thread->Wake(waiter);
    } else {
        waiter.Done().Post();
    }
}

}  // namespace chika::jobs::detail
