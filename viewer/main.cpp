#include <CLI/CLI.hpp>
#include <chika/trace/frames.hpp>

#include "model/text.hpp"
#include "state/platform.hpp"
#include "support/duration.hpp"
#include "support/files.hpp"
#include "support/platform/interrupt.hpp"
#include "support/text.hpp"
#include "window/application.hpp"

namespace chika::viewer {
namespace {

constexpr int kBadInput = 2;

struct Arguments {
    std::string trace;
    std::string otherTrace;
    std::optional<std::string> connect;
    std::optional<std::string> screenshot;
    std::optional<std::string> at;
    std::optional<std::string> frame;
    std::optional<std::string> size;
    std::optional<std::string> frameBudget;
    std::optional<std::string> tab;
    std::optional<uint64_t> windowEvents;
    bool printState = false;
};

WindowSize ParseSize(std::string_view text) {
    const std::vector<std::string_view> parts = bench::Split(text, 'x');
    const auto pixels = [&](size_t index, int least) {
        const std::optional<double> number = parts.size() == 2 ? bench::ParseNumber(parts[index]) : std::nullopt;
        if (number && *number >= least && *number <= 8192) return static_cast<int>(*number);
        throw std::runtime_error("--size " + bench::Quoted(text) + " is not a size from 640x400 to 8192x8192");
    };
    return {pixels(0, 640), pixels(1, 400)};
}

Tab ParseTab(std::string_view text) {
    constexpr std::string_view kNames[] = {"summary", "playhead", "names", "compare", "graph", "what-if", "scenario"};
    const auto name = std::ranges::find_if(kNames, [&](std::string_view each) { return bench::SameWord(each, text); });
    if (name != std::end(kNames)) return static_cast<Tab>(name - std::begin(kNames));
    throw std::runtime_error("there is no tab " + bench::Quoted(text) + bench::Suggest(text, kNames));
}

WorkspaceOptions OptionsFrom(const Arguments& arguments) {
    constexpr double kLongestBudgetNs = 3600e9;
    WorkspaceOptions options;
    if (arguments.frameBudget) {
        const double budgetNs = bench::ParseDuration(*arguments.frameBudget);
        if (budgetNs < 1 || budgetNs > kLongestBudgetNs)
            throw std::runtime_error("--frame-budget takes from 1ns to an hour");
        options.frameBudgetNs = std::llround(budgetNs);
    }
    if (const auto events = arguments.windowEvents) options.windowSizes = {*events, *events / 4, *events};
    // Screenshots are taken by scripts, whose files the user would not want to find in the list.
    if (const std::filesystem::path folder = UserStateFolder(); !folder.empty() && !arguments.screenshot) {
        options.recentFiles = folder / "chikajobs" / "recent-files";
    }
    return options;
}

void ShowRequestedPlace(Workspace& workspace, const std::optional<std::string>& frame, std::optional<double> atNs) {
    View& view = workspace.view;
    if (const std::shared_ptr<const LongCapture> whole = view.sides[0].run->whole) {
        const Trace& outline = whole->recording.Outline();
        if (atNs) view.wantedNs = static_cast<int64_t>(std::min(*atNs, static_cast<double>(outline.durationNs)));
        // The window with the slowest frame is already loaded.
        if (frame && *frame != "worst") view.GoToFrameOfCapture(ChooseFrame(outline, *frame));
        if (view.wantedNs) workspace.Settle();
    }
    if (frame) view.ChooseFrame(ChooseFrame(view.sides[0].run->trace, *frame));
    if (atNs) {
        const int64_t endNs = std::max(view.Bounds().endNs, view.sides[0].run->trace.durationNs);
        if (*atNs > static_cast<double>(endNs)) {
            throw std::runtime_error("--at is past the end of the trace, which is at " + FormatTime(endNs));
        }
        view.Seek(*atNs);
    }
    view.axis.Arrive();
}

void FollowUntilHitch(Workspace& workspace) {
    const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(10);
    while (workspace.view.follows && std::chrono::steady_clock::now() < deadline) {
        workspace.Settle();
        std::this_thread::sleep_for(std::chrono::milliseconds(10));
    }
    if (workspace.view.follows) workspace.FollowOrPause();
}

void Show(const Arguments& arguments) {
    const std::optional<double> atNs = arguments.at ? std::optional(bench::ParseDuration(*arguments.at)) : std::nullopt;
    const std::optional<WindowSize> size = arguments.size ? std::optional(ParseSize(*arguments.size)) : std::nullopt;
    if (arguments.screenshot) bench::CheckWritable(*arguments.screenshot);

    const std::optional<Tab> tab = arguments.tab ? std::optional(ParseTab(*arguments.tab)) : std::nullopt;

    Workspace workspace(OptionsFrom(arguments));
    Application application(workspace, size, arguments.screenshot ? Visibility::Hidden : Visibility::Shown);
    if (arguments.connect) workspace.Connect(*arguments.connect);
    if (!arguments.trace.empty()) workspace.Open(0, ResolveShippedName(PathFromUtf8(arguments.trace)));
    if (!arguments.otherTrace.empty()) workspace.Open(1, PathFromUtf8(arguments.otherTrace));
    const auto showPlace = [&] {
        ShowRequestedPlace(workspace, arguments.frame, atNs);
        if (tab) workspace.view.ShowTab(*tab);
    };
    if (!arguments.screenshot) return application.RunUntilClosed(showPlace, arguments.printState);

    FollowUntilHitch(workspace);
    workspace.Settle();
    if (workspace.error.empty() && workspace.view.SideCount() > 0) showPlace();
    workspace.Settle();
    if (!workspace.error.empty()) throw std::runtime_error(workspace.error);
    bench::WriteFile(*arguments.screenshot, application.Screenshot());
}

int ParseAndShow(int argc, char** argv) {
    Arguments arguments;
    CLI::App program("Plays a recorded run back, follows its dependencies, and compares it with another.",
                     "chikajobs-viewer");
    program.allow_windows_style_options(false);  // a path may begin with a slash
    program.set_version_flag("--version", "chikajobs-viewer " CHIKA_VERSION);
    CLI::Option* trace =
        program.add_option("TRACE", arguments.trace, "A .chika capture, a Chrome trace, or a scenario to run");
    program.add_option("OTHER_TRACE", arguments.otherTrace, "A second trace, to compare with");
    program.add_option("--connect", arguments.connect, "Follow a running program's LiveServer")
        ->type_name("HOST:PORT")
        ->excludes(trace);
    program.add_option("--screenshot", arguments.screenshot, "Draw into this PNG file and exit")->type_name("FILE");
    program.add_option("--at", arguments.at, "Put the playhead there, as in 1.5ms")->type_name("TIME")->needs(trace);
    program.add_option("--frame", arguments.frame, "Zoom to that frame")->type_name("N|worst")->needs(trace);
    program
        .add_option("--frame-budget", arguments.frameBudget, "Count the frames over this as the hitches, as in 16.7ms")
        ->type_name("TIME");
    program
        .add_option("--tab", arguments.tab, "Start in summary, playhead, names, compare, graph, what-if or scenario")
        ->type_name("NAME")
        ->needs(trace);
    program.add_option("--size", arguments.size, "The size of the window or the picture")->type_name("WIDTHxHEIGHT");
    // These are only for the tests, so --help does not list them.
    program.add_option("--internal-window-events", arguments.windowEvents)->check(CLI::PositiveNumber)->group("");
    program.add_flag("--internal-print-state", arguments.printState)->group("");
    program.footer(
        "In the window, ? lists the keys.\n\nExample:\n"
        "  chikajobs-bench run game-frame --trace game.json\n"
        "  chikajobs-viewer game.json --frame worst\n"
        "  chikajobs-viewer game-frame");
    try {
        program.parse(argc, argv);
    } catch (const CLI::ParseError& error) {
        if (error.get_exit_code() == 0) return program.exit(error);
        throw std::runtime_error(std::string(error.what()) + "; --help lists the options");
    }
    Show(arguments);
    return 0;
}

}  // namespace
}  // namespace chika::viewer

int main(int argc, char** argv) {
    chika::bench::CleanUpOnInterrupt();
    try {
        return chika::viewer::ParseAndShow(argc, argv);
    } catch (const std::exception& error) {
        std::cerr << "chikajobs-viewer: " << chika::bench::Printable(error.what()) << '\n';
        return chika::viewer::kBadInput;
    }
}
