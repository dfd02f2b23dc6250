#include "core/isolation.hpp"

#include "core/execute.hpp"
#include "core/pump.hpp"

#include <algorithm>
#include <thread>

namespace chika::jobs::detail {
namespace {

// A needed job that another thread makes ready sends no word here, so the thread looks again after ever longer naps.
constexpr uint32_t kLooksBeforeNapping = 16;
constexpr uint32_t kShortestNapMicroseconds = 50;
constexpr uint32_t kMostNapDoublings = 8;

// The parent and dependents of an unfinished job. Another thread may end it meanwhile, so each value is used only if
// the job is still unfinished after it was read.
std::vector<Entry> Followers(const Runtime& runtime, JobHandle job) {
    const Slot& slot = runtime.slots[job.index];
    const auto isUnfinished = [&] { return slot.end.Load().IsUnfinished(job.generation); };
    std::vector<Entry> followers;
    const EndState state = slot.end.Load();
    if (!state.IsUnfinished(job.generation)) return {};
    if (slot.GetTraits().HasParent()) {
        followers.push_back(Pack(runtime.slots.HandleOf(runtime.slots[slot.parent.load(kAcquire)])));
    }
    for (uint32_t id = state.FirstEdge(); id != 0 && isUnfinished();) {
        const Edge& edge = runtime.edges[id];
        if (edge.use.load(kAcquire) == Edge::kDependent) followers.push_back(edge.dependent.load(kAcquire));
        id = edge.next.load(kAcquire);
    }
    if (!isUnfinished()) followers.clear();
    return followers;
}

// Depth-first searches that share what they learn. That a job is not needed holds only for one look, as edges are
// added.
class NeedFinder {
public:
    explicit NeedFinder(Isolation& isolation) : m_runtime(isolation.context.runtime), m_needed(isolation.needed) {}

    bool IsNeeded(JobHandle job) {
        struct Step {
            Entry job;
            std::vector<Entry> untried;
        };
        std::vector<Step> path{{0, {Pack(job)}}};
        while (!path.empty()) {
            if (path.back().untried.empty()) {
                path.pop_back();
                continue;
            }
            const Entry next = path.back().untried.back();
            path.back().untried.pop_back();
            if (m_needed.contains(next)) {
                for (size_t i = 1; i < path.size(); ++i) m_needed.insert(path[i].job);
                return true;
            }
            if (m_seen.insert(next).second) path.push_back({next, Followers(m_runtime, Unpack(next))});
        }
        return false;
    }

private:
    const Runtime& m_runtime;
    std::unordered_set<Entry>& m_needed;
    std::unordered_set<Entry> m_seen;
};

void FindRunnable(Isolation& isolation, NeedFinder& finder) {
    Context& context = isolation.context;
    const Runtime& runtime = context.runtime;
    const auto isUseless = [&](Entry entry) {
        const JobHandle job = JobOf(runtime, entry);
        const Traits traits = runtime.slots[job.index].GetTraits();
        return IsStale(runtime, entry) || !MayRunAwaited(context, traits) || !finder.IsNeeded(job);
    };
    DropStaleEntries(context);
    const Entry newest = context.deque.Newest();
    if (newest != 0 && !isUseless(newest)) {
        isolation.runnable.push_back(newest);
        return;
    }
    runtime.lanes.Peek(isolation.runnable);
    for (const auto& other : runtime.ContextsInUse()) {
        other->deque.Peek([&](Entry entry) { isolation.runnable.push_back(entry); });
    }
    std::erase_if(isolation.runnable, isUseless);
}

bool HoldsNeededJob(const Context& context, const Waiter& waiter, NeedFinder& finder) {
    for (const Frame* frame = waiter.frame; frame->slot != nullptr; frame = frame->below) {
        if (finder.IsNeeded(context.runtime.slots.HandleOf(*frame->slot))) return true;
    }
    return false;
}

// A needed job may be parked elsewhere, waiting for one that only this thread can run. True if more is now needed.
bool AdoptOtherWaits(Isolation& isolation, NeedFinder& finder) {
    bool grew = false;
    for (const auto& other : isolation.context.runtime.ContextsInUse()) {
        other->parked.ForEach([&](const Waiter& waiter) {
            if (isolation.needed.contains(waiter.awaited) || !HoldsNeededJob(*other, waiter, finder)) return;
            isolation.needed.insert(waiter.awaited);
            grew = true;
        });
    }
    return grew;
}

// Not as one of the sleepers, since it would swallow a wake-up meant for work that it may not run.
void Nap(Isolation& isolation) {
    Context& context = isolation.context;
    if (isolation.fruitlessLooks++ < kLooksBeforeNapping) {
        std::this_thread::yield();
        return;
    }
    const uint32_t doublings = std::min(isolation.fruitlessLooks - kLooksBeforeNapping, kMostNapDoublings);
    context.idle.store(true, kRelaxed);
    if (context.IsCapturing()) Record(EventKind::SleepBegin);
    context.isolatedWake.WaitFor(kShortestNapMicroseconds << doublings);
    if (context.IsCapturing()) Record(EventKind::SleepEnd);
    context.idle.store(false, kRelaxed);
}

}  // namespace

Isolation::Isolation(Context& owner) : context(owner), outer(owner.isolation), id(++owner.isolationsBegun) {
    RequeueDeferredJobs(owner);
    owner.isolation = this;
}

// Isolations on different stacks of one thread may end in any order.
Isolation::~Isolation() {
    Isolation** link = &context.isolation;
    while (*link != this) link = &(*link)->outer;
    *link = outer;
}

Stack* StepIsolated(Context& context) {
    Isolation& isolation = *context.isolation;
    NeedFinder finder(isolation);
    const Waiter* waiter = context.woken.TakeFirst(
        [&](const Waiter& each) { return each.isolationId == isolation.id || HoldsNeededJob(context, each, finder); });
    if (waiter != nullptr) return waiter->stack;

    if (isolation.runnable.empty()) FindRunnable(isolation, finder);
    if (isolation.runnable.empty()) {
        if (!AdoptOtherWaits(isolation, finder)) Nap(isolation);
        return nullptr;
    }
    const Entry entry = isolation.runnable.back();
    isolation.runnable.pop_back();
    isolation.fruitlessLooks = 0;
    RunEntry(context, entry, Taking::InPlace);
    return nullptr;
}

}  // namespace chika::jobs::detail
