#include "explain/import_trace.hpp"

#include <fmt/format.h>

#include <chika/trace/detail/replay.hpp>
#include <cmath>
#include <filesystem>

#include "explain/explanation.hpp"
#include "scenario/size.hpp"
#include "support/duration.hpp"
#include "support/error.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace chika::bench {
namespace {

using trace::detail::ReplayNode;

Node NodeFor(const trace::Trace& trace, ReplayNode recorded, size_t position) {
    constexpr Target kTargets[] = {Target::AnyWorker, Target::MainThread, Target::WorkerOnly, Target::Background,
                                   Target::WorkerOnly};
    constexpr Priority kPriorities[] = {Priority::High, Priority::Normal, Priority::Low};
    Node node;
    node.id = fmt::format("n{}", position);
    node.name = recorded.kind == ReplayNode::Kind::Join      ? "(join)"
                : recorded.kind == ReplayNode::Kind::Outside ? "(main thread)"
                                                             : trace.names[recorded.name];
    node.count = recorded.count;
    node.autoGrain = recorded.hasAutoGrain;
    node.work.timeNs = static_cast<double>(recorded.workNs) / std::max(node.count, 1U);
    node.traits.target = kTargets[static_cast<size_t>(recorded.target)];
    node.traits.priority = kPriorities[static_cast<size_t>(recorded.priority)];
    node.after = std::move(recorded.after);
    return node;
}

void ScaleWork(Step& step, double totalWorkNs) {
    const double recordedNs = SizeOf(step).workNs;
    for (Node& node : step.nodes) {
        const double share = recordedNs > 0 ? node.work.timeNs / recordedNs
                                            : 1 / static_cast<double>(step.nodes.size()) / std::max(node.count, 1U);
        node.work.timeNs = std::round(share * totalWorkNs * 1000) / 1000;
    }
}

void RefuseOversize(const Step& step, const std::string& source) {
    const Size size = SizeOf(step);
    if (step.nodes.size() > kMaxLiveJobs || size.tasks > kMaxTasks || size.dependencies > kMaxDependencies) {
        throw InputError(
            fmt::format("{}: a scenario is limited to {} nodes, {} tasks and {} dependencies; choose a --frame", source,
                        FormatCount(kMaxLiveJobs), FormatCount(kMaxTasks), FormatCount(kMaxDependencies)));
    }
    if (size.workNs > kMaxRepetitionNs) {
        throw InputError(fmt::format("{}: {} of work is over the limit of {}; scale it with --total-work", source,
                                     FormatDuration(size.workNs), FormatDuration(kMaxRepetitionNs)));
    }
}

std::vector<std::string> Assumptions(const trace::Trace& trace, bool oneFrame) {
    std::vector<std::string> notes = trace.warnings;
    if (!trace.fromProfiler) {
        notes.push_back(fmt::format(
            "this trace is from another tool, so its outermost slices are taken as jobs ({}) that may run on "
            "any thread, and its flows as dependencies ({}); the gaps between slices are left out",
            FormatCount(trace.jobs.size()), FormatCount(trace.prerequisites.ItemCount())));
    }
    if (trace.droppedEvents != 0 && !oneFrame) {
        notes.push_back(fmt::format("the capture dropped {}, so only the {} that it recorded in full are imported",
                                    Counted(trace.droppedEvents, "event"),
                                    FormatDuration(static_cast<double>(trace::DefaultRange(trace).DurationNs()))));
    }
    if (!oneFrame && !trace.frameEnds.empty()) notes.emplace_back("the pauses between frames are left out");
    const auto endedBadly = [](const trace::Job& job) {
        return job.outcome == trace::JobOutcome::Failed || job.outcome == trace::JobOutcome::Cancelled;
    };
    if (std::ranges::any_of(trace.jobs, endedBadly)) {
        notes.emplace_back("jobs that failed or were cancelled do the work that they did, and then complete");
    }
    return notes;
}

}  // namespace

Imported ImportTrace(const trace::Trace& trace, const std::string& source, std::optional<size_t> frame,
                     std::optional<double> totalWorkNs) {
    const trace::TimeRange range = frame ? trace::Frames(trace).at(*frame) : trace::DefaultRange(trace);
    Imported imported{{}, Assumptions(trace, frame.has_value())};
    Step& step = imported.scenario.steps.emplace_back();
    step.id = "replay";
    step.type = StepType::Dag;
    double outsideNs = 0;
    for (ReplayNode& recorded : trace::detail::BuildReplay(trace, range)) {
        if (recorded.kind == ReplayNode::Kind::Outside) outsideNs += static_cast<double>(recorded.workNs);
        step.nodes.push_back(NodeFor(trace, std::move(recorded), step.nodes.size()));
    }
    if (step.nodes.empty()) throw InputError(source + ": there are no jobs or scopes to import");
    if (outsideNs > SizeOf(step).workNs / 20) {
        imported.notes.push_back(
            fmt::format("the main thread's {} outside jobs and scopes become its work, even if it was only waiting",
                        FormatDuration(outsideNs)));
    }
    if (totalWorkNs) ScaleWork(step, *totalWorkNs);
    RefuseOversize(step, source);

    const std::filesystem::path path = PathOf(source);
    imported.scenario.name = (path.extension() == ".gz" ? path.stem() : path).stem().string();
    if (frame) imported.scenario.name += fmt::format("-frame-{}", trace::FrameNumbers(trace)[*frame]);
    imported.scenario.description =
        fmt::format("A replay of {} on {}{}", FormatDuration(static_cast<double>(range.DurationNs())),
                    Counted(RecordedThreads(trace), "thread"),
                    totalWorkNs ? fmt::format(", scaled to {} of work", FormatDuration(*totalWorkNs)) : "");
    return imported;
}

}  // namespace chika::bench
