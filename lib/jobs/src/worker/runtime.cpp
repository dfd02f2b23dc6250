#include "worker/runtime.hpp"

#include <algorithm>
#include <mutex>
#include <utility>

namespace chika::jobs::detail {
namespace {

uint64_t NextRuntimeId() {
    static std::atomic<uint64_t> last = 0;
    return ++last;
}

uint32_t ContextCount(const JobSystemCreateInfo& settings) {
    return 1 + settings.workerCount + kOutsideContexts + settings.maxBackgroundThreads + kMaximumAttachedThreads;
}

}  // namespace

Runtime::Runtime(const JobSystemCreateInfo& settings, const Tuning& tuning, uint32_t firstGeneration,
                 void (*fiberEntry)(void*))
    : JobStore(settings, tuning, ContextCount(settings), firstGeneration),
      m_workerCount(Settings().workerCount),
      m_id(NextRuntimeId()),
      m_mostContexts(ContextCount(Settings())),
      m_isOversubscribed(m_workerCount >= platform::AllowedCpuCount()),
      m_contexts(Settings().allocator),
      m_dequeCells(ContextCount(Settings()) * LocalDeques::CellCount(tuning)),
      m_queues([this](Entry entry) { return IsStale(entry); }, {Settings().shuffleSeed, 0},
               m_isOversubscribed ? 1 : std::max(m_workerCount, 1U)),
      m_sleepers(1 + m_workerCount),
      m_lowTokens(Settings().maxLowPriorityWorkers, m_workerCount),
      m_fibers(Settings().stackSize, fiberEntry, tuning.mostFibers,
               TicksIn(uint64_t{tuning.fiberIdleMilliseconds} * 1'000'000)),
      m_background(Settings().allocator, Settings().maxBackgroundThreads) {}

bool Runtime::Allocate() {
    if (!AllocateSlots() || !m_dequeCells.IsMapped() || !m_contexts.Reserve(m_mostContexts) || !m_background.Allocate())
        return false;
    for (uint32_t index = 0; index <= m_workerCount; ++index) {
        // With a first block of ranges, a thread can join loops even if all later memory is refused.
        if (AddContext(index == 0 ? Role::Main : Role::Worker).TakeRange().record == nullptr) return false;
    }
    return true;
}

Context& Runtime::AddContext(Role role, uint32_t attachedNumber) {
    const std::lock_guard lock(m_contextsMutex);
    const uint32_t index = m_contextCount.load(kRelaxed);
    CHIKA_ASSERT(index < m_mostContexts);
    Context& context =
        m_contexts.AddReserved(*this, *this, Hooks::Setup{Settings(), Slots(), m_profilerThreadIds, index}, role,
                               &m_dequeCells[index * LocalDeques::CellCount(GetTuning())]);
    context.SetAttachedNumber(attachedNumber);
    m_contextCount.store(index + 1, kSeqCst);  // pairs with ContextsInUse, and is part of the sleep protocol
    return context;
}

Context* Runtime::TakeAttachedContext() {
    for (uint32_t number = 1; number <= kMaximumAttachedThreads; ++number) {
        Attachment& each = m_attached[number - 1];
        if (each.isTaken.exchange(true, kAcquire)) continue;
        if (each.context == nullptr) each.context = &AddContext(Role::Attached, number);
        return each.context;
    }
    return nullptr;
}

void Runtime::ReturnAttachedContext(const Context& context) {
    m_attached[context.AttachedNumber() - 1].isTaken.store(false, kRelease);  // pairs with TakeAttachedContext
}

uint64_t Runtime::Sum(Count count) const {
    uint64_t sum = 0;
    for (const Context& context : ContextsInUse()) sum += context.GetHooks().Counts().Get(count);
    return sum;
}

uint64_t Runtime::ProgressOf(const Context& context) {
    uint64_t sum = 0;
    for (const Count count : {Count::Submitted, Count::Completed, Count::Failed, Count::Cancelled, Count::Chunks,
                              Count::Parks, Count::CountersOpened, Count::CountersClosed, Count::Steps}) {
        sum += context.GetHooks().Counts().Get(count);
    }
    return sum;
}

uint64_t Runtime::Progress() const {
    uint64_t sum = 0;
    for (const Context& context : ContextsInUse()) sum += ProgressOf(context);
    return sum;
}

}  // namespace chika::jobs::detail
