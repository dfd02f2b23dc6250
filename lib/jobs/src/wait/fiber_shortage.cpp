#include "wait/fiber_shortage.hpp"

#include "diagnostics/messages.hpp"
#include "wait/needed_work.hpp"
#include "worker/idle.hpp"

namespace chika::jobs::detail {
namespace {

constexpr uint32_t kPauseMicroseconds = 200;
// With this many of its jobs queueing for locks, the next job that a thread starts will probably join them.
constexpr uint32_t kManyLockWaiters = 16;

}  // namespace

Stack* MakeFiber(Context& context) {
    Runtime& runtime = context.GetRuntime();
    FiberPool& fibers = runtime.Fibers();
    Stack* fiber = fibers.Make();
    if (fiber != nullptr && fibers.Count() > runtime.Settings().maxStacks) {
        ReportStackLimit(runtime.Settings(), fibers.NoteLimitPassed());
        context.RequestPause();
    }
    return fiber;
}

void PauseIfUsingUpFibers(Context& context) {
    // If no other thread is at work, the holder of the lock may be waiting for a job that only this thread can start.
    const bool mustPause =
        context.TakePauseRequest() || (context.Parked().LockWaiters() >= kManyLockWaiters && OthersAreAtWork(context));
    if (mustPause && context.Thread().Woken().IsEmpty()) Nap(context, kPauseMicroseconds);
}

FiberShortage::FiberShortage(Context& context) : m_context(context), m_standstill(context) {
    if (context.GetRuntime().Fibers().NoteRefusal()) ReportLackOfStacks();
}

FiberShortage::~FiberShortage() {
    EndRestriction(m_context);
}

Stack* FiberShortage::TakeWokenStack() const {
    HostThread& thread = m_context.Thread();
    const WorkSource* isolation = thread.Sources().Newest();
    return thread.Woken().TakeFirst([&](const Waiter& waiter) {
        const Waiter::Home& home = waiter.GetHome();
        if (isolation != nullptr) return home.isolationId == isolation->Id();
        // A pump must return to its caller before the thread's own stack can go on.
        return !m_context.HasOwnSource() || !thread.Stacks().IsOwn(home.stack) || thread.Stacks().IsOnOwn();
    });
}

void FiberShortage::Wait() {
    if (m_standstill->IsTotal(nullptr)) {
        platform::Abort("every thread needs another stack, the system has no memory for one, and no wait can end");
    }
    NapWhileRestricted(m_context);
    m_standstill.emplace(m_context);
}

}  // namespace chika::jobs::detail
