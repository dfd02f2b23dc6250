#include "wait/cycles.hpp"

#include <string>

namespace chika::jobs::detail {
namespace {

std::string QuotedName(const Slot& slot) {
    return '"' + std::string(profiler::detail::NameText(slot.Name())) + '"';
}

// `found` is the awaited job or one of its descendants, on the stack that `top` tops.
CHIKA_NOINLINE Failure DescribeCycle(const Context& context, const Slot& awaited, const Activation& top,
                                     const Activation& found) {
    std::string text = QuotedName(awaited);
    const auto addWaiter = [&](const Activation& each) {
        if (each.Below()->Job() != each.Job() || &each == &found) text = QuotedName(*each.Job()) + " waits for " + text;
        return &each == &found;
    };
    if (&top != &context.Calls().Top()) AnyJobOnStack(context.Calls().Top(), addWaiter);
    AnyJobOnStack(top, addWaiter);
    if (found.Job() != &awaited) text = QuotedName(awaited) + " ends only after its descendant " + text;
    return {Failure::kUsage, "a job cannot wait for itself, an ancestor, or a job that waits for it: " + text,
            context.Store().Settings().allocator};
}

}  // namespace

Failure FindCycle(const Context& context, const Activation& top, JobHandle awaited) {
    const Slot& slot = context.Store().Slots()[awaited.index];
    const bool mayBeAncestor = slot.End().Load().HasChildren();
    Failure failure;
    AnyJobOnStack(top, [&](const Activation& each) {
        const bool closes = each.Job() == &slot
                                ? slot.Generation() == awaited.generation
                                : mayBeAncestor && context.Store().GetAncestry().IsSelfOrAncestor(awaited, *each.Job());
        if (closes) failure = DescribeCycle(context, slot, top, each);
        return closes;
    });
    return failure;
}

}  // namespace chika::jobs::detail
