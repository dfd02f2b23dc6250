#include "state/workspace.hpp"

#include <fstream>
#include <thread>

#include "model/text.hpp"

namespace chika::viewer {
namespace {

// Computes `result` again in the background whenever `inputs` change. If it is not `needed` then, it is dropped.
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

// Loads the window that holds the frame near that time. Returns it with that frame's index in the window, or with no
// index if the capture has no frames.
std::pair<std::shared_ptr<const Run>, std::optional<size_t>> LoadWindow(RunOrigin origin, int64_t timeNs) {
    const LongCapture& whole = *origin.whole;
    const Recording& recording = whole.recording;
    if (!whole.frames.empty()) {
        auto [trace, frame] = recording.LoadFrame(whole.FrameNear(timeNs));
        return {std::make_shared<const Run>(std::move(trace), std::move(origin)), frame};
    }
    const std::vector<TimeRange> windows = recording.Windows(recording.Outline().complete);
    const auto window = std::ranges::upper_bound(windows.begin(), windows.end() - 1, timeNs, {}, &TimeRange::endNs);
    return {std::make_shared<const Run>(recording.Load(*window), std::move(origin)), std::nullopt};
}

// The graph of a whole run would repeat itself for every frame, so the slowest frame stands for it.
Extent ExtentToGraph(const View& view, const Extent& chosen) {
    if (!chosen.run || view.Range() || chosen.run->frames.empty()) return chosen;
    return {chosen.run, chosen.run->frames[chosen.run->worstFrame], chosen.run->worstFrame};
}

}  // namespace

Workspace::Workspace(WorkspaceOptions options) : m_options(std::move(options)) {
    // With this many workers, a search does not queue behind two loads or analyses, however few cores there are.
    constexpr uint32_t kWorkers = 4;
    if (!m_jobs.Initialize({.workerCount = kWorkers, .jobCapacity = 256})) {
        throw std::runtime_error("the job system could not start");
    }
}

Workspace::~Workspace() {
    Abandon(0);
    Abandon(1);
    while (m_saver.IsBusy()) {
        m_jobs.PumpMainThreadJobs();
        std::this_thread::sleep_for(std::chrono::milliseconds(1));
    }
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
    m_bench.Cancel();
    m_live = {};
    view.follows = false;
    if (m_summaryLoad) m_summaryLoad->abandoned = true;
    m_summaryLoad = nullptr;
    m_summarizer.Request({});
    view.wantsWholeSummary = false;
}

std::shared_ptr<const Run> Workspace::FirstRunOf(Recording recording, RunOrigin origin) const {
    recording.SetFrameBudget(m_options.frameBudgetNs);
    if (recording.IsLong()) {
        const auto whole = origin.whole = std::make_shared<const LongCapture>(std::move(recording));
        return LoadWindow(std::move(origin), whole->frames.empty() ? 0 : whole->frames[whole->worstFrame].startNs)
            .first;
    }
    if (recording.Outline().slices.empty() && recording.Outline().asyncSpans.empty()) {
        throw TraceError(ToUtf8(origin.path) + ": the trace holds no jobs or other slices to show");
    }
    return std::make_shared<const Run>(recording.Load({}), std::move(origin));
}

void Workspace::Open(size_t side, const std::filesystem::path& path) {
    Abandon(side);
    error.clear();
    notice.clear();
    const auto load = m_sides[side].load = std::make_shared<Load>();
    load->title = LabelFor(ToUtf8(path.filename()));
    m_sides[side].loader.Request([this, side, path, load]() -> BackgroundTask::Publish {
        if (const std::optional<ScenarioFile> file = ReadScenario(path)) {
            if (side != 0) throw TraceError(ToUtf8(path) + " is a scenario, and only a trace can be compared with");
            return [this, file] {
                m_recent.Add(file->path);
                scenario = ScenarioSession{*file};
                RunScenario();
            };
        }
        std::error_code unknown;  // a pipe has no size, and Recording reports a missing file
        const auto size = static_cast<float>(std::filesystem::file_size(path, unknown));
        const auto progress = [&](uint64_t bytesRead) {
            load->share = std::min(static_cast<float>(bytesRead) / (size + 1), 0.99F);
            return !load->abandoned;
        };
        Recording recording(path, {progress}, m_options.windowSizes);
        load->share = 1;
        return [this, side, run = FirstRunOf(std::move(recording), {path})] {
            m_recent.Add(run->path);
            if (side == 0) scenario.reset();
            Publish(side, run);
        };
    });
}

void Workspace::RequestWindow() {
    if (!view.wantedNs || m_sides[0].loader.IsBusy()) return;
    const int64_t timeNs = *std::exchange(view.wantedNs, std::nullopt);
    const std::shared_ptr<const Run> shown = view.sides[0].run;
    if (!shown || !shown->whole) return;
    m_sides[0].load = nullptr;
    const RunOrigin origin{shown->path, shown->whole};
    m_sides[0].loader.Request([this, timeNs, origin]() -> BackgroundTask::Publish {
        return [this, loaded = LoadWindow(origin, timeNs)] {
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

void Workspace::Save(std::string stem, std::string extension, std::function<void(const std::filesystem::path&)> write) {
    if (m_saver.IsBusy()) return;
    m_saver.Request([this, stem = std::move(stem), extension = std::move(extension),
                     write = std::move(write)]() -> BackgroundTask::Publish {
        std::filesystem::path path;
        for (int number = 1; path.empty() || std::filesystem::exists(path); ++number) {
            path = std::filesystem::absolute(std::string(stem).append("-" + std::to_string(number)).append(extension));
        }
        write(path);
        return [this, path] { notice = LabelFor("Saved " + ToUtf8(path)); };
    });
}

void Workspace::SaveGraph() {
    if (!view.graph || view.graph->nodes.empty()) return;
    Save("graph", ".dot", [graph = view.graph](const std::filesystem::path& path) {
        std::ofstream file(path, std::ios::binary);
        if (!(file << graph->ToDot()).flush()) throw std::runtime_error(ToUtf8(path) + " cannot be written");
    });
}

void Workspace::Reload() {
    if (scenario) return RunScenario();
    for (size_t side = IsLive() ? 1 : 0; side < view.SideCount(); ++side) {
        if (!view.sides[side].run->isSimulated) Open(side, view.sides[side].run->path);
    }
}

void Workspace::CloseComparison() {
    Abandon(1);
    if (view.whatIf) return view.EndWhatIf();
    if (view.SideCount() == 2) Publish(1, nullptr);
}

void Workspace::CloseAll() {
    Abandon(0);
    Abandon(1);
    scenario.reset();
    notice.clear();
    view = {};
    Refresh();
}

void Workspace::Publish(size_t side, std::shared_ptr<const Run> run) {
    if (side == 1 && view.SideCount() == 0) {
        m_earlySecond = std::move(run);
        return;
    }
    view.SetRun(side, std::move(run));
    // This drops the pending results about the previous run, which this same pump might otherwise publish.
    Refresh();
}

void Workspace::Refresh() {
    view.ShowSimulation();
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
        Derive(jobs.speedups, summarised && !side.run->isSimulated, extents[index], side.speedups, PredictSpeedups);
    }
    const SourceLine place = view.SelectedSourceLine();
    Derive(m_source, !place.file.empty(), place, view.source, ReadSourceAround);
    RefreshTabs(extents);
}

void Workspace::RefreshTabs(const Extents& extents) {
    const bool isStill = view.SideCount() > 0 && !view.follows;
    Derive(m_graph, isStill && view.tab == Tab::Graph, ExtentToGraph(view, extents[0]), view.graph,
           [](const Extent& extent) { return FrameGraph(extent); });
    Derive(m_simulation, isStill && view.whatIf, std::pair(extents[0], view.whatIf), view.simulation,
           [](const auto& inputs) { return Simulate(inputs.first, *inputs.second); });
    Derive(m_choices, isStill && view.tab == Tab::WhatIf, extents[0], view.choices, ChoicesIn);
    const bool tabulated = view.SideCount() > 0 && (view.tab == Tab::Names || view.tab == Tab::Compare);
    Derive(m_names, tabulated, extents, view.names, TabulateNames);
    if (view.chosenName.empty() && view.names && !view.names->empty()) view.chosenName = view.names->front().label;
    Derive(m_histogram, tabulated && !view.chosenName.empty(), std::pair(extents, view.chosenName), view.histogram,
           [](const auto& inputs) { return HistogramOf(inputs.first, inputs.second); });
}

void Workspace::Update() {
    // The user may have changed the runs since the last update, and results about the old ones must not be published.
    Refresh();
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
        if (!side.load || !side.loader.IsBusy()) continue;
        if (side.load->runsScenario) return Progress{"Running " + side.load->title, std::nullopt};
        const float share = side.load->share;
        return Progress{(share < 1 ? "Reading " : "Indexing ") + side.load->title, share};
    }
    if (m_summaryLoad && m_summarizer.IsBusy()) {
        return Progress{"Analysing " + m_summaryLoad->title, m_summaryLoad->share.load()};
    }
    return std::nullopt;
}

}  // namespace chika::viewer
