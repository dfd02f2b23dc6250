#include "worker/runtime.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace chika::jobs::detail {
namespace {

uint64_t NextRuntimeId() {
    static std::atomic<uint64_t> last = 0;
    return ++last;
}

uint32_t ContextCount(const JobSystemCreateInfo& settings) {
    return 1 + settings.workerCount + kOutsideContexts;
}

}  // namespace

Runtime::Runtime(JobSystemCreateInfo settings, const Tuning& tuning, uint32_t firstGeneration,
                 void (*fiberEntry)(void*))
    : JobStore(settings, tuning, ContextCount(settings), firstGeneration),
      m_workerCount(Settings().workerCount),
      m_id(NextRuntimeId()),
      m_ticksPerMicrosecond(static_cast<uint64_t>(std::ceil(1000 / NanosecondsPerTick()))),
      m_isOversubscribed(m_workerCount >= platform::AllowedCpuCount()),
      m_contexts(Settings().allocator),
      m_dequeCells(ContextCount(Settings()) * LocalDeques::CellCount(tuning)),
      m_queues([this](Entry entry) { return IsStale(entry); }, {Settings().shuffleSeed, 0},
               m_isOversubscribed ? 1 : std::max(m_workerCount, 1U)),
      m_sleepers(1 + m_workerCount),
      m_lowTokens(Settings().maxLowPriorityWorkers, m_workerCount),
      m_fibers(Settings().stackSize, fiberEntry, tuning.mostFibers,
               TicksIn(uint64_t{tuning.fiberIdleMilliseconds} * 1'000'000)) {}

bool Runtime::Allocate() {
    if (!AllocateSlots() || !m_dequeCells.IsMapped() || !m_contexts.Reserve(ContextCount(Settings()))) return false;
    for (uint32_t index = 0; index < ContextCount(Settings()); ++index) {
        const Role role = index == 0 ? Role::Main : index <= m_workerCount ? Role::Worker : Role::Outside;
        Context& context =
            m_contexts.AddReserved(*this, *this, Hooks::Setup{Settings(), Slots(), m_profilerThreadIds, index}, role,
                                   &m_dequeCells[index * LocalDeques::CellCount(GetTuning())], m_ticksPerMicrosecond);
        // With a first block of ranges, a thread can join loops even if all later memory is refused.
        if (role != Role::Outside && context.TakeRange().record == nullptr) return false;
    }
    return true;
}

Context& Runtime::UseOutsideContext(uint32_t lease) {
    for (uint32_t used = OutsideContextsInUse(); used <= lease;) {
        if (m_outsideInUse.compare_exchange_weak(used, lease + 1, kSeqCst, kSeqCst)) break;
    }
    return m_contexts[1 + m_workerCount + lease];
}

uint64_t Runtime::Sum(Count count) const {
    uint64_t sum = 0;
    for (const Context& context : ContextsInUse()) sum += context.GetHooks().Counts().Get(count);
    return sum;
}

uint64_t Runtime::Progress() const {
    uint64_t sum = 0;
    for (const Count count : {Count::Submitted, Count::Completed, Count::Failed, Count::Cancelled, Count::Chunks,
                              Count::Parks, Count::CountersOpened, Count::CountersClosed, Count::Steps}) {
        sum += Sum(count);
    }
    return sum;
}

}  // namespace chika::jobs::detail
