#pragma once

#include <atomic>
#include <cstdint>

namespace chika::profiler::detail {

// Read by every thread for every event, so it has a cache line to itself.
struct alignas(64) RecordingState {
    std::atomic<bool> on{false};
    std::atomic<uint64_t> captureNumber{0};  // 0 while off
};

extern RecordingState g_recording;
// How often FrameEndMark has been called during captures.
extern std::atomic<uint32_t> g_frameEnds;

}  // namespace chika::profiler::detail
