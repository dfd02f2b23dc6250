#include <chika/jobs/detail/run_in_place.hpp>

#include "core/outer_call.hpp"
#include "core/runtime_holder.hpp"
#include "features/part_scope.hpp"

#include <optional>

namespace chika::jobs::detail {

Failure RunInPlace(JobSystem* jobs, void (*run)(const void* data), const void* data) noexcept {
    FirstFailure failure;
    if (Context* context = jobs != nullptr ? Access::HolderOf(*jobs).BindResident() : nullptr) {
        std::optional<OuterCall> call;
        if (!context->HasFrames()) call.emplace(*context);
        const PartScope scope(*context, context->frame->slot, context->frame->traits, failure);
        RunKeepingFailure(*context, failure, [&] { run(data); });
    } else {
        FirstFailure* outer = std::exchange(t_thread.failureWithoutFrame, &failure);
        Guarded([&] { run(data); }, [&] { failure.Offer(Failure(std::current_exception())); });
        t_thread.failureWithoutFrame = outer;
    }
    return failure.Take();
}

}  // namespace chika::jobs::detail
