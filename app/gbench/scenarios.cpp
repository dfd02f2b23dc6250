#include <fmt/format.h>

#include <algorithm>

#include "engines/registry.hpp"
#include "gbench/gbench.hpp"
#include "gbench/session.hpp"
#include "measure/child.hpp"
#include "measure/repeat.hpp"
#include "support/text.hpp"

namespace chika::bench {
namespace {

class ScenarioFixture final : public Fixture {
public:
    explicit ScenarioFixture(const Request& request)
        : m_workload(PlanFor(request)), m_engine(FindEngine(request.engine).create(m_workload, request.threads)) {}

    // Manual timing leaves out verification and the pauses between frames.
    void Measure(benchmark::State& state) override {
        m_engine->Host([&] {
            WarmUp(m_workload, *m_engine, std::exchange(m_warmUpNs, 0));
            for ([[maybe_unused]] auto iteration : state) {
                state.SetIterationTime(RunRepetition(m_workload, *m_engine).busyNs * 1e-9);
            }
        });
        state.SetItemsProcessed(state.iterations() * static_cast<int64_t>(m_workload.Done().tasks));
    }

private:
    Workload m_workload;
    std::unique_ptr<Engine> m_engine;
    double m_warmUpNs = Effort().warmUpNs;
};

// Google Benchmark's reporters print control characters unescaped, so the name is made printable here.
std::string NameOf(const Point& point, std::string_view engine, uint32_t threads) {
    std::string name = point.name;
    for (const Parameter& parameter : point.parameters) name += fmt::format("/{}:{}", parameter.name, parameter.Text());
    return fmt::format("{}/{}/threads:{}", Printable(name), engine, threads);
}

}  // namespace

std::vector<std::string> RegisterScenarios(std::span<const Point> points, const ScenarioSettings& settings) {
    std::vector<std::string> skipped;
    for (const Point& point : points) {
        for (const std::string& engine : settings.engines) {
            for (const uint32_t threads : ThreadCounts(point, engine, settings)) {
                const Request request = point.RequestFor(engine, threads, settings.calibration);
                const std::string name = NameOf(point, engine, threads);
                try {
                    // Google Benchmark 1.7 can fail a benchmark but not skip it, so find out now.
                    const ScenarioFixture trial(request);
                    Register(name, [request] { return std::make_unique<ScenarioFixture>(request); }).UseManualTime();
                } catch (const Unsupported& error) {
                    skipped.push_back(fmt::format("skipped {}: {}", name, error.what()));
                }
            }
        }
    }
    return skipped;
}

}  // namespace chika::bench
