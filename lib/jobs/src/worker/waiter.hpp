#pragma once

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
    // The job that holds the lock, or 0 if it was locked outside any job.
    [[nodiscard]] Entry Holder() const { return m_holder.load(kRelaxed); }
    // The holder's ThreadIndex.
    [[nodiscard]] uint32_t HolderThread() const { return m_holderThread.load(kRelaxed); }
    void SetHolder(Entry job, uint32_t thread) {
        m_holder.store(job, kRelaxed);
        m_holderThread.store(thread, kRelaxed);
    }

private:
    friend struct DebuggerLayout;

    uint32_t m_name;
    std::atomic<uint32_t> m_holderThread = 0;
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
        const uint64_t sourceId = 0;      // of the thread's work source when it parked, or 0
        const uint64_t sourcesBegun = 0;  // how many work sources the thread had made by then
    };

    // `isOutside` is whether the thread is neither the main one nor a worker of the system with that id.
    Waiter(const Home& home, uint64_t runtimeId, bool isOutside)
        : m_home(home), m_runtimeId(runtimeId), m_isOutside(isOutside) {}

    [[nodiscard]] const Home& GetHome() const { return m_home; }
    [[nodiscard]] uint64_t RuntimeId() const { return m_runtimeId; }
    [[nodiscard]] bool IsOutside() const { return m_isOutside; }

    // It waits for a job, for a lock, or for neither if it has only stepped aside for another job.
    void Await(Entry job) { m_job = job; }
    void Await(const LockInfo& lock) { m_lock = &lock; }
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
    const bool m_isOutside;
    Entry m_job = 0;
    const LockInfo* m_lock = nullptr;
    Waiter* m_nextWoken = nullptr;
    JobResult<> m_result;
    Signal m_done;
};

}  // namespace chika::jobs::detail
