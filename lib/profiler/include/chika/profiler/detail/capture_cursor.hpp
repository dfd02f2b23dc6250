// Reads the running capture while it grows. Not for programs: it changes without notice.
#pragma once

#include <chika/profiler/capture.hpp>

#include <map>
#include <optional>

namespace chika::profiler::detail {

// How far a reader has come in one capture.
struct CaptureCursor {
    struct Position {
        uint64_t events = 0;  // dropped ones too
        int64_t timeNs = 0;   // of the last
    };

    uint64_t captureNumber = 0;
    uint64_t startTicks = 0;  // time 0 of what is read
    double nanosecondsPerTick = 0;
    std::map<uint32_t, Position> threads{};  // the living ones, by id
    uint64_t exitedThreads = 0;              // that have been read to their ends
    uint64_t forgottenEvents = 0;            // of the threads that the capture had forgotten at the last reading
    uint64_t droppedEvents = 0;
    Statistics statisticsAtStart{};
    bool ended = false;  // the capture was stopped, and all of it has been read
};

// Starts from this moment. Returns nothing if no capture is running.
std::optional<CaptureCursor> FollowCapture();

// Returns what has been recorded since the last call. Its duration, dropped events and statistics count from the
// cursor's start. Returns nothing after the end, or once another capture has begun.
std::optional<CaptureSnapshot> ReadOn(CaptureCursor& cursor);

// Starts a ring capture unless a capture is running. Returns its number, or 0.
uint64_t StartRingUnlessCapturing();
// Does nothing if another capture has begun since.
void StopCaptureNumber(uint64_t number);

}  // namespace chika::profiler::detail
