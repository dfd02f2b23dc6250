#include "state/workspace.hpp"

#include <chika/trace/read.hpp>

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
        return derivation.errand.Request({});
    }
    derivation.errand.Request([inputs, compute, &result]() -> Errand::Publish {
        return [&result, value = std::make_shared<const Result>(compute(inputs))] { result = value; };
    });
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
    for (Errand& errand : m_errands) errand.Request({});
    m_jobs.Shutdown(jobs::JobShutdownPolicy::CancelPending);
}

Errand& Workspace::NewErrand() {
    return m_errands.emplace_back(m_jobs, [this](std::string_view message) { error = LabelFor(message); });
}

void Workspace::Abandon(size_t side) {
    if (m_sides[side].load) m_sides[side].load->abandoned = true;
    m_sides[side].load = nullptr;
    m_sides[side].loader.Request({});
    if (side == 1) m_earlySecond = nullptr;
}

void Workspace::Open(size_t side, const std::filesystem::path& path) {
    Abandon(side);
    error.clear();
    const auto load = m_sides[side].load = std::make_shared<Load>();
    load->title = LabelFor(ToUtf8(path.filename()));
    m_sides[side].loader.Request([this, side, path, load]() -> Errand::Publish {
        std::error_code unknown;  // a pipe has no size, and ReadTrace reports a missing file
        const auto size = static_cast<float>(std::filesystem::file_size(path, unknown));
        Trace trace = ReadTrace(path, {[&](uint64_t bytesRead) {
                                    load->share = std::min(static_cast<float>(bytesRead) / (size + 1), 0.99F);
                                    return !load->abandoned;
                                }});
        if (trace.slices.empty()) throw TraceError(ToUtf8(path) + ": the trace holds no jobs or other slices to show");
        load->share = 1;
        return [this, side, run = std::make_shared<const Run>(std::move(trace), path)] { Publish(side, run); };
    });
}

void Workspace::OpenAll(std::span<const std::filesystem::path> paths) {
    for (size_t side = 0; side < std::min(paths.size(), m_sides.size()); ++side) Open(side, paths[side]);
}

void Workspace::Reload() {
    for (size_t side = 0; side < view.SideCount(); ++side) Open(side, view.sides[side].run->path);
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
        const bool summarised = side.run && view.tab == Tab::Summary;
        const bool studied = side.run && (summarised || view.tab == Tab::Compare || view.showsCriticalPath);
        Derive(jobs.matches, side.run && !view.search.empty(), std::pair(side.run, view.search), side.matches,
               [](const auto& inputs) { return Search(*inputs.first, inputs.second); });
        Derive(jobs.study, studied, extents[index], side.study, [](const Extent& extent) { return Study(extent); });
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
    if (m_earlySecond && !m_sides[0].loader.IsBusy()) {
        Publish(std::min<size_t>(view.SideCount(), 1), std::exchange(m_earlySecond, nullptr));
    }
    Refresh();
    if (m_pendingStep && !m_sides[0].matches.errand.IsBusy() && !m_sides[1].matches.errand.IsBusy()) {
        view.StepToMatch(*std::exchange(m_pendingStep, std::nullopt));
    }
}

void Workspace::Settle() {
    for (Update(); IsBusy(); Update()) std::this_thread::sleep_for(std::chrono::milliseconds(1));
}

bool Workspace::IsBusy() const {
    return m_pendingStep || std::ranges::any_of(m_errands, &Errand::IsBusy);
}

std::optional<Workspace::Progress> Workspace::LoadingProgress() const {
    for (const SideJobs& side : m_sides) {
        if (side.load && side.loader.IsBusy()) return Progress{side.load->title, side.load->share};
    }
    return std::nullopt;
}

}  // namespace chika::viewer
