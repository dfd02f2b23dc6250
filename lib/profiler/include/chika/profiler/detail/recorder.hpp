// The interface through which a scheduler records events. Not for programs: it changes without notice.
#pragma once

#include <chika/profiler/capture.hpp>
#include <chika/profiler/detail/events.hpp>
#include <chika/profiler/scope.hpp>

#include <atomic>
#include <cstdint>
#include <functional>
#include <string_view>

namespace chika::profiler::detail {

// Returns a flag that is true during a capture. Its address never changes, and a relaxed load is enough. Test
// kCanRecord first, so that a build without the profiler does not load the flag at all.
const std::atomic<bool>& CaptureFlag() noexcept;

// Appends to the calling thread's buffer. Does nothing outside a capture.
void Record(EventKind kind, uint64_t job = 0, uint32_t name = 0, uint64_t value = 0) noexcept;
// Like Record, but uses a value of Ticks() that the caller has already read. It is instantiated for each frequent kind
// of event, so that the branches on the kind are resolved at compile time.
template <EventKind kKind>
void RecordAt(uint64_t ticks, uint64_t job, uint32_t name = 0, uint64_t value = 0) noexcept;

// Holds back events that matter only if the thread records something else in the meantime, such as the boundaries
// between a loop's tiny chunks. An instance is active from Begin to End, and instances may nest.
class DeferredEvents {
public:
    // Returns how many other instances are active around this one.
    uint32_t Begin() noexcept;
    void End() noexcept;
    // Records the events that this instance and the enclosing ones have deferred. `ticks` is a value of Ticks().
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

// Sets the thread's deferred events and current task aside until it is destroyed. Create one around a switch to another
// fiber.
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

// NewVirtualJob returns an id for work that is recorded as a job although the scheduler created no job for it. Every
// such id has these two bits set.
constexpr uint64_t kVirtualJobBits = uint64_t{1} << 63 | uint64_t{1} << 31;
uint64_t NewVirtualJob() noexcept;

// A clock that all threads share, and the cheapest that the machine has.
uint64_t Ticks() noexcept;
double NanosecondsPerTick() noexcept;

// Returns the calling thread's id. Ids start at 1 and are never reused.
uint32_t ThreadId();

// Sets the calling thread's role in the scheduler. The analysis counts the main thread and the workers as the threads
// that run jobs.
void SetThreadRole(ThreadRole role);

// Returns the id of an exception's message, for a Fail event. Messages are truncated to 1,024 bytes, and at most 16,384
// different ones are kept.
uint64_t InternText(std::string_view text) noexcept;

// `read` must return counters that never decrease. It may be called from any thread, but never after
// RemoveStatisticsSource returns.
void AddStatisticsSource(const void* key, std::function<Statistics()> read);
void RemoveStatisticsSource(const void* key);

}  // namespace chika::profiler::detail
