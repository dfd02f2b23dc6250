// The part of the workspace that follows a running program.
#include <chika/profiler/detail/write_capture.hpp>

#include "model/text.hpp"
#include "state/workspace.hpp"

namespace chika::viewer {

void Workspace::Connect(const std::string& address) {
    Abandon(0);
    error.clear();
    scenario.reset();
    view.EndWhatIf();
    m_live = {std::make_shared<LiveFeed>(address), address};
    view.follows = true;
}

void Workspace::FollowOrPause() {
    if (!IsLive()) return;
    view.follows = !view.follows;
    if (view.follows) view.EndWhatIf();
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
        auto recording = std::make_shared<Recording>(feed->Copy(), WindowSizes{.whole = UINT64_MAX});
        if (recording->Outline().slices.empty()) return [] {};
        recording->SetFrameBudget(m_options.frameBudgetNs);
        auto run = std::make_shared<const Run>(recording->Load({}), RunOrigin{PathFromUtf8(address)});
        return [this, recording, run] {
            m_live.shown = recording;
            view.SetRun(0, run);
            ShowNewestOrHitch();
            Refresh();
        };
    });
}

void Workspace::ShowNewestOrHitch() {
    constexpr size_t kFramesShown = 10;  // also the fewest frames whose median is trusted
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
    if (!m_live.shown) return;
    Save("capture", ".chika", [recording = m_live.shown](const std::filesystem::path& path) {
        const auto result = profiler::detail::WriteCapture({*recording->Capture()}, path);
        if (!result) throw std::runtime_error(result.error);
    });
}

}  // namespace chika::viewer
