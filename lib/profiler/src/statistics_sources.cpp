#include "statistics_sources.hpp"

#include <algorithm>

namespace chika::profiler::detail {
namespace {

template <class Counters>
auto FindCounter(Counters& counters, const std::string& name) {
    return std::find_if(counters.begin(), counters.end(), [&](const auto& counter) { return counter.first == name; });
}

}  // namespace

void StatisticsSources::Source::AddRiseTo(Statistics& totals) const {
    for (const auto& [name, value] : read()) {
        const auto before = FindCounter(baseline, name);
        const uint64_t rise = value - (before == baseline.end() ? 0 : std::min(value, before->second));
        if (const auto total = FindCounter(totals, name); total != totals.end()) {
            total->second += rise;
        } else {
            totals.emplace_back(name, rise);
        }
    }
}

void StatisticsSources::Add(const void* key, std::function<Statistics()> read) {
    const std::lock_guard lock(m_mutex);
    Statistics baseline = m_running ? read() : Statistics{};
    m_sources.push_back({key, std::move(read), std::move(baseline)});
}

void StatisticsSources::Remove(const void* key) {
    const std::lock_guard lock(m_mutex);
    for (const Source& source : m_sources) {
        if (source.key == key && m_running) source.AddRiseTo(m_settled);
    }
    std::erase_if(m_sources, [&](const Source& source) { return source.key == key; });
}

void StatisticsSources::Start() {
    const std::lock_guard lock(m_mutex);
    m_settled.clear();
    for (Source& source : m_sources) source.baseline = source.read();
    m_running = true;
}

void StatisticsSources::Stop() {
    const std::lock_guard lock(m_mutex);
    if (!std::exchange(m_running, false)) return;
    for (const Source& source : m_sources) source.AddRiseTo(m_settled);
}

Statistics StatisticsSources::Totals() const {
    const std::lock_guard lock(m_mutex);
    Statistics totals = m_settled;
    if (!m_running) return totals;
    for (const Source& source : m_sources) source.AddRiseTo(totals);
    return totals;
}

}  // namespace chika::profiler::detail
