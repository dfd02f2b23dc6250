#include "features/taken_part.hpp"

namespace chika::jobs::detail {

bool MustRunTakenPart(Context& context, const OfferedPart& part) noexcept {
    const JobHandle job = part.AwaitJob();
    if (!job.IsValid()) return true;
    Slot& slot = context.Store().Slots()[job.index];
    JobResult<> result;
    WaitForAnyJob(context, slot, job, &result);
    EndState seen(0);
    [[maybe_unused]] const bool isReleased = slot.End().Release(job.generation, seen);
    CHIKA_ASSERT(isReleased && result != WaitResult::Failed);
    context.Recycle(slot);
    return !result;
}

}  // namespace chika::jobs::detail
