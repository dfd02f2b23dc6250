#pragma once

#include <atomic>
#include <deque>

#include "model/scenario.hpp"
#include "state/background_task.hpp"
#include "state/bench_runner.hpp"
#include "state/live_feed.hpp"
#include "state/recent_files.hpp"
#include "state/view.hpp"

namespace chika::viewer {

struct WorkspaceOptions {
    int64_t frameBudgetNs = 0;  // 0 is no budget
    // A window of this size loads in about a second.
    WindowSizes windowSizes{.events = 1'000'000, .whole = 4'000'000};
    std::filesystem::path recentFiles{};  // where the list is kept; by default there is none
};

// A scenario that is open, with the settings for its next run and the results of the earlier ones.
struct ScenarioSession {
    struct Result {
        std::string settings;
        int64_t timeNs = 0;  // of the median frame, or of the whole run if it has no frames
        bool isOfFrame = false;
        uint32_t threads = 1;
    };

    // Until the user chooses a count, the next run has as many threads as the last one.
    uint32_t NextThreadCount() const {
        return settings.threads != 0 ? settings.threads : results.empty() ? 1 : results.back().threads;
    }

    ScenarioFile file;
    ScenarioSettings settings{};
    std::vector<Result> results{};
};

// Holds the view, and runs the jobs that load its runs and analyse them. Only the main thread may use it.
class Workspace {
public:
    struct Progress {
        std::string text;
        std::optional<float> share;  // unknown while a scenario runs
    };

    explicit Workspace(WorkspaceOptions options = {});
    ~Workspace();

    // Starts to open a trace, or to run a scenario, and returns at once. A file that cannot be read sets `error`, and
    // what was open stays open.
    void Open(size_t side, const std::filesystem::path& path);
    // Opens the first file. If there is a second one, it is compared with the first.
    void OpenAll(std::span<const std::filesystem::path> paths);
    // Reads the open traces again, or runs the scenario again.
    void Reload();
    void CloseComparison();
    void CloseAll();
    std::vector<std::filesystem::path> Recent() const { return m_recent.Read(); }

    // Runs `scenario` with its settings. The new run becomes the first, and the one before it becomes the second.
    void RunScenario();
    bool IsRunningScenario() const;
    void CancelScenario();

    // Follows a running program as the first run, until it has a hitch.
    void Connect(const std::string& address);
    void FollowOrPause();
    bool IsLive() const { return m_live.feed != nullptr; }
    bool IsConnected() const { return IsLive() && !m_live.feed->GetStatus().isOver; }

    // These two write a new file in the current folder, and name it in `notice`.
    void SaveLiveRun();
    void SaveGraph();

    // Takes that step as soon as the matches of the search are known.
    void StepToMatch(Direction direction) { m_pendingStep = direction; }

    // Publishes the results of the jobs that have finished, and starts the jobs that the view now needs.
    void Update();
    // Updates until no job is left.
    void Settle();
    bool IsBusy() const;
    std::optional<Progress> LoadingProgress() const;

    View view;
    std::optional<ScenarioSession> scenario;
    std::string error;
    std::string notice;
    bool pausesOnHitch = true;

private:
    // Shared between the main thread and a job that takes long.
    struct Load {
        std::string title;
        bool runsScenario = false;
        std::atomic<float> share = 0;
        std::atomic<bool> abandoned = false;
    };

    // A task that computes something from the view, and the inputs that it was last given.
    template <class Inputs>
    struct Derivation {
        BackgroundTask& task;
        Inputs inputs{};
    };

    struct SideJobs {
        BackgroundTask& loader;
        Derivation<Extent> findings;
        Derivation<Extent> speedups;
        Derivation<std::pair<std::shared_ptr<const Run>, std::string>> matches;
        std::shared_ptr<Load> load{};
    };

    struct Live {
        std::shared_ptr<LiveFeed> feed;
        std::string address;
        std::shared_ptr<const Recording> shown{};
        int64_t requestedUntilNs = 0;
        int64_t searchedUntilNs = 0;  // frames before this have been checked for hitches
        std::chrono::steady_clock::time_point nextRequest{};
    };

    BackgroundTask& NewTask();
    SideJobs NewSideJobs() { return {NewTask(), {NewTask()}, {NewTask()}, {NewTask()}}; }
    // Workers call this. For a long capture it returns the window with the slowest frame.
    std::shared_ptr<const Run> FirstRunOf(Recording recording, RunOrigin origin) const;
    void Save(std::string stem, std::string extension, std::function<void(const std::filesystem::path&)> write);
    void RequestWindow();
    void RequestWholeSummary();
    void RequestLiveRun();
    void ShowNewestOrHitch();
    void PublishScenarioRun(ScenarioFile file, ScenarioSession::Result result, std::shared_ptr<const Run> run);
    void Abandon(size_t side);
    void Publish(size_t side, std::shared_ptr<const Run> run);
    void Refresh();
    void RefreshTabs(const Extents& extents);

    const WorkspaceOptions m_options;
    RecentFiles m_recent{m_options.recentFiles};
    BenchRunner m_bench;
    jobs::JobSystem m_jobs;
    std::deque<BackgroundTask> m_tasks;
    std::array<SideJobs, 2> m_sides{NewSideJobs(), NewSideJobs()};
    Derivation<Extents> m_names{NewTask()};
    Derivation<std::pair<Extents, std::string>> m_histogram{NewTask()};
    Derivation<Extent> m_graph{NewTask()};
    Derivation<Extent> m_choices{NewTask()};
    Derivation<std::pair<Extent, std::optional<WhatIf>>> m_simulation{NewTask()};
    Derivation<SourceLine> m_source{NewTask()};
    std::shared_ptr<const Run> m_earlySecond;  // the second run, if it was read before the first
    std::optional<Direction> m_pendingStep;
    Live m_live;
    BackgroundTask& m_saver = NewTask();
    BackgroundTask& m_summarizer = NewTask();
    std::shared_ptr<Load> m_summaryLoad;
};

}  // namespace chika::viewer
