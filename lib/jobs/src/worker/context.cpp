#include "worker/context.hpp"

namespace chika::jobs::detail {
namespace {

// With no workers, the main thread does their work too.
bool ServesWorkerQueues(const JobStore& store, Role role) {
    return role == Role::Worker || store.Settings().workerCount == 0;
}

}  // namespace

Context::Context(Runtime& runtime, JobStore& store, const Hooks::Setup& hooks, Role role, WorkDeque::Cell* cells,
                 uint64_t ticksPerMicrosecond)
    : JobThread(store, hooks),
      m_runtime(runtime),
      m_index(hooks.index),
      m_role(role),
      m_mayOfferParts(role != Role::Outside && !GetHooks().TimesEveryJob()),
      m_urgentQueues((ServesWorkerQueues(store, role) ? kHighQueues : uint32_t{kHighQueue}) |
                     (role == Role::Main ? kMainHighQueue | kMainQueue : 0U)),
      m_normalQueues(ServesWorkerQueues(store, role) ? kOverflowQueue | kWorkerQueue : uint32_t{kOverflowQueue}),
      m_shuffler(store.Settings().shuffleSeed, m_index + 1),
      m_thief(m_index, ticksPerMicrosecond, store.Settings().workerCount),
      m_deques(store, cells) {}

}  // namespace chika::jobs::detail
