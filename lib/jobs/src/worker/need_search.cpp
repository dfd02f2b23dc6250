#include "worker/need_search.hpp"

#include <algorithm>

namespace chika::jobs::detail {
namespace {

// The search has two kinds of node besides jobs. One is the goal. The other stands for the code of a job that holds a
// lock: that code must go on, but the job need not end, so its children are not needed for the lock's sake.
constexpr Entry kGoalNode = 1;
constexpr Entry CodeOf(Entry job) {
    return job | kRangeBit;
}
constexpr Entry kMainThreadsCode = CodeOf(0);

}  // namespace

NeedSearch::NeedSearch(SearchMemory& memory, Goal goal)
    : m_goal(goal),
      m_needed(memory.m_needed),
      m_visited(memory.m_visited),
      m_lockLinks(memory.m_lockLinks),
      m_untried(memory.m_untried),
      m_path(memory.m_path) {
    m_needed.Clear();
}

bool NeedSearch::IsGoal(const Waiter& waiter) const {
    const uint64_t isolation = waiter.GetHome().isolationId;
    if (m_goal.threadIndex != Goal::kAnyThread && m_goal.threadIndex != waiter.ThreadIndex()) return false;
    if (m_goal.isolationId == Goal::kAnyIsolation) return isolation != 0;
    return m_goal.isolationId == Goal::kIsolatedOrNot || m_goal.isolationId == isolation;
}

// Visits the nodes that are held up for as long as this waiter waits.
template <class Visit>
void NeedSearch::VisitStack(const Runtime& runtime, const Waiter& waiter, const Activation* top, Visit visit) const {
    // A timed wait will go on without its job, unless the thread may run nothing else.
    if (waiter.IsTimed() && waiter.GetHome().isolationId == 0 && !waiter.IsWoken()) return;
    if (IsGoal(waiter)) return visit(kGoalNode);
    if (top == nullptr) return;
    if (m_anyLockIsAwaited && waiter.GetHome().rank == Waiter::Rank::OwnStack) visit(kMainThreadsCode);
    AnyJobOnStack(*top, [&](const Activation& each) {
        const Entry job = Pack(runtime.Slots().HandleOf(*each.Job()));
        visit(job);
        if (m_anyLockIsAwaited) visit(CodeOf(job));
        return false;
    });
}

void NeedSearch::Refresh(const Runtime& runtime) {
    m_runtimeId = runtime.Id();
    m_visited.Clear();
    m_lockLinks.Clear();
    const auto hasLockWaiters = [](const Context& each) { return each.Parked().LockWaiters() != 0; };
    // A lock's holder is needed only until it unlocks, so what was found needed for its sake must be forgotten too.
    if (m_anyLockIsAwaited) m_needed.Clear();
    m_anyLockIsAwaited = std::ranges::any_of(runtime.ContextsInUse(), hasLockWaiters);
    for (const Context& context : runtime.ContextsInUse()) {
        if (!m_anyLockIsAwaited || !hasLockWaiters(context)) continue;
        context.Parked().ForEach([&](const ParkedStack& parked) {
            const LockInfo* lock = parked.GetWaiter().AwaitedLock();
            if (lock == nullptr || (lock->Holder() == 0 && lock->HolderThread() != 0)) return;
            const Entry from = CodeOf(lock->Holder());
            VisitStack(runtime, parked.GetWaiter(), &parked.Top(),
                       [&](Entry to) { static_cast<void>(m_lockLinks.Add(LockLink{from, to})); });
        });
    }
    std::ranges::sort(m_lockLinks, {}, &LockLink::from);
}

void NeedSearch::AddFollowers(const Runtime& runtime, Entry node) {
    const auto add = [&](Entry follower) { static_cast<void>(m_untried.Add(follower)); };
    if (IsRange(node)) {
        for (const LockLink& link : std::ranges::equal_range(m_lockLinks, node, {}, &LockLink::from)) add(link.to);
        return;
    }
    if (m_goal.isExpected != nullptr && m_goal.isExpected(*m_goal.context, runtime.Slots()[Unpack(node).index]))
        return add(kGoalNode);
    const size_t before = m_untried.size();
    if (!runtime.ForEachFollower(Unpack(node), add, add)) {
        while (m_untried.size() > before) m_untried.RemoveLast();
        return;
    }
    ForEachWaiter(runtime.Slots()[Unpack(node).index], node,
                  [&](const Waiter& waiter) { VisitStack(runtime, waiter, waiter.Top(), add); });
}

// Depth first. On meeting a needed node, every node on the path to it is needed too.
bool NeedSearch::IsNeeded(const Runtime& runtime, Entry job) {
    m_untried.Clear();
    m_path.Clear();
    for (Entry next = job; next != kGoalNode && !m_needed.Contains(next);) {
        if (!m_visited.Contains(next) && m_visited.Insert(next) && m_path.Add(Step{next, m_untried.size()})) {
            AddFollowers(runtime, next);
        }
        while (!m_path.empty() && m_path.Last().firstUntried == m_untried.size()) m_path.RemoveLast();
        if (m_path.empty()) return false;
        next = m_untried.Last();
        m_untried.RemoveLast();
    }
    for (const Step& step : m_path) m_needed.Insert(step.node);
    return true;
}

bool NeedSearch::IsNeeded(const Runtime& runtime, const Waiter& waiter, const Activation* top) {
    bool isNeeded = false;
    VisitStack(runtime, waiter, top, [&](Entry node) { isNeeded = isNeeded || IsNeeded(runtime, node); });
    return isNeeded;
}

bool AnyCounterIsOpen(const Runtime& runtime, NeedSearch* needs) {
    const uint64_t closed = runtime.Sum(Count::CountersClosed);
    bool isOpen = false;
    if (runtime.Sum(Count::CountersOpened) == closed) return false;
    runtime.Slots().ForEachUsed([&](const Slot& slot) {
        const JobHandle job = runtime.Slots().HandleOf(slot);
        if (isOpen || slot.GetTraits().Kind() != JobKind::Counter || !slot.End().Load().IsUnfinished(job.generation))
            return;
        isOpen = needs == nullptr || needs->IsNeeded(runtime, Pack(job));
    });
    return isOpen;
}

}  // namespace chika::jobs::detail
