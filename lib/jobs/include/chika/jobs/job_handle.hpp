#pragma once

#include <cstdint>
#include <initializer_list>
#include <span>
#include <type_traits>

namespace chika::jobs {

// Names a job until it is released. After that the handle is stale, and never reaches the slot's next job.
struct JobHandle {
    uint32_t index = 0;
    uint32_t generation = 0;

    // False for the default handle and for a refusal. It does not say whether the handle is stale.
    [[nodiscard]] constexpr bool IsValid() const { return generation != 0; }
    friend constexpr bool operator==(JobHandle, JobHandle) = default;
};

enum class JobState { Free, Created, Queued, Running, Completed, Failed, Cancelled };

// A parameter that takes `{a, b}`, a span, a vector or an array of handles. It owns nothing, so do not store one.
class Prerequisites : public std::span<const JobHandle> {
public:
    constexpr Prerequisites() = default;
    constexpr Prerequisites(std::initializer_list<JobHandle> handles) : span(handles.begin(), handles.size()) {}
    template <class Handles>
        requires std::is_convertible_v<const Handles&, std::span<const JobHandle>>
    constexpr Prerequisites(const Handles& handles) : span(handles) {}
    constexpr Prerequisites(const JobHandle* first, size_t count) : span(first, count) {}
};

}  // namespace chika::jobs
