#pragma once

#include <chika/profiler/detail/can_record.hpp>
#include <chika/profiler/detail/events.hpp>

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace chika::profiler {

namespace detail {

struct Event {
    int64_t timeNs = 0;  // from the start of the capture; an untimed event has the time of the one before it
    EventKind kind = EventKind::Frame;
    uint32_t name = 0;
    uint64_t job = 0;
    uint64_t value = 0;
};

enum class ThreadRole : uint8_t { Other, Main, Worker, Background };

struct ThreadEvents {
    uint32_t id = 0;
    std::string name;
    ThreadRole role = ThreadRole::Other;
    bool lostBeginning = false;
    bool lostEnd = false;
    int64_t bornNs = 0;
    int64_t exitedNs = INT64_MAX;
    std::vector<Event> events;
};

}  // namespace detail

struct CaptureOptions {
    // An event takes 24 bytes. A job takes three events, two more if it is waited for, and one for each prerequisite.
    size_t eventsPerThread = size_t{1} << 18;
    // A full ring overwrites its oldest events. Otherwise a full buffer drops the new ones.
    bool ring = false;
    // On Linux, tells the time in which a thread worked from that in which it was blocked or preempted. It costs each
    // thread at most one system call in 50 us, and an event for each time that it was off the processor.
    bool cpuTime = true;
};

// Named counters, such as "submittedJobs".
using Statistics = std::vector<std::pair<std::string, uint64_t>>;

// A copy of what has been recorded. It stays valid whatever the profiler does next.
struct CaptureSnapshot {
    int64_t durationNs = 0;
    uint64_t droppedEvents = 0;
    Statistics statistics;                      // of all job systems, over the capture
    std::vector<detail::ThreadEvents> threads;  // for WriteTrace alone
    std::vector<std::string> texts;             // the same: the names of one that was read back from bytes
};

// What the Try forms return in place of throwing. A library built without exceptions ends the program where it would
// throw, with the message on stderr.
struct [[nodiscard]] ProfilerResult {
    std::string error;  // empty on success

    explicit operator bool() const noexcept { return error.empty(); }
};

// Discards any earlier capture. Throws std::invalid_argument unless eventsPerThread is from 1 to 2^30, and
// std::bad_alloc if the buffers do not fit in memory; then nothing is being recorded.
void StartCapture(const CaptureOptions& options = {});
ProfilerResult TryStartCapture(const CaptureOptions& options = {}) noexcept;
// What was recorded stays available to Snapshot until the next StartCapture.
void StopCapture();
[[nodiscard]] bool IsCapturing() noexcept;
// Does not interrupt the capture or the threads that record.
[[nodiscard]] CaptureSnapshot Snapshot();
// Fails, and leaves `snapshot` as it was, if the copy does not fit in memory.
ProfilerResult TrySnapshot(CaptureSnapshot& snapshot) noexcept;

// A frame begins, and the one before it ends.
void FrameMark() noexcept;
// Optional: the frame ends here, and the time until the next FrameMark is a pause, such as the wait for vsync.
void FrameEndMark() noexcept;
// Names the calling thread in traces. A named thread's buffer is prepared when a capture starts, not on first use.
void SetThreadName(std::string_view name);

}  // namespace chika::profiler
