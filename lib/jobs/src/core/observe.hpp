// Clock reads and profiler events, for the few jobs that are timed and for all of them during a capture.
#pragma once

#include <chika/profiler/detail/recorder.hpp>

#include "core/runtime.hpp"

namespace chika::jobs::detail {

using profiler::detail::EventKind;
using profiler::detail::Record;
using profiler::detail::RecordAt;
using profiler::detail::Ticks;

// In a start word, in place of a context's index.
inline constexpr uint32_t kSharedQueue = StartState::kMaximumNumber;
inline constexpr uint32_t kNoQueue = kSharedQueue - 1;  // run directly after its last prerequisite

inline bool IsObserved(const Context& context, Traits traits) {
    return traits.Weight() != 0 || context.IsCapturing();
}

void NoteSubmit(Context& context, Slot& slot, JobHandle handle, Traits traits, bool ready);
void NoteEnqueue(const Context& context, JobHandle handle, Traits traits, uint64_t now);
// The job has been claimed from `queue`.
void NoteClaim(Context& context, const Slot& slot, Traits traits, uint32_t queue, uint64_t now);
void NoteExecution(Context& context, const Frame& frame, uint64_t ticks);
// A job that completes needs no event beyond the end of its callable.
void NoteUnusualEnd(const Slot& slot, JobHandle handle, Outcome outcome, const std::exception_ptr& error);

}  // namespace chika::jobs::detail
