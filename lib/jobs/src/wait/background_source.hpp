#pragma once

#include "worker/runtime.hpp"

namespace chika::jobs::detail {

// Gives a background thread's scheduling loop its work: the thread's own woken stacks, and then Background jobs.
class BackgroundSource final : public WorkSource {
public:
    explicit BackgroundSource(Context& context) : WorkSource(context.Thread().NextSourceId()) {}

    Stack* TakeTurn(Context& context) override;
};

}  // namespace chika::jobs::detail
