#include "measure/tracing.hpp"

#include <algorithm>
#include <chika/profiler.hpp>

#include "engines/registry.hpp"
#include "measure/child.hpp"
#include "measure/repeat.hpp"
#include "support/files.hpp"

namespace chika::bench {
namespace {

// Enough for one thread to do everything, unless the buffers together would pass about 1.5 GB.
size_t EventsPerThread(const Workload& workload, uint32_t threads) {
    constexpr uint64_t kEventsForEachTask = 10;
    constexpr uint64_t kMostEvents = uint64_t{1} << 26;
    constexpr uint64_t kSpareEvents = 1 << 16;  // for sleeping and waking
    const Plan& plan = workload.GetPlan();
    uint64_t recorders = threads;
    for (const PlanStep& step : plan.steps) {
        if (step.settings.from == BurstSource::Outside) recorders += step.settings.submitters;
    }
    const uint64_t forEachFrame = plan.prerequisites.size() + kEventsForEachTask * (plan.steps.size() + 1);
    const uint64_t events = kEventsForEachTask * workload.Done().tasks + forEachFrame * plan.frames + kSpareEvents;
    return std::min(events, kMostEvents / recorders);
}

profiler::CaptureSnapshot Capture(const Request& request) {
    Workload workload(PlanFor(request));
    const auto engine = FindEngine(request.engine).create(workload, request.threads);
    WarmUp(workload, *engine, request.effort.warmUpNs);
    engine->ReadStatistics();  // lets the last detached job return
    profiler::StartCapture({.eventsPerThread = EventsPerThread(workload, request.threads)});
    RunRepetition(workload, *engine);
    engine->ReadStatistics();
    profiler::StopCapture();
    return profiler::Snapshot();
}

}  // namespace

uint64_t RecordTrace(const Request& request, const std::string& path) {
    const profiler::CaptureSnapshot snapshot = Capture(request);
    if (path.ends_with(".gz") || path.ends_with(".chika")) {
        const DraftFile draft(path);
        profiler::WriteTrace(snapshot, PathOf(draft.Path()));
        draft.Commit();
    } else {
        WriteFile(path, [&](std::ostream& stream) { profiler::WriteTrace(snapshot, stream); });
    }
    return snapshot.droppedEvents;
}

}  // namespace chika::bench
