// A made-up strategy game with the threads of a real one: a main thread that is paced to 60 Hz, a render thread one
// frame behind, an audio thread, and streaming in the background. Problems can be switched on, to try the tools with.
#include "audio.hpp"
#include "example.hpp"
#include "renderer.hpp"
#include "simulation.hpp"
#include "streaming.hpp"

#include <chika/live.hpp>

#include <optional>

namespace game {
namespace {

namespace profiler = chika::profiler;

constexpr std::chrono::microseconds kFramePeriod(16'667);

void Report(std::vector<double> frames, const Audio& audio, const Streaming& streaming) {
    std::vector<double> rare;
    for (uint32_t frame = 0; frame < frames.size(); ++frame) {
        if (Simulation::IsRareFrame(frame)) rare.push_back(frames[frame]);
    }
    std::ranges::sort(rare);
    std::ranges::sort(frames);
    const double budget = std::chrono::duration<double, std::milli>(kFramePeriod).count();
    std::printf("%zu frames: median %.3f ms, p98 %.3f ms, worst %.3f ms, %td missed\n", frames.size(),
                frames[frames.size() / 2], frames[frames.size() * 98 / 100], frames.back(),
                frames.end() - std::ranges::upper_bound(frames, budget));
    if (!rare.empty()) std::printf("every 25th frame: typically %.3f ms\n", rare[rare.size() / 2]);
    std::printf("%u audio buffers: %u missed\n%u textures loaded\n", audio.Buffers(), audio.MissedBuffers(),
                streaming.Loaded());
}

void Play(const Options& options) {
    chika::jobs::JobSystem jobs;
    example::Expect(jobs.Initialize({.workerCount = options.Number("workers", chika::jobs::kAutoWorkerCount)}),
                    "the job system starts");
    Simulation simulation(jobs, options);
    Renderer renderer(jobs, options.ScaleOf("Draw"));
    const Audio audio(jobs);
    Streaming streaming(jobs, renderer.Thread());

    std::vector<double> frames(std::max(options.Number("frames", 600), 1U));
    Clock::time_point nextStart = Clock::now();
    for (uint32_t frame = 0; frame < frames.size(); ++frame) {
        const Clock::time_point start = Clock::now();
        profiler::FrameMark(frame);
        streaming.Update();
        simulation.Step(frame);
        renderer.Submit();
        profiler::FrameEndMark();
        frames[frame] = std::chrono::duration<double, std::milli>(Clock::now() - start).count();
        nextStart = std::max(nextStart + kFramePeriod, Clock::now());
        if (!options.Has("unpaced")) std::this_thread::sleep_until(nextStart);
    }
    profiler::FrameMark();
    example::Expect(renderer.WaitUntilDrawn() == frames.size(), "every frame is drawn");
    streaming.Abandon();
    example::Expect(jobs.GetStatistics().failedJobs + jobs.GetStatistics().rejectedJobs == 0, "no job is lost");
    Report(std::move(frames), audio, streaming);
}

void Run(const Options& options) {
    std::optional<profiler::LiveServer> server;
    if (options.Has("live")) {
        std::printf("%d\n", server.emplace(profiler::LiveOptions{.port = 0}).Port());
        std::fflush(stdout);
    }
    example::Tracing(options.Text("out")).Record([&] { Play(options); });
}

}  // namespace
}  // namespace game

int main(int argc, char** argv) {
    try {
        game::Run(game::Options({argv + 1, argv + argc}));
        return 0;
    } catch (const std::exception& error) {
        std::fprintf(stderr, "%s\n", error.what());
        return 1;
    }
}
