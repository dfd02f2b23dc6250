#include "core/taken_parts.hpp"

#include "core/submit.hpp"

#include <new>

namespace chika::jobs::detail {
namespace {

Entry MakeJobOfPart(Context& context, Slot& slot, OfferedPart& part, uint32_t queue) {
    ::new (static_cast<void*>(slot.callable)) OfferedPart*(&part);
    const JobHandle job = Open(context, slot, *part.ops, {Traits(), part.name}).handle;
    context.counts.Add(Count::Submitted);
    slot.start.Publish(StartState::Queued(job.generation, queue));
    part.job.store(Pack(job), kRelease);  // pairs with MustRunTakenPart
    return Pack(job);
}

}  // namespace

bool MustRunTakenPart(Context& context, const OfferedPart& part) noexcept {
    Entry entry = 0;
    for (Backoff backoff; (entry = part.job.load(kAcquire)) == 0;) backoff.Wait();
    if (entry == OfferedPart::kNoSlot) return true;
    const JobHandle job = Unpack(entry);
    Slot& slot = context.runtime.slots[job.index];
    Ending ending;
    WaitForAnyJob(context, slot, job, &ending);
    EndState seen(0);
    [[maybe_unused]] const bool isReleased = slot.end.Release(job.generation, seen);
    CHIKA_ASSERT(isReleased && ending.result != WaitResult::Failed);
    context.runtime.slots.forJobs.Recycle(context.freeSlots, slot);
    return ending.result != WaitResult::Completed;
}

Entry StealOfferedPart(Context& context, Context& victim) {
    if (!victim.offers.AnyOpen()) return 0;
    FreeSlots& free = context.runtime.slots.forJobs;
    Slot* slot = victim.offers.Size() != 0 ? free.Take(context.freeSlots) : nullptr;
    if (slot == nullptr) return 0;
    OfferedPart* part = victim.offers.TakeOldest();
    if (part == nullptr) {
        free.Recycle(context.freeSlots, *slot);
        return 0;
    }
    // The call and its callables lie just above it on the stack, and would otherwise arrive one after another.
    for (size_t line = 1; line <= 6; ++line) platform::PrefetchForRead(reinterpret_cast<const char*>(part) + 64 * line);
    return MakeJobOfPart(context, *slot, *part, victim.index);
}

void QueuePart(Context& context, OfferedPart& part) {
    if (Slot* slot = context.runtime.slots.forJobs.Take(context.freeSlots)) {
        Push(context, MakeJobOfPart(context, *slot, part, context.index), Traits());
    } else {
        part.job.store(OfferedPart::kNoSlot, kRelaxed);
    }
}

void QueueOfferedParts(Context& context) {
    if (context.offers.Top() == 0) return;
    while (OfferedPart* part = context.offers.TakeOldest()) QueuePart(context, *part);
    context.offers.Forget();
}

}  // namespace chika::jobs::detail
