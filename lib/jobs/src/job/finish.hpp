// How a job ends, and how the news reaches its dependents, its parent and its waiters.
#pragma once

#include "job/create.hpp"

#include <optional>

namespace chika::jobs::detail {

// The callable of a job that runs a graph's nodes begins with one of these. It is told when the job ends, unless that
// is by simply completing with no child.
class EndHook {
public:
    virtual void OnEnd(JobThread& thread, WaitResult outcome) noexcept = 0;

protected:
    ~EndHook() = default;
};

// Works out all that follows from one job's end. One end can end other jobs: dependents that must now be skipped, and
// parents whose last child this was. These are handled in loops, so a chain of any length takes constant stack.
//
// The Finisher neither queues jobs nor wakes threads. It hands them to its Dispatcher, which has these members:
//
//   void OnReady(Slot&, StartState seen, Traits)    The job's last prerequisite has ended. It is still in state `seen`.
//   void PublishReady()                             The user's code is about to run, so hold no ready job back.
//   void Wake(WaiterLink*, WaitResult, const Failure*)    These waiters' job has ended.
//   bool MayOwe()                                   The thread may keep the reference that it holds in a parent.
template <class Dispatcher>
class Finisher {
public:
    Finisher(JobThread& thread, Dispatcher& dispatcher)
        : m_thread(thread), m_store(thread.Store()), m_dispatcher(dispatcher) {}

    // The job's callable has returned, or will never run. The job ends now unless it has children.
    void EndOwnPart(Slot& slot, WaitResult outcome) {
        if (slot.End().Seal()) {
            Conclude(slot, outcome);
        } else {
            slot.Family().Report(outcome);
            Leave(slot, 1);
        }
    }

    // Gives back references in the job's family, together with any that this thread owes it.
    void Leave(Slot& slot, uint32_t references) {
        if (m_thread.Owed().Parent() == &slot) references += m_thread.Owed().TakeAll();
        if (const auto outcome = slot.Family().Leave(references)) Conclude(slot, *outcome);
    }

    // For a job that the caller has already closed as Completed. `seen` is the state that closing replaced.
    CHIKA_INLINE void SpreadCompletion(Slot& slot, EndState seen, Slot* parent) {
        Tell(TakeWaiters(slot, seen), seen.FirstEdge(), WaitResult::Completed, nullptr);
        if (parent == nullptr || (m_dispatcher.MayOwe() && m_thread.Owed().TryAdd(*parent))) return;
        EndSkipped();
        Leave(*parent, 1);
    }

    // Tells a job that `count` of its prerequisites have ended, the worst of them with `outcome`.
    CHIKA_INLINE void CountOff(JobHandle job, uint32_t count, WaitResult outcome) {
        Slot& slot = m_store.Slots()[job.index];
        StartState seen(0);
        platform::PrefetchForWrite(&slot);  // or the cache line would come twice: once to read, and once to write
        if (!slot.Start().CountOff(job.generation, count, outcome, seen)) return;

        // If the job has been cancelled meanwhile, these may be another job's traits. But then replacing `seen` fails.
        const Traits traits = slot.GetTraits();
        const WaitResult worst = Worse(seen.Prerequisites(), outcome);
        if (worst != WaitResult::Completed && traits.Policy() != JobFailurePolicy::RunAnyway) [[unlikely]] {
            Skip(slot, seen, traits.Policy() == JobFailurePolicy::Propagate ? worst : WaitResult::Cancelled);
        } else {
            m_dispatcher.OnReady(slot, seen, traits);
        }
    }

    // Returns true if the job had not started. Otherwise, if `asksToStop`, the running job gets the request.
    bool Cancel(JobHandle job, bool asksToStop) {
        Slot* slot = m_store.Slots().Find(job);
        if (slot == nullptr || !job.IsValid()) return false;
        for (StartState seen = slot->Start().Load(); seen.Generation() == job.generation;) {
            if (seen.Is(job.generation, StartState::kClaimed)) {
                if (asksToStop) AskToStop(*slot, job.generation);
                return false;
            }
            const bool isCounter = slot->GetTraits().Kind() == JobKind::Counter;
            const bool hasEdges = seen.Is(job.generation, StartState::kCreated) && !isCounter;
            if (!Skip(*slot, seen, WaitResult::Cancelled)) continue;
            if (!isCounter) m_thread.GetHooks().OnCountDown(job);
            if (hasEdges) m_store.NoteDeadEdges(seen.Number());
            return true;
        }
        return false;
    }

    // Returns false unless the job was still waiting for its prerequisites.
    bool FailUnstarted(JobHandle job, const Failure& failure) {
        Slot& slot = m_store.Slots()[job.index];
        for (StartState seen = slot.Start().Load(); seen.Is(job.generation, StartState::kCreated);) {
            if (!Skip(slot, seen, WaitResult::Failed)) continue;
            m_store.GetFailures().Offer(slot, failure);
            m_store.NoteDeadEdges(seen.Number());
            return true;
        }
        return false;
    }

    // Ends the jobs that were claimed without being run. It must be the last call.
    //
    // It is also called before a parent is left, because the parent's destructor may wait for these jobs. A job that is
    // skipped for a prerequisite has no parent, so that nests only once.
    CHIKA_INLINE void EndSkipped() {
        if (m_skipped != nullptr) [[unlikely]] {
            EndEachSkipped();
        }
    }

private:
    // For a job that has been claimed. Its descendants see the request too.
    void AskToStop(Slot& slot, uint32_t generation) {
        for (StartState seen = slot.Start().Load(); seen.Generation() == generation && !seen.IsAskedToStop();) {
            if (slot.Start().Replace(seen, seen.AskedToStop())) return m_store.GetAncestry().NoteStopRequest();
        }
    }

    // Call this before following any edge, because it also waits for a thread that is walking the job's edges.
    CHIKA_INLINE static WaiterLink* TakeWaiters(Slot& slot, EndState seen) {
        return seen.HasWaiters() ? WaiterList::Locked(slot.Waiters()).Take(seen.Generation()) : nullptr;
    }

    // `failure` matters only if the job failed.
    CHIKA_INLINE void Tell(WaiterLink* waiters, uint32_t firstEdge, WaitResult outcome, const Failure* failure) {
        if (firstEdge != 0) PrefetchPast(firstEdge);
        for (uint32_t id = firstEdge; id != 0;) {
            Edge& edge = m_store.EdgeAt(id);
            const JobHandle dependent = Unpack(edge.Dependent());
            id = edge.Next();
            edge.Vacate();
            if (outcome == WaitResult::Failed) PassFailure(dependent, *failure);
            CountOff(dependent, 1, outcome);
        }
        if (waiters != nullptr) m_dispatcher.Wake(waiters, outcome, failure);
    }

    // Edges lie in memory in the order in which they were made, which is roughly the order in which a graph runs.
    CHIKA_INLINE void PrefetchPast(uint32_t id) const {
        constexpr uint32_t kAhead = 12;
        if (id % kEdgeBlockSize >= kEdgeBlockSize - 3 * kAhead) return;
        const Edge* ahead = &m_store.EdgeAt(id) + kAhead;
        const Entry dependent = ahead->Dependent();
        if (dependent == 0) return;
        platform::PrefetchForWrite(ahead + 2 * kAhead);
        platform::PrefetchForWrite(&m_store.Slots()[Unpack(dependent).index]);
    }

    void PassFailure(JobHandle dependent, const Failure& failure) {
        Slot& slot = m_store.Slots()[dependent.index];
        if (slot.GetTraits().Policy() != JobFailurePolicy::Propagate) return;
        m_store.GetFailures().OfferIfCreated(slot, dependent.generation, failure);
    }

    // Claims a job that will never run. Returns false, with `seen` brought up to date, if its state has changed.
    bool Skip(Slot& slot, StartState& seen, WaitResult outcome) {
        const bool wasHeld = seen.Is(seen.Generation(), StartState::kCreated);
        if (!slot.Start().Replace(seen, StartState::Skipped(seen.Generation(), outcome))) return false;
        if (slot.GetTraits().Kind() != JobKind::Counter) {
            m_thread.Counts().Add(Count::Skipped);
            if (wasHeld) m_thread.Counts().Subtract(Count::Held);
        }
        slot.PushOn(m_skipped);
        return true;
    }

    CHIKA_NOINLINE void EndEachSkipped() {
        while (m_skipped != nullptr) {
            Slot& slot = Slot::PopFrom(m_skipped);
            const WaitResult outcome = slot.Start().Load().Prerequisites();
            // A job may have been given children before it could start, and they may be running.
            if (slot.End().Load().HasChildren()) AskToStop(slot, slot.Generation());
            if (slot.GetTraits().Kind() != JobKind::Loop) {
                EndOwnPart(slot, outcome);
                continue;
            }
            // A loop's own reference belongs to its first range.
            slot.Family().Report(outcome);
            if (m_store.RangeOf(slot.NewestRange()).Users().Leave()) Leave(slot, 1);
        }
    }

    // The job and all its children are over. This goes on to each ancestor that was waiting only for it.
    void Conclude(Slot& first, WaitResult firstOutcome) {
        Slot* slot = &first;
        for (std::optional<WaitResult> outcome = firstOutcome; outcome; outcome = slot->Family().Leave()) {
            slot = Close(*slot, *outcome);
            if (slot == nullptr || (m_dispatcher.MayOwe() && m_thread.Owed().TryAdd(*slot))) return;
            EndSkipped();
        }
    }

    // Destroys the captures, publishes the outcome, and tells the dependents and the waiters. Returns the parent, which
    // by then knows the outcome.
    Slot* Close(Slot& slot, WaitResult outcome) {
        const Traits traits = slot.GetTraits();
        Slot* parent = m_store.Slots().ParentOf(slot);
        if (slot.Ops().destroy != nullptr || outcome != WaitResult::Completed) m_dispatcher.PublishReady();
        if (traits.RunsNodes()) static_cast<EndHook*>(slot.Callable())->OnEnd(m_thread, outcome);
        DestroyCallable(slot);
        if (outcome != WaitResult::Completed) [[unlikely]] {
            CloseUncompleted(slot, outcome, traits.IsQuietChild() ? nullptr : parent);
            return parent;
        }
        m_thread.GetHooks().OnEnd(slot, outcome, {});
        m_thread.Counts().Add(CountFor(traits, outcome));
        const EndState seen = slot.End().Close(outcome);
        // The slot is recycled before the others are told, since a waiter that wakes may need a free slot.
        if (seen.IsDetached()) m_thread.Recycle(slot);
        Tell(TakeWaiters(slot, seen), seen.FirstEdge(), outcome, nullptr);
        return parent;
    }

    // `parent` is null unless it takes on the outcome.
    CHIKA_NOINLINE void CloseUncompleted(Slot& slot, WaitResult outcome, Slot* parent) {
        Failures& failures = m_store.GetFailures();
        const Traits traits = slot.GetTraits();
        const JobHandle job = m_store.Slots().HandleOf(slot);
        const bool failed = outcome == WaitResult::Failed;
        if (!failed) failures.Remove(slot);
        const Failure failure = failed ? failures.Read(slot, job.generation) : Failure();
        m_thread.GetHooks().OnEnd(slot, outcome, failure);

        if (failed) m_store.Shutdown().BeginFailureReport();
        m_thread.Counts().Add(CountFor(traits, outcome));
        EndState seen(0);
        WaiterLink* waiters = nullptr;
        const auto close = [&] {
            seen = slot.End().Close(outcome);
            waiters = TakeWaiters(slot, seen);
            return failed && (parent != nullptr || HasLiveDependent(seen.FirstEdge()));
        };
        failed ? failures.Publish(slot, close) : static_cast<void>(close());
        if (seen.IsDetached() && failed) {
            const Hooks::Destruction handler(m_thread.GetHooks(), job);
            RecycleFailed(m_thread, slot, true);
        } else if (seen.IsDetached()) {
            m_thread.Recycle(slot);
        }
        if (failed) m_store.Shutdown().EndFailureReport();

        // The parent gets this failure before any that it goes on to cause in a dependent sibling.
        if (parent != nullptr && failed) failures.Offer(*parent, failure);
        if (parent != nullptr) parent->Family().Report(outcome);
        Tell(waiters, seen.FirstEdge(), outcome, &failure);
    }

    void DestroyCallable(Slot& slot) {
        if (slot.Ops().destroy == nullptr) return;
        const CallStack::Callback callback(m_thread.Calls());
        const Hooks::Destruction destruction(m_thread.GetHooks(), m_store.Slots().HandleOf(slot));
        slot.Ops().destroy(slot.Callable());
    }

    [[nodiscard]] bool HasLiveDependent(uint32_t firstEdge) const {
        for (uint32_t id = firstEdge; id != 0; id = m_store.EdgeAt(id).Next()) {
            if (m_store.IsLive(m_store.EdgeAt(id))) return true;
        }
        return false;
    }

    static Count CountFor(Traits traits, WaitResult outcome) {
        if (traits.Kind() == JobKind::Counter) return Count::CountersClosed;
        if (outcome == WaitResult::Completed) return Count::Completed;
        return outcome == WaitResult::Failed ? Count::Failed : Count::Cancelled;
    }

    JobThread& m_thread;
    JobStore& m_store;
    Dispatcher& m_dispatcher;
    Slot* m_skipped = nullptr;  // the list of jobs that are claimed and have yet to be ended
};

}  // namespace chika::jobs::detail
