// How a scheduler records. Not for programs: it changes without notice.
#pragma once

#include <chika/profiler/capture.hpp>
#include <chika/profiler/detail/events.hpp>

#include <atomic>
#include <cstdint>
#include <functional>
#include <string_view>

namespace chika::profiler::detail {

// True during a capture. The address never changes, and a relaxed load is enough. Test kCanRecord first, so that a
// build without recording has no load.
const std::atomic<bool>& CaptureFlag() noexcept;

// Appends to the calling thread's buffer. Does nothing outside a capture.
void Record(EventKind kind, uint64_t job = 0, uint32_t name = 0, uint64_t value = 0) noexcept;
// The same with a reading of Ticks() that the caller has already taken. Compiled for each kind that a job records
// often, so that the kind's tests cost nothing.
template <EventKind kKind>
void RecordAt(uint64_t ticks, uint64_t job, uint32_t name = 0, uint64_t value = 0) noexcept;

// Around the destruction of a job's captures, or the report of its failure. It becomes a scope only if the thread
// records something in between.
void BeginDestruction(uint64_t job) noexcept;
void EndDestruction(uint64_t job) noexcept;

// A clock that all threads share, and the cheapest that the machine has.
uint64_t Ticks() noexcept;
double NanosecondsPerTick() noexcept;

// From 1, and never used for another thread.
uint32_t ThreadId();

// What the calling thread is to the scheduler. Analysis counts the main thread and the workers as those that run jobs.
void SetThreadRole(ThreadRole role);

// The id of an exception's text, for a Fail event. Texts are cut at 1,024 bytes, and 16,384 different ones are kept.
uint64_t InternText(std::string_view text) noexcept;

// `read` gives counters that only rise. It is called from any thread, and not after RemoveStatisticsSource returns.
void AddStatisticsSource(const void* key, std::function<Statistics()> read);
void RemoveStatisticsSource(const void* key);

}  // namespace chika::profiler::detail
