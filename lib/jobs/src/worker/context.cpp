#include "worker/context.hpp"

namespace chika::jobs::detail {
namespace {

// With no workers, the main thread does their work too.
bool ServesWorkerQueues(const JobStore& store, Role role) {
    return role == Role::Worker || (role == Role::Main && store.Settings().workerCount == 0);
}

// Background and attached threads take their work from elsewhere.
uint32_t UrgentQueuesFor(const JobStore& store, Role role) {
    if (role == Role::Worker) return kHighQueues | kLeftHighQueue;
    return role != Role::Main
               ? 0U
               : kMainHighQueue | kMainQueue | (ServesWorkerQueues(store, role) ? kHighQueues : uint32_t{kHighQueue});
}

}  // namespace

Context::Context(Runtime& runtime, JobStore& store, const Hooks::Setup& hooks, Role role, WorkDeque::Cell* cells)
    : JobThread(store, hooks),
      m_runtime(runtime),
      m_index(hooks.index),
      m_role(role),
      m_mayOfferParts(role != Role::Outside && !GetHooks().TimesEveryJob()),
      m_urgentQueues(UrgentQueuesFor(store, role)),
      m_normalQueues(kOverflowQueue | kRankedQueue |
                     (ServesWorkerQueues(store, role) ? kWorkerQueue | kRankedWorkerQueue : 0U)),
      m_shuffler(store.Settings().shuffleSeed, m_index + 1),
      m_thief(m_index, store.TicksPerMicrosecond(), store.Settings().workerCount),
      m_searchMemory(store.Settings().allocator),
      m_deques(store, cells) {}

}  // namespace chika::jobs::detail
