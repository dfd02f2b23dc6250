#pragma once

#include <chika/jobs/create_info.hpp>

#include "job/activation.hpp"
#include "platform/sync.hpp"
#include "stacks/stack.hpp"

#include <cstdint>

namespace chika::jobs::detail {

class HostThread;

// What other threads may learn about a JobMutex. These are only hints, since the lock may change hands at any time.
class LockInfo {
public:
    explicit LockInfo(uint32_t name) : m_name(name) {}

    [[nodiscard]] uint32_t Name() const { return m_name; }
    // The job that holds the lock, or 0 if it is free or was locked outside any job.
    [[nodiscard]] Entry Holder() const { return m_holder.load(kRelaxed); }
    [[nodiscard]] bool IsHeld() const { return HolderThread() != kNobody; }
    // The holder's ThreadIndex.
    [[nodiscard]] uint32_t HolderThread() const { return m_holderThread.load(kRelaxed); }
    void SetHolder(Entry job, uint32_t thread) {
        m_holder.store(job, kRelaxed);
        m_holderThread.store(thread, kRelaxed);
    }
    void ClearHolder() { SetHolder(0, kNobody); }

private:
    friend struct DebuggerLayout;

    static constexpr uint32_t kNobody = kNoThreadIndex - 1;

    uint32_t m_name;
    std::atomic<uint32_t> m_holderThread = kNobody;
    std::atomic<Entry> m_holder = 0;
};

// The record of a call that could not return at once. It lives on the waiting stack. It gets its own copy of the job's
// result, so the job may be released before the stack resumes.
class Waiter : public WaiterLink {
public:
    // Woken stacks resume in this order.
    enum class Rank : uint8_t { OwnStack, Urgent, Other };

    // Where and how the waiter resumes.
    struct Home {
        HostThread* const thread = nullptr;  // null if the thread just sleeps on Done()
        Stack* const stack = nullptr;
        const Rank rank = Rank::Other;
        const uint64_t isolationId = 0;   // of the isolation that the thread was in, or 0
        const uint64_t lastSourceId = 0;  // of the newest work source that the thread had made by then
    };

    // The last two are about the system with that id. For an outside thread they are kNoThreadIndex and null.
    Waiter(const Home& home, uint64_t runtimeId, uint32_t threadIndex, const Activation* top)
        : m_home(home), m_runtimeId(runtimeId), m_threadIndex(threadIndex), m_top(top) {}

    [[nodiscard]] const Home& GetHome() const { return m_home; }
    [[nodiscard]] uint64_t RuntimeId() const { return m_runtimeId; }
    [[nodiscard]] uint32_t ThreadIndex() const { return m_threadIndex; }
    [[nodiscard]] bool IsOutside() const { return m_threadIndex == kNoThreadIndex; }
    // The jobs that cannot go on before this wait ends.
    [[nodiscard]] const Activation* Top() const { return m_top; }

    // A hint for other threads: the wait is over, although the stack may not have resumed yet.
    [[nodiscard]] bool IsWoken() const { return m_isWoken.load(kRelaxed); }
    void NoteWoken() { m_isWoken.store(true, kRelaxed); }

    // It waits for a job, for a lock, or for neither if it has only stepped aside for another job.
    void Await(Entry job) { m_job = job; }
    void Await(const LockInfo& lock) { m_lock = &lock; }
    void MakeTimed() { m_isTimed = true; }
    [[nodiscard]] bool IsTimed() const { return m_isTimed; }
    [[nodiscard]] Entry AwaitedJob() const { return m_job; }
    [[nodiscard]] const LockInfo* AwaitedLock() const { return m_lock; }

    // The result is Completed unless it is set. Only the thread that is about to wake the waiter may set it.
    void SetResult(JobResult<> result) { m_result = std::move(result); }
    JobResult<> TakeResult() { return std::move(m_result); }
    [[nodiscard]] Signal& Done() { return m_done; }

private:
    friend class WokenList;
    friend struct DebuggerLayout;

    const Home m_home;
    const uint64_t m_runtimeId;
    const uint32_t m_threadIndex;
    std::atomic<bool> m_isWoken = false;
    bool m_isTimed = false;
    const Activation* const m_top;
    Entry m_job = 0;
    const LockInfo* m_lock = nullptr;
    Waiter* m_nextWoken = nullptr;
    JobResult<> m_result;
    Signal m_done;
};

// Takes a waiter out of its job's list, so that the caller may end its wait. Returns false if the job has ended first.
inline bool TryWithdraw(const Slot& slot, Waiter& waiter) {
    WaiterList::Locked list(slot.Waiters());
    if (!waiter.IsListed()) return false;
    list.Remove(waiter);
    return true;
}

// Visits those who wait for a job, from any thread. None of them can be woken during the visit.
template <class Visit>
void ForEachWaiter(const Slot& slot, Entry job, Visit visit) {
    if (!slot.End().Load().HasWaiters()) return;
    const WaiterList::Locked list(slot.Waiters());
    for (const WaiterLink* link = list.Newest(); link != nullptr; link = link->Older()) {
        if (const auto& waiter = static_cast<const Waiter&>(*link); waiter.AwaitedJob() == job) visit(waiter);
    }
}

}  // namespace chika::jobs::detail
