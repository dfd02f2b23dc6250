#include "worker/part_jobs.hpp"

#include "job/create.hpp"
#include "worker/push_entry.hpp"

#include <new>

namespace chika::jobs::detail {
namespace {

constexpr Traits kPartTraits = Traits().AsQuietChild();

}  // namespace

Entry OfferedPart::BecomeJob(Context& context, Slot& slot, uint32_t queue) {
    ::new (slot.Callable()) OfferedPart*(this);
    // As a child of the caller's job, it is seen to be needed by whatever needs that job.
    Label label{context.Store().Costs().IsOn() && m_caller != nullptr ? kPartTraits.AsMeasured() : kPartTraits, m_name};
    if (m_caller != nullptr) TryAdopt(context, slot, context.Store().Slots().HandleOf(*m_caller), label);
    const JobHandle job = Open(context, slot, *m_ops, label).handle;
    slot.SetReadyAt(m_recordedAs);
    context.Counts().Add(Count::Submitted);
    slot.Start().Publish(StartState::Queued(job.generation, queue));
    m_job.store(Pack(job), kRelease);  // pairs with AwaitJob
    return Pack(job);
}

JobHandle OfferedPart::AwaitJob() const {
    Entry entry = 0;
    for (Backoff backoff; (entry = m_job.load(kAcquire)) == 0;) backoff.Wait();
    return entry == kNoSlot ? kRefused : Unpack(entry);
}

Entry StealOfferedPart(Context& context, Context& victim) {
    Slot* slot = victim.Offers().Size() != 0 ? context.TakeSlot(kPartTraits) : nullptr;
    if (slot == nullptr) return 0;
    OfferedPart* part = victim.Offers().TakeOldest();
    if (part == nullptr) {
        context.Recycle(*slot);
        return 0;
    }
    // The call and its callables lie just above the part on the stack, and would otherwise arrive one after another.
    for (size_t line = 1; line <= 6; ++line) platform::PrefetchForRead(reinterpret_cast<const char*>(part) + 64 * line);
    return part->BecomeJob(context, *slot, victim.Index());
}

void QueuePart(Context& context, OfferedPart& part) {
    if (Slot* slot = context.TakeSlot(kPartTraits)) {
        Push(context, part.BecomeJob(context, *slot, context.Index()), Traits());
    } else {
        part.LeaveToOwner();
    }
}

void QueueOfferedParts(Context& context) {
    if (context.Offers().Top() == 0) return;
    while (OfferedPart* part = context.Offers().TakeOldest()) QueuePart(context, *part);
    context.Offers().Forget();
}

}  // namespace chika::jobs::detail
