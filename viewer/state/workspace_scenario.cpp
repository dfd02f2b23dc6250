// The part of the workspace that runs scenarios.
#include "model/text.hpp"
#include "state/workspace.hpp"

namespace chika::viewer {

void Workspace::RunScenario() {
    if (!scenario) return;
    Abandon(0);
    error.clear();
    BenchRunner::Ticket runBench;
    try {
        runBench = m_bench.NewTicket();
    } catch (const std::runtime_error& failure) {
        error = LabelFor(failure.what());
        return;
    }
    const std::string name = ToUtf8(scenario->file.path.stem());
    m_sides[0].load = std::make_shared<Load>();
    m_sides[0].load->title = LabelFor(name);
    m_sides[0].load->runsScenario = true;
    m_sides[0].loader.Request([this, runBench, name, session = *scenario]() -> BackgroundTask::Publish {
        // The file is read for each run, since the user may have edited it.
        const std::optional<ScenarioFile> file = ReadScenario(session.file.path);
        if (!file) throw std::runtime_error(ToUtf8(session.file.path) + " is gone, or is no longer a scenario");
        Recording recording = runBench(RunArguments(*file, session.settings), m_options.windowSizes);
        const uint32_t threads =
            session.settings.threads != 0 ? session.settings.threads : ThreadsThatRunJobs(recording.Outline());
        const std::string settings = DescribeCase(*file, session.settings, threads);
        const std::string title = name + ", run " + std::to_string(session.results.size() + 1) + ": " + settings;
        const auto run = FirstRunOf(std::move(recording), {.path = file->path, .title = title});
        const bool hasFrames = !run->frames.empty();
        const ScenarioSession::Result result{
            settings, hasFrames ? run->medianFrameNs : DefaultRange(run->trace).DurationNs(), hasFrames, threads};
        return [this, file, result, run] { PublishScenarioRun(*file, result, run); };
    });
}

void Workspace::PublishScenarioRun(ScenarioFile file, ScenarioSession::Result result, std::shared_ptr<const Run> run) {
    scenario->file = std::move(file);
    scenario->results.push_back(std::move(result));
    if (scenario->results.size() == 1) {
        view.SetRun(0, std::move(run));
        view.tab = Tab::Scenario;
    } else {
        Abandon(1);
        view.ReplaceAndCompare(std::move(run));
    }
    Refresh();
}

bool Workspace::IsRunningScenario() const {
    return m_sides[0].load && m_sides[0].load->runsScenario && m_sides[0].loader.IsBusy();
}

void Workspace::CancelScenario() {
    if (IsRunningScenario()) Abandon(0);
}

}  // namespace chika::viewer
