// A made-up strategy game with problems that can be switched on, for trying the advice and the live tools.
// usage: sample_game [lock|spike|fine|autosave|dependency|uneven] [mended] [live] [frames=N] [out=FILE]
//        sample_game accesses frames=N out=FILE     frames of 1,000 empty jobs that declare what they use
// It prints the median frame, and the median of the worst frames around the rare problems, in nanoseconds.
#include <chika/jobs.hpp>
#include <chika/live.hpp>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <iostream>
#include <map>
#include <mutex>
#include <optional>
#include <span>

namespace {

using namespace chika::jobs;
namespace profiler = chika::profiler;
using Clock = std::chrono::steady_clock;

constexpr int kRarePeriod = 25;

// About a microsecond for each unit.
void Work(uint32_t units) {
    volatile float seed = 0.5F;
    float x = seed;
    for (uint32_t step = 0; step < units * 120; ++step) x = std::sqrt(x + 1.5F);
    seed = x;
}

class Game {
public:
    explicit Game(std::map<std::string, std::string> options) : m_options(std::move(options)) {
        m_jobs.Initialize({.workerCount = 1});
    }

    bool Has(const char* option) const { return m_options.contains(option); }

    void RunFrame(int frame) {
        if (Has("accesses")) return DeclareAccesses();
        const bool isRare = frame % kRarePeriod == kRarePeriod / 2;
        CHIKA_PLOT("Armies", 200 + frame % 90);
        const ScopedJob economy(m_jobs, Economy(Has("spike") && isRare ? 6000 : 150));
        const ScopedJob orders(m_jobs, m_jobs.Schedule("Orders", [this] { FindPaths(); }));
        ScopedJob armies(m_jobs, MoveArmies(orders.Handle()));
        if (Has("autosave") && isRare) Autosave();
        armies.Wait();
        {
            CHIKA_SCOPE("Commands");
            Work(60);
        }
        const ScopedJob minimap(m_jobs, m_jobs.Schedule("Minimap", [] { Work(800); }));
        const ScopedJob fog(m_jobs, ParallelFor(m_jobs, {Suffers("dependency") ? minimap.Handle() : JobHandle{}}, 32, 1,
                                                "Fog", [this](ParallelForRange) {
                                                    std::unique_lock held(m_fogLock, std::defer_lock);
                                                    if (Suffers("lock")) held.lock();
                                                    Work(70);
                                                }));
        const ScopedJob decals(m_jobs,
                               ParallelFor(m_jobs, 4000, Suffers("fine") ? 1 : 500, "Decals", [](ParallelForRange) {}));
        const auto present = [] { Work(100); };
        ScopedJob(m_jobs, m_jobs.ScheduleAfter({economy.Handle(), minimap.Handle(), fog.Handle(), decals.Handle()},
                                               "Present", present, JobOptions{.target = JobTarget::MainThread}))
            .Wait();
    }

private:
    bool Suffers(const char* problem) const { return Has(problem) && !Has("mended"); }

    JobHandle Economy(uint32_t units) {
        if (!Has("mended") || units < 1000) return m_jobs.Schedule("Economy", [units] { Work(units); });
        return ParallelFor(m_jobs, units, 100, "Economy",
                           [](ParallelForRange range) { Work(range.end - range.begin); });
    }

    void FindPaths() {
        for (int path = 0; path < 12; ++path)
            m_jobs.Detach(m_jobs.ScheduleChild(m_jobs.CurrentJob(), "Path", [] { Work(60); }));
    }

    // With "uneven", the last armies fight a battle.
    JobHandle MoveArmies(JobHandle orders) {
        const bool battle = Has("uneven");
        return ParallelFor(m_jobs, {orders}, 320, battle && Has("mended") ? 1 : 20, "Armies",
                           [battle](ParallelForRange range) {
                               for (uint32_t army = range.begin; army < range.end; ++army)
                                   Work(battle && army >= 300 ? 70 : 3);
                           });
    }

    void Autosave() {
        const auto save = [] {
            CHIKA_NOTE("saves/slot 1");
            Work(9000);
        };
        const JobPriority priority = Has("mended") ? JobPriority::Low : JobPriority::Normal;
        m_jobs.Detach(m_jobs.Schedule("Autosave", save, JobOptions{.priority = priority}));
    }

    void DeclareAccesses() {
        ScopedJob all(m_jobs, m_jobs.Schedule("Frame", [this] {
            CHIKA_WRITES("Terrain");
            for (uint64_t unit = 0; unit < 999; ++unit) {
                m_jobs.Detach(m_jobs.ScheduleChild(m_jobs.CurrentJob(), "Unit", [unit] {
                    CHIKA_READS("Terrain");
                    CHIKA_WRITES("Units", unit, unit + 1);
                }));
            }
        }));
        all.Wait();
    }

    std::map<std::string, std::string> m_options;
    profiler::Lockable<std::mutex> m_fogLock{"Fog of war"};
    JobSystem m_jobs;
};

int64_t Median(std::vector<int64_t> values) {
    std::ranges::sort(values);
    return values.empty() ? 0 : values[values.size() / 2];
}

}  // namespace

int main(int argc, char** argv) {
    std::map<std::string, std::string> options{{"frames", "150"}};
    for (const std::string word : std::span(argv + 1, argv + argc))
        options[word.substr(0, word.find('='))] = word.substr(word.find('=') + 1);
    const int frames = std::stoi(options["frames"]);
    Game game(options);
    if (game.Has("out")) profiler::StartCapture({.eventsPerThread = static_cast<size_t>(frames) * 10'000});
    std::optional<profiler::LiveServer> server;
    if (game.Has("live")) std::cout << server.emplace(profiler::LiveOptions{.port = 0}).Port() << '\n' << std::flush;

    std::vector<int64_t> times;
    std::vector<int64_t> worst;
    for (int frame = 0; frame < frames; ++frame) {
        const Clock::time_point start = Clock::now();
        profiler::FrameMark();
        game.RunFrame(frame);
        profiler::FrameEndMark();
        times.push_back(std::chrono::nanoseconds(Clock::now() - start).count());
        if (frame % kRarePeriod == kRarePeriod / 2 + 3)
            worst.push_back(*std::max_element(times.end() - 4, times.end()));
    }
    std::cout << Median(times) << ' ' << Median(worst) << '\n';
    if (game.Has("out")) profiler::WriteTrace(profiler::Snapshot(), std::filesystem::path(options["out"]));
}
