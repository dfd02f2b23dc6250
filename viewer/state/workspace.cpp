#include "state/workspace.hpp"

#include <chika/profiler/detail/write_capture.hpp>

#include <thread>

#include "model/text.hpp"

namespace chika::viewer {
namespace {

// Keeps `result` in step with `inputs` for as long as it is `needed`.
template <class Derivation, class Inputs, class Result, class Compute>
void Derive(Derivation& derivation, bool needed, const Inputs& inputs, std::shared_ptr<const Result>& result,
            Compute compute) {
    if (derivation.inputs == inputs) return;
    derivation.inputs = needed ? inputs : Inputs{};
    if (!needed) {
        result = nullptr;
        return derivation.task.Request({});
    }
    derivation.task.Request([inputs, compute, &result]() -> BackgroundTask::Publish {
        return [&result, value = std::make_shared<const Result>(compute(inputs))] { result = value; };
    });
}

// A window loads in about a second.
constexpr WindowSizes kWindowSizes{.events = 1'000'000, .whole = 4'000'000};

// The window with the frame near that time, and that frame's place in it. There is no frame if the capture has none.
std::pair<std::shared_ptr<const Run>, std::optional<size_t>> LoadWindow(const std::shared_ptr<const LongCapture>& whole,
                                                                        int64_t timeNs,
                                                                        const std::filesystem::path& path) {
    const Recording& recording = whole->recording;
    if (!whole->frames.empty()) {
        auto [trace, frame] = recording.LoadFrame(whole->FrameNear(timeNs));
        return {std::make_shared<const Run>(std::move(trace), path, whole), frame};
    }
    const std::vector<TimeRange> windows = recording.Windows(recording.Outline().complete);
    const auto window = std::ranges::upper_bound(windows.begin(), windows.end() - 1, timeNs, {}, &TimeRange::endNs);
    return {std::make_shared<const Run>(recording.Load(*window), path, whole), std::nullopt};
}

}  // namespace

Workspace::Workspace() {
    // Enough that a search need not queue behind two loads or analyses, however few the cores.
    constexpr uint32_t kWorkers = 4;
    if (!m_jobs.Initialize({.workerCount = kWorkers, .jobCapacity = 256})) {
        throw std::runtime_error("the job system could not start");
    }
}

Workspace::~Workspace() {
    Abandon(0);
    Abandon(1);
    while (m_saver.IsBusy()) m_jobs.PumpMainThreadJobs();
    for (BackgroundTask& task : m_tasks) task.Request({});
    m_jobs.Shutdown(jobs::JobShutdownPolicy::CancelPending);
}

BackgroundTask& Workspace::NewTask() {
    return m_tasks.emplace_back(m_jobs, [this](std::string_view message) { error = LabelFor(message); });
}

void Workspace::Abandon(size_t side) {
    if (m_sides[side].load) m_sides[side].load->abandoned = true;
    m_sides[side].load = nullptr;
    m_sides[side].loader.Request({});
    if (side == 1) m_earlySecond = nullptr;
    if (side != 0) return;
    m_live = {};
    view.follows = false;
    if (m_summaryLoad) m_summaryLoad->abandoned = true;
    m_summaryLoad = nullptr;
    m_summarizer.Request({});
    view.wantsWholeSummary = false;
}

void Workspace::Open(size_t side, const std::filesystem::path& path) {
    Abandon(side);
    error.clear();
    const auto load = m_sides[side].load = std::make_shared<Load>();
    load->title = LabelFor(ToUtf8(path.filename()));
    m_sides[side].loader.Request([this, side, path, load]() -> BackgroundTask::Publish {
        std::error_code unknown;  // a pipe has no size, and Recording reports a missing file
        const auto size = static_cast<float>(std::filesystem::file_size(path, unknown));
        const auto progress = [&](uint64_t bytesRead) {
            load->share = std::min(static_cast<float>(bytesRead) / (size + 1), 0.99F);
            return !load->abandoned;
        };
        Recording recording(path, {progress}, kWindowSizes);
        load->share = 1;
        std::shared_ptr<const Run> run;
        if (recording.IsLong()) {
            const auto whole = std::make_shared<const LongCapture>(std::move(recording));
            run = LoadWindow(whole, whole->frames.empty() ? 0 : whole->frames[whole->worstFrame].startNs, path).first;
        } else if (recording.Outline().slices.empty() && recording.Outline().asyncSpans.empty()) {
            throw TraceError(ToUtf8(path) + ": the trace holds no jobs or other slices to show");
        } else {
            run = std::make_shared<const Run>(recording.Load({}), path, nullptr);
        }
        return [this, side, run] { Publish(side, run); };
    });
}

void Workspace::RequestWindow() {
    if (!view.wantedNs || m_sides[0].loader.IsBusy()) return;
    const int64_t timeNs = *std::exchange(view.wantedNs, std::nullopt);
    const std::shared_ptr<const Run> shown = view.sides[0].run;
    if (!shown || !shown->whole) return;
    m_sides[0].loader.Request([this, timeNs, whole = shown->whole, path = shown->path]() -> BackgroundTask::Publish {
        return [this, loaded = LoadWindow(whole, timeNs, path)] {
            view.SetRun(0, loaded.first);
            if (loaded.second) view.ChooseFrame(*loaded.second);
            view.axis.Arrive();
            Refresh();
        };
    });
}

void Workspace::RequestWholeSummary() {
    if (!view.wantsWholeSummary || m_summaryLoad || !view.sides[0].run->whole) return;
    m_summaryLoad = std::make_shared<Load>();
    m_summaryLoad->title = view.sides[0].run->title;
    m_summarizer.Request([this, whole = view.sides[0].run->whole, load = m_summaryLoad]() -> BackgroundTask::Publish {
        const auto progress = [&](double share) {
            load->share = static_cast<float>(share);
            return !load->abandoned;
        };
        auto summary = std::make_shared<const RunSummary>(Summarize(whole->recording, {.progress = progress}));
        return [this, summary] { view.wholeSummary = summary; };
    });
}

void Workspace::OpenAll(std::span<const std::filesystem::path> paths) {
    for (size_t side = 0; side < std::min(paths.size(), m_sides.size()); ++side) Open(side, paths[side]);
}

void Workspace::Connect(const std::string& address) {
    Abandon(0);
    error.clear();
    m_live = {std::make_shared<LiveFeed>(address), address};
    view.follows = true;
}

void Workspace::FollowOrPause() {
    if (!IsLive()) return;
    view.follows = !view.follows;
    notice.clear();
    m_sides[0].loader.Request({});
    m_live.searchedUntilNs = m_live.feed->GetStatus().durationNs;
    m_live.requestedUntilNs = 0;
}

void Workspace::RequestLiveRun() {
    constexpr auto kRefreshEvery = std::chrono::milliseconds(300);
    const auto now = std::chrono::steady_clock::now();
    if (!view.follows || m_sides[0].loader.IsBusy() || now < m_live.nextRequest) return;
    const LiveFeed::Status status = m_live.feed->GetStatus();
    if (std::exchange(m_live.requestedUntilNs, status.durationNs) == status.durationNs) {
        view.follows = !status.isOver;
        if (!status.error.empty()) error = LabelFor(status.error);
        return;
    }
    m_live.nextRequest = now + kRefreshEvery;
    m_sides[0].loader.Request([this, feed = m_live.feed, address = m_live.address]() -> BackgroundTask::Publish {
        auto recording = std::make_shared<const Recording>(feed->Copy(), WindowSizes{.whole = UINT64_MAX});
        if (recording->Outline().slices.empty()) return [] {};
        return
            [this, recording, run = std::make_shared<const Run>(recording->Load({}), PathFromUtf8(address), nullptr)] {
                m_live.shown = recording;
                view.SetRun(0, run);
                ShowNewestOrHitch();
                Refresh();
            };
    });
}

void Workspace::ShowNewestOrHitch() {
    constexpr size_t kFramesShown = 10;  // and the fewest that give a median
    const Run& run = *view.sides[0].run;
    const TimeRange all = run.trace.activity;
    const bool hasFrames = run.frames.size() >= kFramesShown;
    view.SetRange(std::nullopt);
    view.axis.Fit({hasFrames ? run.frames[run.frames.size() - kFramesShown].startNs
                             : std::max(all.startNs, all.endNs - 500'000'000),
                   all.endNs});
    view.axis.Arrive();
    if (!hasFrames) return;

    const int64_t newFromNs = std::exchange(m_live.searchedUntilNs, run.frames.back().endNs);
    std::vector<size_t> slow;
    for (const Hitch& hitch : run.hitches) {
        if (!hitch.byProgram || !pausesOnHitch) continue;
        std::ranges::copy_if(hitch.frames, std::back_inserter(slow),
                             [&](size_t frame) { return run.frames[frame].startNs >= newFromNs; });
    }
    if (slow.empty()) return;
    view.follows = false;
    view.ChooseFrame(std::ranges::max(slow, {}, [&](size_t frame) { return run.frames[frame].DurationNs(); }));
}

void Workspace::SaveLiveRun() {
    if (!m_live.shown || m_saver.IsBusy()) return;
    m_saver.Request([this, recording = m_live.shown]() -> BackgroundTask::Publish {
        std::filesystem::path path;
        for (int number = 1; path.empty() || std::filesystem::exists(path); ++number) {
            path = std::filesystem::absolute("capture-" + std::to_string(number) + ".chika");
        }
        if (const auto result = profiler::detail::WriteCapture({*recording->Capture()}, path); !result)
            throw std::runtime_error(result.error);
        return [this, path] { notice = LabelFor("Saved " + ToUtf8(path)); };
    });
}

void Workspace::Reload() {
    for (size_t side = IsLive() ? 1 : 0; side < view.SideCount(); ++side) Open(side, view.sides[side].run->path);
}

void Workspace::CloseComparison() {
    Abandon(1);
    if (view.SideCount() == 2) Publish(1, nullptr);
}

void Workspace::Publish(size_t side, std::shared_ptr<const Run> run) {
    if (side == 1 && view.SideCount() == 0) {
        m_earlySecond = std::move(run);
        return;
    }
    view.SetRun(side, std::move(run));
    // At once, or a result about the run before could be published later in this same pump.
    Refresh();
}

void Workspace::Refresh() {
    const Extents extents = view.GetExtents();
    for (size_t index = 0; index < m_sides.size(); ++index) {
        Side& side = view.sides[index];
        SideJobs& jobs = m_sides[index];
        const bool summarised = side.run && !view.follows && view.tab == Tab::Summary;
        const bool analysed =
            side.run && (summarised || view.Frame() || view.tab == Tab::Compare || view.showsCriticalPath);
        Derive(jobs.matches, side.run && !view.search.empty(), std::pair(side.run, view.search), side.matches,
               [](const auto& inputs) { return Search(*inputs.first, inputs.second); });
        Derive(jobs.findings, analysed, extents[index], side.findings,
               [](const Extent& extent) { return Findings(extent); });
        Derive(jobs.speedups, summarised, extents[index], side.speedups, PredictSpeedups);
    }
    const bool tabulated = view.SideCount() > 0 && (view.tab == Tab::Names || view.tab == Tab::Compare);
    Derive(m_names, tabulated, extents, view.names, TabulateNames);
    if (view.chosenName.empty() && view.names && !view.names->empty()) view.chosenName = view.names->front().label;
    Derive(m_histogram, tabulated && !view.chosenName.empty(), std::pair(extents, view.chosenName), view.histogram,
           [](const auto& inputs) { return HistogramOf(inputs.first, inputs.second); });
}

void Workspace::Update() {
    m_jobs.PumpMainThreadJobs();
    RequestLiveRun();
    RequestWindow();
    RequestWholeSummary();
    if (m_earlySecond && !m_sides[0].loader.IsBusy()) {
        Publish(std::min<size_t>(view.SideCount(), 1), std::exchange(m_earlySecond, nullptr));
    }
    Refresh();
    if (m_pendingStep && !m_sides[0].matches.task.IsBusy() && !m_sides[1].matches.task.IsBusy()) {
        view.StepToMatch(*std::exchange(m_pendingStep, std::nullopt));
    }
}

void Workspace::Settle() {
    for (Update(); IsBusy(); Update()) std::this_thread::sleep_for(std::chrono::milliseconds(1));
}

bool Workspace::IsBusy() const {
    return m_pendingStep || view.wantedNs || std::ranges::any_of(m_tasks, &BackgroundTask::IsBusy);
}

std::optional<Workspace::Progress> Workspace::LoadingProgress() const {
    for (const SideJobs& side : m_sides) {
        if (side.load && side.loader.IsBusy()) return Progress{side.load->title, side.load->share};
    }
    if (m_summaryLoad && m_summarizer.IsBusy()) return Progress{m_summaryLoad->title, m_summaryLoad->share};
    return std::nullopt;
}

}  // namespace chika::viewer
