// See "Locks" in PROTOCOL.md.
#include <chika/jobs/job_mutex.hpp>
#include <chika/profiler/lockable.hpp>

#include "features/parking_lock.hpp"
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

    [[nodiscard]] bool IsInGroupOf(const LockWaiter& other) const {
        const Waiter::Home& home = other.waiter.GetHome();
        return waiter.GetHome().thread == home.thread && waiter.GetHome().isolationId == home.isolationId;
    }
};

// Adds parking to the lock's protocol, and tells the profiler and other threads who holds it.
class MutexState {
public:
    MutexState(RuntimeHolder& holder, uint32_t name) : m_holder(holder), m_info(name), m_recorder(name) {}

    bool TryLock() {
        if (!m_lock.TryLock()) return false;
        NoteHolder();
        return true;
    }

    void Lock() {
        if (!m_lock.TryLock()) {
            m_recorder.BeginWait();
            while (!Spin()) Park();
            m_recorder.EndWait();
        }
        NoteHolder();
    }

    void Unlock() {
        m_recorder.Released();
        m_info.ClearHolder();
        m_lock.Unlock([](const LockWaiter& each) { WakeWaiter(each.waiter); });
    }

private:
    bool Spin() {
        for (uint32_t spin = 0; spin < kSpinsBeforeParking; ++spin) {
            if (m_lock.TryLock()) return true;
            platform::Pause();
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
        LockWaiter waiter{call.GetWaiter()};
        if (!m_lock.Enqueue(waiter)) return;
        std::optional<OuterCall> outer;
        if (context != nullptr && !context->Calls().HasJobs()) outer.emplace(*context);
        const uint64_t start = context != nullptr && context->Calls().Top().GetTraits().Weight() != 0 ? Ticks() : 0;
        call.Block();
        if (start != 0) context->Calls().Top().AddWaitedTicks(std::max(Ticks(), start) - start);
    }

    RuntimeHolder& m_holder;
    LockInfo m_info;
    BasicParkingLock<Sync, LockWaiter> m_lock;
    profiler::detail::LockRecorder m_recorder;
};

MutexState& LockIn(std::byte* state) {
    return *std::launder(reinterpret_cast<MutexState*>(state));
}

}  // namespace
}  // namespace detail

JobMutex::JobMutex(JobSystem& jobs, JobName name) {
    static_assert(sizeof(detail::MutexState) <= sizeof m_state && std::is_trivially_destructible_v<detail::MutexState>);
    ::new (static_cast<void*>(m_state)) detail::MutexState(detail::Access::HolderOf(jobs), name.Id<JobMutex>());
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
