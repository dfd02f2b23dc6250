#pragma once

#include <chika/profiler/detail/can_record.hpp>

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace chika::profiler {

namespace detail {
struct EventStretch;
using StretchVisitor = std::function<void(const EventStretch&)>;
}  // namespace detail

// By default every event is kept. An event takes 24 bytes. A job takes three events, two more if it is waited for, and
// one for each prerequisite.
struct CaptureOptions {
    // The maximum number of events that one thread keeps. Once a thread has that many, it drops new events, unless
    // `ring` is set.
    std::optional<size_t> eventsPerThread{};
    // Each thread keeps only its newest events: `eventsPerThread` of them, or by default 262,144.
    bool ring = false;
    // On Linux, measures how long each thread was blocked or preempted, so that this time is not counted as work. It
    // costs each thread at most one system call every 50 us, and one event each time the thread was off the processor.
    bool cpuTime = true;
    // A .chika file that the events are appended to while the program runs. The file is readable even if the program
    // crashes.
    std::filesystem::path file{};
    // The memory limit in bytes, for all threads together. When it is reached, the oldest events are dropped. The
    // default is 1 GiB, or 128 MiB with a `file`. If 64 threads would need more than that to hold `eventsPerThread`
    // events each, the default is raised to fit them.
    std::optional<size_t> memoryLimit{};
};

// Named counters, such as "submittedJobs".
using Statistics = std::vector<std::pair<std::string, uint64_t>>;

// The events that had been recorded when Snapshot was called. It stays valid even if the capture stops or another
// starts.
struct CaptureSnapshot {
    int64_t durationNs = 0;
    uint64_t droppedEvents = 0;
    Statistics statistics;  // how much each counter rose during the capture, summed over all job systems
    // For the library's own use. It passes the events to the visitor, one interval of time after another.
    std::function<void(const detail::StretchVisitor&)> readEvents;
};

// The result of the Try functions, which return an error instead of throwing it. If the library is built without
// exceptions, the throwing functions print the message to stderr and abort.
struct [[nodiscard]] ProfilerResult {
    std::string error;  // empty on success

    explicit operator bool() const noexcept { return error.empty(); }
};

// Stops and discards any earlier capture, and starts a new one. If an option is out of range, this throws
// std::invalid_argument and changes nothing. If the file cannot be written, it throws std::runtime_error, and no
// capture is running afterwards.
void StartCapture(const CaptureOptions& options = {});
ProfilerResult TryStartCapture(const CaptureOptions& options = {}) noexcept;
// Stops recording. The events stay available to Snapshot until the next StartCapture. If the capture has a file, this
// writes the rest of it, and throws std::runtime_error if any part could not be written.
void StopCapture();
ProfilerResult TryStopCapture() noexcept;
[[nodiscard]] bool IsCapturing() noexcept;
// Returns what has been recorded so far, without stopping the capture. The snapshot shares the event buffers instead of
// copying them, so this is cheap enough to call during a frame.
[[nodiscard]] CaptureSnapshot Snapshot();
// Fails, and leaves `snapshot` as it was, if memory has run out.
ProfilerResult TrySnapshot(CaptureSnapshot& snapshot) noexcept;

// Marks the start of a frame, which is also the end of the previous one. If the program passes no number, the tools
// number the frames from 0.
void FrameMark() noexcept;
void FrameMark(uint64_t number) noexcept;
// Optional: the frame ends here, and the time until the next FrameMark is a pause, such as the wait for vsync.
void FrameEndMark() noexcept;
// Names the calling thread in traces.
void SetThreadName(std::string_view name);

}  // namespace chika::profiler
