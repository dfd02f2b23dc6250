#pragma once

#include "core/context.hpp"
#include "core/thread_locals.hpp"

#include <cstdint>
#include <mutex>

namespace chika::jobs::detail {

struct Isolation;

// A thread that is the main one or a worker of at least one system: see "Several systems" in PROTOCOL.md. Its contexts
// are its residents. These records are reused and never freed, so a late wake-up touches nothing that is gone.
class alignas(kFalseSharingRange) HostThread {
public:
    // Makes the context a resident of the calling thread. False if the system has no memory for it.
    [[nodiscard]] static bool Join(Context& context);
    // For a context that no stack is using.
    static void Leave(Context& context);
    // For a calling thread with no resident: takes a main context, and its parked stacks, from a thread that is not
    // calling into its system. False if that thread may be using it just now.
    [[nodiscard]] static bool TryAdopt(Context& context);

    // The calling thread's, or null. Until EndVisit it keeps a resident.
    static HostThread* BeginVisit();
    void EndVisit();

    static void BeforeFork();
    static void AfterFork(bool isChild);

    [[nodiscard]] bool IsShared() const { return m_residentCount.load(kRelaxed) > 1; }

    // The first resident that is wanted, going round from the one after `after`, which is itself left out.
    template <class Predicate>
    Context* Find(const Context* after, Predicate wanted) {
        const std::lock_guard lock(m_mutex);
        for (Context* each = after != nullptr ? after->nextResident : nullptr; each != nullptr;) {
            if (wanted(*each)) return each;
            each = each->nextResident;
        }
        for (Context* each = m_residents; each != after; each = each->nextResident) {
            if (wanted(*each)) return each;
        }
        return nullptr;
    }

    // Any thread. The waiter may be gone as soon as it is in the list.
    void Wake(Waiter& waiter) {
        woken.Add(waiter);
        if (isAsleep.load(kSeqCst)) signal.Interrupt();
    }

    ThreadStacks stacks;
    Isolation* isolation = nullptr;
    uint64_t isolationsBegun = 0;
    uint64_t pumpsBegun = 0;
    Context* toUnpin = nullptr;  // once the stack that served it has been left
    uint32_t fruitlessNaps = 0;  // in a row, while it is shared
    std::atomic<bool> hasEnded = false;

private:
    // For a calling thread that has a record: locks it, unless another thread has taken it.
    static HostThread* LockOwn();
    static HostThread* TakeUnused();
    void BecomeThisThreads();
    void Link(Context& context);
    void Unlink(Context& context);

    std::atomic<uint32_t> m_residentCount = 0;
    Mutex m_mutex;  // for the rest, and for pinning a resident that no call has named
    Context* m_residents = nullptr;
    uint64_t m_token = 0;
    uint32_t m_visits = 0;
    HostThread* m_nextUnused = nullptr;

public:
    alignas(kFalseSharingRange) WokenList woken;
    // Set before the last look at `woken`, so either the sleeper sees the waiter or Wake sees the sleeper.
    Atomic<bool> isAsleep{false};
    Signal signal;
};

}  // namespace chika::jobs::detail
