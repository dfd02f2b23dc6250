// Parts of a blocking call that are on offer to other threads: see "Blocking calls" in PROTOCOL.md.
#pragma once

#include "worker/runtime.hpp"

namespace chika::jobs::detail {

// Work that lies on the stack of a blocking call. It becomes a job only if it is taken from the thread that offered it.
class OfferedPart {
public:
    // `ops` are those of a job whose callable is a pointer to this object.
    // `caller` is the job that made the blocking call, or null.
    CHIKA_INLINE OfferedPart(const CallableOps& ops, uint32_t name, const Slot* caller)
        : m_ops(&ops), m_caller(caller), m_name(name) {}

    // The virtual loop that the part is recorded as a chunk of, or 0. Set it before the part is offered.
    [[nodiscard]] uint64_t RecordedAs() const { return m_recordedAs; }
    void RecordAs(uint64_t loop) { m_recordedAs = loop; }

    // For the thread that has taken the part. Makes it a queued job in that slot, and returns the job's entry.
    Entry BecomeJob(Context& context, Slot& slot, uint32_t queue);
    // For the owner, if there is no slot for the job. The owner's call must then run the part itself.
    void LeaveToOwner() { m_job.store(kNoSlot, kRelaxed); }
    // For the owner, once the part has been taken. Returns the job, or an invalid handle after LeaveToOwner.
    [[nodiscard]] JobHandle AwaitJob() const;

private:
    static constexpr Entry kNoSlot = 1;

    const CallableOps* m_ops;
    const Slot* m_caller;
    uint32_t m_name;
    uint64_t m_recordedAs = 0;
    Atomic<Entry> m_job{0};
};

// Takes the victim's oldest offer. Returns the entry of the job that it became, which is in no queue, or 0.
Entry StealOfferedPart(Context& context, Context& victim);

// Makes a queued job of one of this thread's own parts, which must not be on offer.
void QueuePart(Context& context, OfferedPart& part);

// Does that for all of this thread's offers. Only the running stack may have offers, so this comes before parking.
void QueueOfferedParts(Context& context);

}  // namespace chika::jobs::detail
