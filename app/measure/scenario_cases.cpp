#include "measure/scenario_cases.hpp"

#include <algorithm>

namespace chika::bench {

std::vector<uint32_t> ThreadCounts(const Point& point, std::string_view engine, const ScenarioSettings& settings) {
    if (engine == kSerialEngine) return {1};
    if (!settings.threads.empty()) return settings.threads;
    return {point.threads.value_or(settings.defaultThreads)};
}

std::vector<GroupSweep> ScenarioCases(std::span<const Point> points, const ScenarioSettings& settings,
                                      const std::function<Response(const Request&, double timeoutNs)>& ask) {
    std::vector<std::string> engines = settings.engines;
    const bool hidesSerial = std::ranges::count(engines, kSerialEngine) == 0;
    if (hidesSerial) engines.emplace_back(kSerialEngine);

    std::vector<GroupSweep> sweeps;
    const std::string* file = nullptr;
    for (const Point& point : points) {
        if (std::exchange(file, point.text.get()) != point.text.get()) sweeps.emplace_back();
        CaseGroup& group = sweeps.back().emplace_back();
        group.hidesSerial = hidesSerial;
        group.measure = [&point, &settings, ask](const Case& measured) {
            Request request =
                point.RequestFor(measured.engine, measured.threads, settings.calibration, settings.effort);
            request.effort.queueWaits = measured.engine != kSerialEngine && measured.wallNs.samples.empty();
            return ask(request, point.TimeoutNs(request.effort));
        };
        for (const std::string& engine : engines) {
            for (const uint32_t threads : ThreadCounts(point, engine, settings)) {
                Case& measured = group.cases.emplace_back();
                measured.scenario = point.name;
                measured.parameters = point.parameters;
                measured.engine = engine;
                measured.threads = threads;
            }
        }
    }
    return sweeps;
}

}  // namespace chika::bench
