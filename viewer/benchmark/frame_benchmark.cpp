// The CPU time that the main thread takes to build a frame of 1920x1080: every panel, down to ImGui's vertices.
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

// Each zoom from the whole run down to 100 ns, at places and playheads that no frame before has put in the cache, or
// else around the selection. The pointer hovers over a lane.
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
            view.Seek(std::lerp(view.axis.Shown().startNs, view.axis.Shown().endNs, share()));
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
    if (picture == nullptr) return;
    view.showsAllArrows = false;
    view.axis.ShowAll();
    bench::WriteFile(picture, application.Screenshot());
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
