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
    // The most events that one thread keeps. A thread that has that many drops its new ones, unless `ring` is set.
    std::optional<size_t> eventsPerThread{};
    // Each thread keeps only its newest events: `eventsPerThread` of them, or by default 262,144.
    bool ring = false;
    // On Linux, tells the time in which a thread worked from that in which it was blocked or preempted. It costs each
    // thread at most one system call in 50 us, and an event for each time that it was off the processor.
    bool cpuTime = true;
    // A .chika file that the events are appended to while the program runs. It opens even if the program crashes.
    std::filesystem::path file{};
    // The most bytes for all threads together. Past it, the oldest events are dropped. The default is 1 GiB, or 128 MiB
    // with a `file`, or what 64 threads need for `eventsPerThread` if that is more.
    std::optional<size_t> memoryLimit{};
};

// Named counters, such as "submittedJobs".
using Statistics = std::vector<std::pair<std::string, uint64_t>>;

// What had been recorded at one moment. It stays valid whatever the profiler does next.
struct CaptureSnapshot {
    int64_t durationNs = 0;
    uint64_t droppedEvents = 0;
    Statistics statistics;  // of all job systems, over the capture
    // For the library's own use: gives the events, one stretch of time after another.
    std::function<void(const detail::StretchVisitor&)> readEvents;
};

// What the Try forms return in place of throwing. A library built without exceptions ends the program where it would
// throw, with the message on stderr.
struct [[nodiscard]] ProfilerResult {
    std::string error;  // empty on success

    explicit operator bool() const noexcept { return error.empty(); }
};

// Stops and discards any earlier capture. Throws std::invalid_argument if an option is out of range, and
// std::runtime_error if the file cannot be written. Nothing is being recorded then.
void StartCapture(const CaptureOptions& options = {});
ProfilerResult TryStartCapture(const CaptureOptions& options = {}) noexcept;
// What was recorded stays available to Snapshot until the next StartCapture. This completes the capture's file, if it
// has one, and throws std::runtime_error if some of that could not be written.
void StopCapture();
ProfilerResult TryStopCapture() noexcept;
[[nodiscard]] bool IsCapturing() noexcept;
// Shares the recorded events and copies none, so it is cheap enough to call in a frame. The capture goes on.
[[nodiscard]] CaptureSnapshot Snapshot();
// Fails, and leaves `snapshot` as it was, if memory has run out.
ProfilerResult TrySnapshot(CaptureSnapshot& snapshot) noexcept;

// A frame begins, and the one before it ends. Unless the program gives its own numbers, the tools count from 0.
void FrameMark() noexcept;
void FrameMark(uint64_t number) noexcept;
// Optional: the frame ends here, and the time until the next FrameMark is a pause, such as the wait for vsync.
void FrameEndMark() noexcept;
// Names the calling thread in traces.
void SetThreadName(std::string_view name);

}  // namespace chika::profiler
