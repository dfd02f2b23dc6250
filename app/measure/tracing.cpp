#include "measure/tracing.hpp"

#include <chika/profiler.hpp>

#include "engines/registry.hpp"
#include "measure/child.hpp"
#include "measure/repeat.hpp"
#include "support/files.hpp"

namespace chika::bench {
namespace {

profiler::CaptureSnapshot Capture(const Request& request) {
    Workload workload(PlanFor(request));
    const auto engine = FindEngine(request.engine).create(workload, request.threads);
    WarmUp(workload, *engine, request.effort.warmUpNs);
    engine->ReadStatistics();  // lets the last detached job return
    profiler::StartCapture();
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
