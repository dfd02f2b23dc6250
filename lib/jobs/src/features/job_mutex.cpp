// See "Locks" in PROTOCOL.md.
#include <chika/jobs/job_mutex.hpp>
#include <chika/profiler/lockable.hpp>

#include "system/runtime_holder.hpp"
#include "wait/outer_call.hpp"
#include "wait/parking.hpp"

#include <new>
#include <optional>

namespace chika::jobs {
namespace detail {
namespace {

// Most locks are held for less time than parking takes.
constexpr uint32_t kSpinsBeforeParking = 40;

// A waiter in a lock's list.
struct LockWaiter {
    Waiter& waiter;
    LockWaiter* nextGroup = nullptr;
    LockWaiter* next = nullptr;  // in its group
    LockWaiter* last = nullptr;  // of its group, if it is the first
};

class ParkingLock {
public:
    ParkingLock(RuntimeHolder& holder, uint32_t name) : m_holder(holder), m_info(name), m_recorder(name) {}

    bool TryLock() {
        if (!TryTake()) return false;
        NoteHolder();
        return true;
    }

    void Lock() {
        if (!TryTake()) {
            m_recorder.BeginWait();
            while (!Spin()) Park();
            m_recorder.EndWait();
        }
        NoteHolder();
    }

    // Whoever locks it next may destroy it, so letting go is the last touch.
    void Unlock() {
        m_recorder.Released();
        uint32_t seen = kLocked;
        if (m_word.compare_exchange_strong(seen, 0, kRelease, kRelaxed)) return;  // pairs with TryTake
        CHIKA_ASSERT((seen & kLocked) != 0);
        LockList();
        LockWaiter* woken = TakeOneForEachThread();
        m_word.store(m_waiters != nullptr ? kHasWaiters : 0, kRelease);  // pairs with TryTake and LockList
        while (woken != nullptr) WakeWaiter(std::exchange(woken, woken->next)->waiter);
    }

private:
    static constexpr uint32_t kLocked = 1;
    static constexpr uint32_t kHasWaiters = 2;
    static constexpr uint32_t kListLocked = 4;  // only while kLocked is set, which cannot be cleared meanwhile

    bool TryTake() {
        for (uint32_t seen = m_word.load(kRelaxed); (seen & kLocked) == 0;) {
            if (m_word.compare_exchange_weak(seen, seen | kLocked, kAcquire, kRelaxed)) return true;
        }
        return false;
    }

    bool Spin() {
        for (uint32_t spin = 0; spin < kSpinsBeforeParking; ++spin) {
            if (TryTake()) return true;
            platform::Pause();
        }
        return false;
    }

    // False if the mutex has become free.
    bool LockList() {
        Backoff backoff;
        for (uint32_t seen = m_word.load(kRelaxed); (seen & kLocked) != 0; seen = m_word.load(kRelaxed)) {
            if ((seen & kListLocked) == 0 &&
                m_word.compare_exchange_weak(seen, seen | kListLocked, kAcquire, kRelaxed)) {
                return true;
            }
            backoff.Wait();
        }
        return false;
    }

    void NoteHolder() {
        const Context* context = m_holder.BindMember();
        const Slot* job = context != nullptr ? context->Calls().Top().Job() : nullptr;
        m_info.SetHolder(job != nullptr ? Pack(context->Store().Slots().HandleOf(*job)) : 0,
                         context != nullptr ? context->Index() : kNoThreadIndex);
        m_recorder.Acquired();
    }

    void Park() {
        Context* context = m_holder.BindMember();
        BlockedCall call(context, m_holder.RuntimeId(), !m_holder.IsBound() || context != nullptr);
        call.GetWaiter().Await(m_info);
        if (!LockList()) return;
        LockWaiter waiter{call.GetWaiter()};
        AddWaiter(waiter);
        m_word.store(kLocked | kHasWaiters, kRelease);  // pairs with LockList
        std::optional<OuterCall> outer;
        if (context != nullptr && !context->Calls().HasJobs()) outer.emplace(*context);
        const uint64_t start = context != nullptr && context->Calls().Top().GetTraits().Weight() != 0 ? Ticks() : 0;
        call.Block();
        if (start != 0) context->Calls().Top().AddWaitedTicks(Ticks() - start);
    }

    // A group is the waiters that one thread would resume alike.
    void AddWaiter(LockWaiter& waiter) {
        const Waiter::Home& home = waiter.waiter.GetHome();
        LockWaiter* group = m_waiters;
        while (group != nullptr &&
               (group->waiter.GetHome().thread != home.thread || group->waiter.GetHome().sourceId != home.sourceId)) {
            group = group->nextGroup;
        }
        if (group == nullptr) {
            waiter.nextGroup = std::exchange(m_waiters, &waiter);
            waiter.last = &waiter;
        } else {
            std::exchange(group->last, &waiter)->next = &waiter;
        }
    }

    // A stack resumes only on its own thread, which may be busy for long, so every thread gets its chance.
    LockWaiter* TakeOneForEachThread() {
        LockWaiter* taken = nullptr;
        for (LockWaiter* group = std::exchange(m_waiters, nullptr); group != nullptr;) {
            LockWaiter& first = *std::exchange(group, group->nextGroup);
            if (LockWaiter* second = first.next) {
                second->last = first.last;
                second->nextGroup = std::exchange(m_waiters, second);
            }
            first.next = std::exchange(taken, &first);
        }
        return taken;
    }

    RuntimeHolder& m_holder;
    LockWaiter* m_waiters = nullptr;
    LockInfo m_info;
    profiler::detail::LockRecorder m_recorder;
    Atomic<uint32_t> m_word{0};
};

ParkingLock& LockIn(std::byte* state) {
    return *std::launder(reinterpret_cast<ParkingLock*>(state));
}

}  // namespace
}  // namespace detail

JobMutex::JobMutex(JobSystem& jobs, JobName name) {
    static_assert(sizeof(detail::ParkingLock) <= sizeof m_state &&
                  std::is_trivially_destructible_v<detail::ParkingLock>);
    ::new (static_cast<void*>(m_state)) detail::ParkingLock(detail::Access::HolderOf(jobs), name.Id<JobMutex>());
}

void JobMutex::lock() noexcept {
    detail::LockIn(m_state).Lock();
}

bool JobMutex::try_lock() noexcept {
    return detail::LockIn(m_state).TryLock();
}

void JobMutex::unlock() noexcept {
    detail::LockIn(m_state).Unlock();
}

}  // namespace chika::jobs
