// Reads the running capture piece by piece. Not for programs: it changes without notice.
#pragma once

#include <chika/profiler/capture.hpp>

#include <map>
#include <optional>

namespace chika::profiler::detail {

// How far a reader has come in one capture.
struct CaptureCursor {
    uint64_t captureNumber = 0;
    uint64_t startTicks = 0;  // time 0 of what is read
    double nanosecondsPerTick = 0;
    std::map<uint32_t, uint64_t> eventsRead;  // by thread id, dropped ones too
    Statistics statisticsAtStart;
    bool ended = false;  // the capture was stopped, and its last piece has been read
};

// From this moment on. Nothing if no capture is running.
std::optional<CaptureCursor> FollowCapture();

// What was recorded since the last piece, with the events dropped since then. The duration and the statistics count
// from the cursor's start. Nothing after the last piece, or once another capture has begun.
std::optional<CaptureSnapshot> ReadNextPiece(CaptureCursor& cursor);

}  // namespace chika::profiler::detail
