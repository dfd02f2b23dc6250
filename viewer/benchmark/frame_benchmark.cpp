// Measures the CPU time that the main thread takes to build a frame of 1920x1080, with every panel, down to ImGui's
// vertices. Then it measures the work that the Graph and What if tabs do in the background.
// usage: viewer_benchmark JOBS [PICTURE.png]
#include <fmt/format.h>

#include <ctime>
#include <random>

#include "made_up_run.hpp"
#include "support/files.hpp"
#include "window/application.hpp"

namespace chika::viewer {
namespace {

double ThreadMilliseconds() {
    timespec time{};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return static_cast<double>(time.tv_sec) * 1e3 + static_cast<double>(time.tv_nsec) / 1e6;
}

// Builds frames at each zoom from the whole run down to 100 ns. They are around the selection if there is one, and
// otherwise at random places, so that the cache does not help. The pointer hovers over a lane.
void Measure(std::string_view what, Application& application, Workspace& workspace) {
    constexpr size_t kFramesAtEachZoom = 21;
    View& view = workspace.view;
    const imgui_versions::Mouse mouse{Point{1000, 330}};
    for (int frame = 0; frame < 3; ++frame) {
        workspace.Settle();
        application.BuildFrame(0, mouse);
    }
    std::mt19937 random(2);
    const auto share = [&] { return static_cast<double>(random()) / std::mt19937::max(); };
    const Interval whole = Interval::Of(view.Bounds());
    std::vector<double> all;
    std::pair<double, int64_t> slowestZoom;
    for (auto spanNs = static_cast<int64_t>(whole.LengthNs()); spanNs >= 100; spanNs /= 2) {
        std::vector<double> times;
        while (times.size() < kFramesAtEachZoom) {
            const double middleNs = view.SelectedRange() ? static_cast<double>(view.SelectedRange()->startNs)
                                                         : std::lerp(whole.startNs, whole.endNs, share());
            const int64_t startNs = std::llround(middleNs - static_cast<double>(spanNs) * share());
            view.axis.Fit({startNs, startNs + spanNs});
            view.axis.Arrive();
            view.playback.Seek(std::lerp(view.axis.Shown().startNs, view.axis.Shown().endNs, share()));
            const double before = ThreadMilliseconds();
            application.BuildFrame(0, mouse);
            times.push_back(ThreadMilliseconds() - before);
        }
        std::ranges::sort(times);
        slowestZoom = std::max(slowestZoom, {times[times.size() / 2], spanNs});
        all.insert(all.end(), times.begin(), times.end());
    }
    std::ranges::sort(all);
    fmt::print("  {:<44} median {:.2f}  slowest zoom {:.2f} ({:g} ms wide)  p99 {:.2f}  max {:.2f} ms\n", what,
               all[all.size() / 2], slowestZoom.first, static_cast<double>(slowestZoom.second) / 1e6,
               all[all.size() * 99 / 100], all.back());
}

// Returns the median time of `work(frame)`, and the longest, over the first frames of the run.
template <class Work>
std::string TimeEachFrame(const std::shared_ptr<const Run>& run, Work work) {
    std::vector<double> times;
    for (size_t frame = 0; frame < std::min<size_t>(run->frames.size(), 21); ++frame) {
        const double before = ThreadMilliseconds();
        work(Extent{run, run->frames[frame], frame});
        times.push_back(ThreadMilliseconds() - before);
    }
    std::ranges::sort(times);
    return fmt::format("median {:.1f}  max {:.1f} ms", times[times.size() / 2], times.back());
}

void MeasureTabs(uint32_t jobs, Application& application, Workspace& workspace) {
    constexpr uint32_t kJobsInFrame = 2000;
    View& view = workspace.view;
    workspace.CloseAll();
    const auto run = std::make_shared<const Run>(MakeUpTrace(std::min(jobs, 1'000'000U), 64, kJobsInFrame), "made up");
    view.SetRun(0, run);
    fmt::print("{} jobs on 64 threads, {} in each frame\n", run->trace.jobs.size(), kJobsInFrame);
    view.Seek(0);
    Measure("playback", application, workspace);
    view.ChooseFrame(1);
    view.playback.Stop();
    view.ShowTab(Tab::Graph);
    Measure("the graph of a frame", application, workspace);

    const auto layOut = [](const Extent& frame) { return FrameGraph(frame).nodes.size(); };
    fmt::print("  {:<44} {}\n", "background: laying out a frame's graph", TimeEachFrame(run, layOut));
    const auto simulate = [](const Extent& frame) {
        const Simulation simulation = Simulate(frame, {.threads = 16, .speedups = {{"system 3", 2}}});
        if (!simulation.run) throw std::runtime_error(simulation.problem);
    };
    fmt::print("  {:<44} {}\n", "background: a what-if for a frame", TimeEachFrame(run, simulate));
    fmt::print("  {:<44} {}\n", "background: what to optimise in a frame", TimeEachFrame(run, ChoicesIn));
}

void MeasureAll(uint32_t jobs, const char* picture) {
    Workspace workspace;
    Application application(workspace, WindowSize{1920, 1080}, Visibility::Hidden);
    View& view = workspace.view;
    Trace trace = MakeUpTrace(jobs);
    const double before = ThreadMilliseconds();
    view.SetRun(0, std::make_shared<const Run>(std::move(trace), "made up"));
    fmt::print("{} jobs, indexed in {:.0f} ms\n", jobs, ThreadMilliseconds() - before);
    view.Seek(0);
    Measure("playback", application, workspace);
    view.SelectJob(0, jobs / 2);
    Measure("1,000 prerequisites selected", application, workspace);
    view.tab = Tab::Names;
    view.search = "system 3";
    Measure("and a search and the table by name", application, workspace);
    view.search.clear();
    view.showsCriticalPath = true;
    Measure("and the critical path in place of the search", application, workspace);
    view.showsCriticalPath = false;
    view.showsAllArrows = true;
    Measure("and all arrows in place of that", application, workspace);
    if (picture != nullptr) {
        view.showsAllArrows = false;
        view.axis.ShowAll();
        bench::WriteFile(picture, application.Screenshot());
    }
    MeasureTabs(jobs, application, workspace);
}

}  // namespace
}  // namespace chika::viewer

int main(int argc, char** argv) {
    const auto jobs = static_cast<uint32_t>(argc > 1 ? std::strtoul(argv[1], nullptr, 10) : 0);
    if (jobs < 10'000) {
        fmt::print(stderr, "usage: viewer_benchmark JOBS [PICTURE.png], with at least 10000 jobs\n");
        return 2;
    }
    chika::viewer::MeasureAll(jobs, argc > 2 ? argv[2] : nullptr);
}
