#pragma once

#include <chika/profiler/capture.hpp>

#include <functional>
#include <mutex>
#include <vector>

namespace chika::profiler::detail {

// Sums, over all schedulers, how far each counter has risen during the capture.
class StatisticsSources {
public:
    void Add(const void* key, std::function<Statistics()> read);
    void Remove(const void* key);

    void Start();
    void Stop();
    Statistics Totals() const;
    std::mutex& Mutex() { return m_mutex; }

private:
    struct Source {
        const void* key;
        std::function<Statistics()> read;
        Statistics baseline;

        void AddRiseTo(Statistics& totals) const;
    };

    mutable std::mutex m_mutex;
    bool m_running = false;
    std::vector<Source> m_sources;
    Statistics m_settled;  // the final totals of removed sources, and of all sources after Stop
};

}  // namespace chika::profiler::detail
