#pragma once

#include <atomic>
#include <deque>

#include "state/background_task.hpp"
#include "state/live_feed.hpp"
#include "state/view.hpp"

namespace chika::viewer {

// The view, and the jobs that load its runs and keep what is derived from them up to date. For the main thread only.
class Workspace {
public:
    struct Progress {
        std::string title;
        float share = 0;  // of the file that is read; 1 while it is being indexed
    };

    Workspace();
    ~Workspace();

    // Returns at once. A file that cannot be read sets `error` and changes nothing else.
    void Open(size_t side, const std::filesystem::path& path);
    // The first as the run, and the second, if there is one, to compare with.
    void OpenAll(std::span<const std::filesystem::path> paths);
    // Follows a running program as the first run, until a hitch.
    void Connect(const std::string& address);
    void FollowOrPause();
    // What is shown of that program, as a new .chika file in the current folder.
    void SaveLiveRun();
    bool IsLive() const { return m_live.feed != nullptr; }
    bool IsConnected() const { return IsLive() && !m_live.feed->GetStatus().isOver; }
    void Reload();
    void CloseComparison();
    // As soon as the matches of the search are known.
    void StepToMatch(Direction direction) { m_pendingStep = direction; }

    // Publishes what jobs have finished, and starts those that the view now needs.
    void Update();
    // Updates until no job is left.
    void Settle();
    bool IsBusy() const;
    std::optional<Progress> LoadingProgress() const;

    View view;
    std::string error;
    std::string notice;
    bool pausesOnHitch = true;

private:
    struct Load {
        std::string title;
        std::atomic<float> share = 0;
        std::atomic<bool> abandoned = false;
    };

    // A task, and what it was last asked about.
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
        int64_t searchedUntilNs = 0;  // for hitches
        std::chrono::steady_clock::time_point nextRequest{};
    };

    void RequestWindow();
    void RequestWholeSummary();
    void RequestLiveRun();
    void ShowNewestOrHitch();
    BackgroundTask& NewTask();
    SideJobs NewSideJobs() { return {NewTask(), {NewTask()}, {NewTask()}, {NewTask()}}; }
    void Abandon(size_t side);
    void Publish(size_t side, std::shared_ptr<const Run> run);
    void Refresh();

    jobs::JobSystem m_jobs;
    std::deque<BackgroundTask> m_tasks;
    std::array<SideJobs, 2> m_sides{NewSideJobs(), NewSideJobs()};
    Derivation<Extents> m_names{NewTask()};
    Derivation<std::pair<Extents, std::string>> m_histogram{NewTask()};
    std::shared_ptr<const Run> m_earlySecond;  // it was read before the first
    std::optional<Direction> m_pendingStep;
    Live m_live;
    BackgroundTask& m_saver = NewTask();
    BackgroundTask& m_summarizer = NewTask();
    std::shared_ptr<Load> m_summaryLoad;
};

}  // namespace chika::viewer
