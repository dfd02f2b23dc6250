#pragma once

#include <atomic>
#include <deque>

#include "state/errand.hpp"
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

private:
    struct Load {
        std::string title;
        std::atomic<float> share = 0;
        std::atomic<bool> abandoned = false;
    };

    // An errand, and what it was last asked about.
    template <class Inputs>
    struct Derivation {
        Errand& errand;
        Inputs inputs{};
    };

    struct SideJobs {
        Errand& loader;
        Derivation<Extent> study;
        Derivation<Extent> speedups;
        Derivation<std::pair<std::shared_ptr<const Run>, std::string>> matches;
        std::shared_ptr<Load> load{};
    };

    Errand& NewErrand();
    SideJobs NewSideJobs() { return {NewErrand(), {NewErrand()}, {NewErrand()}, {NewErrand()}}; }
    void Abandon(size_t side);
    void Publish(size_t side, std::shared_ptr<const Run> run);
    void Refresh();

    jobs::JobSystem m_jobs;
    std::deque<Errand> m_errands;
    std::array<SideJobs, 2> m_sides{NewSideJobs(), NewSideJobs()};
    Derivation<Extents> m_names{NewErrand()};
    Derivation<std::pair<Extents, std::string>> m_histogram{NewErrand()};
    std::shared_ptr<const Run> m_earlySecond;  // it was read before the first
    std::optional<Direction> m_pendingStep;
};

}  // namespace chika::viewer
