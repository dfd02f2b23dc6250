#include <chika/jobs/detail/run_in_place.hpp>

#include "features/part_scope.hpp"
#include "system/runtime_holder.hpp"
#include "wait/outer_call.hpp"

#include <optional>

namespace chika::jobs::detail {

Failure RunInPlace(JobSystem* jobs, void (*run)(const void* data), const void* data) noexcept {
    FirstFailure failure;
    if (Context* context = jobs != nullptr ? Access::HolderOf(*jobs).BindMember() : nullptr) {
        std::optional<OuterCall> call;
        if (!context->Calls().HasJobs()) call.emplace(*context);
        const PartScope scope(*context, context->Calls().Top().Job(), {context->Calls().Top().GetTraits()}, failure);
        RunKeepingFailure(*context, failure, [&] { run(data); });
    } else {
        FirstFailure* outer = t_thread.ExchangeOutsideFailure(&failure);
        Guarded([&] { run(data); }, [&] { failure.Offer(Failure(std::current_exception())); });
        t_thread.ExchangeOutsideFailure(outer);
    }
    return failure.Take();
}

}  // namespace chika::jobs::detail
