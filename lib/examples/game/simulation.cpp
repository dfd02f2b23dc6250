#include "simulation.hpp"

#include "work.hpp"

namespace game {

using namespace chika::jobs;

Simulation::Simulation(JobSystem& jobs, const Options& options) : m_jobs(jobs), m_options(options) {
    const JobOptions onMainThread{.target = JobTarget::MainThread};
    AddSystem("Input", 60, Reads("Devices"), Writes("Input"), onMainThread);
    AddSystem("Network", 80, Reads("Sockets"), Writes("Messages"));
    AddSystem("Orders", 120, Reads("Input", "Messages"), Writes("Orders"));
    const Node economy = AddEconomy();
    AddSystem("Research", 60, Reads("Stock"), Writes("Technology"));
    const Node think = AddThink();
    AddLoop("Paths", 24, 30, Reads("Goals", "Terrain"), Writes("Paths"));
    AddLoop("Steer", 2000, 0.15, Reads("Paths", "Positions"), Writes("Velocities"));
    AddMove();
    AddSystem("Collide", 350, Reads("Positions"), Writes("Contacts"));
    AddLoop("Combat", 400, 0.5, Reads("Contacts", "Technology"), Writes("Health"));
    AddSystem("Deaths", 40, Reads("Health"), Writes("Corpses"));
    AddSystem("Weather", 100, Reads("Terrain"), Writes("Wind"));
    AddLoop("Particles", 5000, 0.03, Reads("Wind"), Writes("Particles"));
    AddSystem("Water", 140, Reads("Wind"), Writes("Waves"));
    AddLoop("Animate", 320, 0.8, Reads("Velocities"), Writes("Poses"));
    AddSystem("Camera", 30, Reads("Input", "Positions"), Writes("Camera"));
    AddLoop("Cull", 8000, 0.02, Reads("Positions", "Camera"), Writes("Visible"));
    AddSystem("Minimap", 220, Reads("Positions"), Writes("Minimap"));
    AddFog();
    AddSystem("Sound", 50, Reads("Contacts", "Camera"), Writes("Cues"));
    AddSystem("Interface", 180, Reads("Stock", "Health", "Minimap"), Writes("Widgets"));
    AddSystem("Present", 100, Reads("Visible", "Poses", "Corpses", "Particles", "Waves", "Fog", "Widgets"),
              Writes("Packet"), onMainThread);
    if (options.Suffers("dependency")) m_graph.AddDependency(economy, think);
}

void Simulation::Step(uint32_t frame) {
    m_isRareFrame = IsRareFrame(frame);
    CHIKA_PLOT("Armies", 200 + frame % 90);
    if (m_options.Has("autosave") && m_isRareFrame) {
        const auto save = [] {
            CHIKA_NOTE("saves/slot 1");
            Work(60'000);
        };
        const JobTarget target = m_options.Has("mended") ? JobTarget::Background : JobTarget::AnyWorker;
        m_jobs.Detach(m_jobs.Schedule("Autosave", save, target));
    }
    ScopedJob(m_jobs, m_graph.Run(m_jobs, {}, "Simulate")).Wait();
}

Simulation::Node Simulation::AddSystem(const char* name, double microseconds, const DataAccess& reads,
                                       const DataAccess& writes, JobOptions options) {
    return m_graph.Add(name, [time = microseconds * m_options.ScaleOf(name)] { Work(time); }, reads, writes, options);
}

void Simulation::AddLoop(const char* name, uint32_t items, double microsecondsEach, const DataAccess& reads,
                         const DataAccess& writes) {
    const auto body = [each = microsecondsEach * m_options.ScaleOf(name)](ParallelForRange range) {
        Work(each * (range.end - range.begin));
    };
    m_graph.AddLoop(name, items, kAutoGrain, body, reads, writes);
}

Simulation::Node Simulation::AddEconomy() {
    const auto update = [this, time = 1200 * m_options.ScaleOf("Economy")] {
        if (!m_isRareFrame || !m_options.Has("spike")) return Work(time);
        // Every so often the markets are settled.
        constexpr uint32_t kMarkets = 250;
        const auto settle = [](ParallelForRange markets) { Work(100.0 * (markets.end - markets.begin)); };
        m_options.Has("mended") ? ParallelForAndWait(m_jobs, kMarkets, "Economy", settle) : settle({0, kMarkets, 0});
    };
    return m_graph.Add("Economy", update, Reads("Orders"), Writes("Stock"));
}

// A job for each unit. The node ends when they all have.
Simulation::Node Simulation::AddThink() {
    constexpr int kUnits = 1900;
    const auto think = [this, time = 0.5 * m_options.ScaleOf("Unit")] {
        const JobHandle self = m_jobs.CurrentJob();
        for (int unit = 0; unit < kUnits; ++unit)
            m_jobs.Detach(m_jobs.ScheduleChild(self, "Unit", [time] { Work(time); }));
    };
    return m_graph.Add("Think", think, Reads("Orders", "Positions"), Writes("Goals"));
}

void Simulation::AddMove() {
    constexpr uint32_t kArmies = 320;
    constexpr uint32_t kFirstInBattle = 300;
    const bool hasBattle = m_options.Has("uneven");
    const auto move = [hasBattle, scale = m_options.ScaleOf("Move")](ParallelForRange armies) {
        for (uint32_t army = armies.begin; army < armies.end; ++army)
            Work(scale * (hasBattle && army >= kFirstInBattle ? 150 : 1.5));
    };
    const uint32_t grain = hasBattle && m_options.Has("mended") ? 1 : 20;
    m_graph.AddLoop("Move", kArmies, grain, move, Reads("Velocities"), Writes("Positions"));
}

void Simulation::AddFog() {
    const auto reveal = [this, locks = m_options.Suffers("lock"),
                         time = (m_options.Has("lock") ? 120 : 20) * m_options.ScaleOf("Fog")](ParallelForRange) {
        std::unique_lock held(m_fogLock, std::defer_lock);
        if (locks) held.lock();
        Work(time);
    };
    m_graph.AddLoop("Fog", 32, 1, reveal, Reads("Positions"), Writes("Fog"));
}

}  // namespace game
