// The game's systems. Each says what it reads and writes, and the graph works out what can run side by side.
#pragma once

#include "options.hpp"

#include <chika/jobs.hpp>
#include <chika/jobs/job_graph.hpp>

#include <mutex>

namespace game {

class Simulation {
public:
    Simulation(chika::jobs::JobSystem& jobs, const Options& options);

    // The frames in which `spike` and `autosave` happen.
    static bool IsRareFrame(uint32_t frame) { return frame % 25 == 12; }
    void Step(uint32_t frame);

private:
    using DataAccess = chika::jobs::DataAccess;
    using Node = chika::jobs::JobGraph::Node;

    Node AddSystem(const char* name, double microseconds, const DataAccess& reads, const DataAccess& writes,
                   chika::jobs::JobOptions options = {});
    void AddLoop(const char* name, uint32_t items, double microsecondsEach, const DataAccess& reads,
                 const DataAccess& writes);
    Node AddEconomy();
    Node AddThink();
    void AddMove();
    void AddFog();

    chika::jobs::JobSystem& m_jobs;
    const Options& m_options;
    chika::jobs::JobGraph m_graph;
    chika::profiler::Lockable<std::mutex> m_fogLock{"Fog of war"};
    bool m_isRareFrame = false;
};

}  // namespace game
