// Reads the running capture while it grows. Not for programs: it changes without notice.
#pragma once

#include <chika/profiler/capture.hpp>

#include <map>
#include <optional>

namespace chika::profiler::detail {

// A reader's position in one capture.
struct CaptureCursor {
    struct Position {
        uint64_t events = 0;  // how many events have been passed, including dropped ones
        int64_t timeNs = 0;   // the time of the last event that was read
    };

    uint64_t captureNumber = 0;
    uint64_t startTicks = 0;  // the times of the events that are read count from here
    double nanosecondsPerTick = 0;
    std::map<uint32_t, Position> threads{};  // the threads that have not exited, by id
    uint64_t exitedThreads = 0;              // how many exited threads have been read to the end
    // The number of events of exited threads that the capture had discarded, as of the last read.
    uint64_t forgottenEvents = 0;
    uint64_t droppedEvents = 0;
    Statistics statisticsAtStart{};
    bool ended = false;  // the capture was stopped, and all of it has been read
};

// Returns a cursor that starts at the present moment, or nothing if no capture is running.
std::optional<CaptureCursor> FollowCapture();

// Returns what has been recorded since the last call. Its duration, dropped events and statistics count from the
// cursor's start. Returns nothing after the end, or once another capture has begun.
std::optional<CaptureSnapshot> ReadOn(CaptureCursor& cursor);

// Starts a ring capture and returns its number. Returns 0 if a capture is already running.
uint64_t StartRingUnlessCapturing();
// Stops the capture with that number. Does nothing if another capture has started since.
void StopCaptureNumber(uint64_t number);

}  // namespace chika::profiler::detail
