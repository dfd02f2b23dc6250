// How a scheduler records. Not for programs: it changes without notice.
#pragma once

#include <chika/profiler/capture.hpp>
#include <chika/profiler/detail/events.hpp>
#include <chika/profiler/scope.hpp>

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
// The same with a reading of Ticks() that the caller has already taken. It is compiled for each kind that a job records
// often, so that the kind's tests cost nothing.
template <EventKind kKind>
void RecordAt(uint64_t ticks, uint64_t job, uint32_t name = 0, uint64_t value = 0) noexcept;

// Events that are worth recording only if the thread records something else while they are in force, such as the edges
// between a loop's tiny chunks. Each is in force from Begin to End, and they nest.
class DeferredEvents {
public:
    // Returns how many others are in force around this one.
    uint32_t Begin() noexcept;
    void End() noexcept;
    // Records what this and those around it have deferred, with that reading of Ticks().
    void Flush(uint64_t ticks) noexcept;

protected:
    ~DeferredEvents() = default;

private:
    // Records whatever has been deferred since the last call.
    virtual void RecordDeferred(uint64_t ticks) noexcept = 0;

    DeferredEvents* m_outer;
    uint32_t m_depth;
    bool m_hasFlushedOuter;
};

// While this lives, the thread has neither deferred events nor a task. Make one around a switch to another stack.
class StackSwitchScope {
public:
    StackSwitchScope() noexcept;
    ~StackSwitchScope();
    StackSwitchScope(const StackSwitchScope&) = delete;
    StackSwitchScope& operator=(const StackSwitchScope&) = delete;

private:
    DeferredEvents* m_deferred;
    TaskScopes* m_task;
};

// An id for work that is recorded as a job, although the scheduler has made no job of it. These two bits are set in it.
constexpr uint64_t kVirtualJobBits = uint64_t{1} << 63 | uint64_t{1} << 31;
uint64_t NewVirtualJob() noexcept;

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
