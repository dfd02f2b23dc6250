#include "measure/tracing.hpp"

#include <chika/profiler.hpp>

#include <chika/profiler/detail/recorder.hpp>
#include <chika/trace/read.hpp>

#include "engines/registry.hpp"
#include "engines/task_recorder.hpp"
#include "measure/child.hpp"
#include "measure/repeat.hpp"
#include "support/error.hpp"
#include "support/files.hpp"

namespace chika::bench {
namespace {

profiler::CaptureSnapshot Capture(const Request& request) {
    // An earlier trace may have marked this thread as the main thread. Reset that, because on some engines a worker
    // takes that role.
    profiler::detail::SetThreadRole(profiler::detail::ThreadRole::Other);
    Workload workload(PlanFor(request));
    const auto engine = FindEngine(request.engine).create(workload, request.threads);
    engine->Host([&] {
        WarmUp(workload, *engine, request.effort.warmUpNs);
        engine->ReadStatistics();  // lets the last detached job return
        // Our own scheduler records itself.
        if (request.engine != kChikaEngine) workload.SetObserver(std::make_shared<TaskRecorder>(workload));
        profiler::StartCapture();
        RunRepetition(workload, *engine);
        engine->ReadStatistics();
        profiler::StopCapture();
    });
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

std::vector<SimulatedTime> Simulate(const Request& request, std::span<const uint32_t> threadCounts,
                                    const trace::SchedulerCosts& costs) {
    const profiler::CaptureSnapshot snapshot = Capture(request);
    if (snapshot.droppedEvents > 0) throw InputError("its trace does not fit in memory");
    std::vector<SimulatedTime> times;
    for (const trace::Prediction& prediction :
         trace::Predict(trace::TraceOf(snapshot), threadCounts, {.costs = costs})) {
        times.push_back(
            {prediction.threads, static_cast<double>(prediction.busyNs), static_cast<double>(prediction.frameNs)});
    }
    return times;
}

}  // namespace chika::bench
