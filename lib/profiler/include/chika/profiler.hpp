// Records jobs, scopes and frames, and writes them as a trace. Everything may be called from any thread.
//
//     chika::profiler::StartCapture({.ring = true});
//     while (playing) {
//         chika::profiler::FrameMark();
//         { CHIKA_SCOPE("Update"); Update(); }
//         if (lastFrameWasSlow) chika::profiler::WriteTrace(chika::profiler::Snapshot(), "slow.json");
//     }
#pragma once

#include <chika/profiler/annotations.hpp>
#include <chika/profiler/capture.hpp>
#include <chika/profiler/lockable.hpp>
#include <chika/profiler/scope.hpp>
#include <chika/profiler/write_trace.hpp>
