#include "duel/scenario_duel.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "check/pairs.hpp"
#include "engines/registry.hpp"
#include "measure/child.hpp"
#include "measure/cpu_clock.hpp"
#include "support/duration.hpp"
#include "support/json_writer.hpp"
#include "support/text.hpp"

namespace chika::bench {
namespace {

// Processes differ more than repetitions do, so many short ones say more than a few long ones.
constexpr Effort kShortEffort{.warmUpNs = 8e6, .repetitions = 0, .measureNs = 16e6};

// Every build that speaks the protocol can run this.
constexpr std::string_view kSimplestScenario = R"({"steps": [{"type": "job", "work": "1us"}]})";

class BoutRunner {
public:
    BoutRunner(const ScenarioDuel& duel, const Bout& bout, const DuelSettings& settings, Metric metric)
        : m_duel(duel), m_bout(bout), m_settings(settings), m_metric(metric), m_blank(BlankCase()) {}

    std::string Name() const { return m_blank.Label(); }

    Turn Run(Side side) const {
        const bool isBaseline = side == Side::Baseline;
        const Point& point = isBaseline ? *m_bout.points.baseline : *m_bout.points.candidate;
        const std::string& program = isBaseline ? m_duel.programs.baseline : m_duel.programs.candidate;
        const double timeoutNs = m_settings.timeoutNs.value_or(point.TimeoutNs(kShortEffort, kLeastTimeoutNs));

        const double start = NowNs();
        const Request request = point.RequestFor(m_bout.engine, ThreadsOf(point), m_duel.calibration, kShortEffort);
        Response response = Ask(program, request, timeoutNs);
        if (response.status == ResponseStatus::Refused) {
            const Request simplest{kSimplestScenario,  "",       {}, std::string(kSerialEngine), 1,
                                   m_duel.calibration, {0, 1, 0}};
            if (isBaseline && Ask(program, simplest, timeoutNs).status == ResponseStatus::Ok) {
                response.message = "the scenario is too new for it: " + response.message;
            } else {
                response.status = ResponseStatus::Failed;
            }
        }
        return {{ReadingOf(CaseFrom(response), m_duel.calibration, m_metric)}, NowNs() - start};
    }

private:
    uint32_t ThreadsOf(const Point& point) const {
        if (m_bout.engine == kSerialEngine) return 1;
        return m_bout.threads.value_or(point.threads.value_or(m_duel.defaultThreads));
    }

    // Named for both sides: "grain=64->128".
    Case BlankCase() const {
        const auto [baseline, candidate] = m_bout.points;
        Case blank;
        blank.scenario = candidate->name;
        blank.parameters = candidate->parameters;
        for (size_t i = 0; i < blank.parameters.size(); ++i) {
            Parameter& shown = blank.parameters[i];
            const Parameter& before = baseline->parameters[i];
            if (shown != before) shown.json = JsonString(before.Text() + "->" + shown.Text());
        }
        blank.engine = m_bout.engine;
        blank.threads = ThreadsOf(*candidate);
        return blank;
    }

    Case CaseFrom(const Response& response) const {
        Case measured = m_blank;
        if (response.status != ResponseStatus::Ok) {
            measured.status = response.status == ResponseStatus::Failed ? CaseStatus::Failed : CaseStatus::Skipped;
            measured.message = response.message;
            return measured;
        }
        // Under different settings the work may differ. A checksum leaves out the costs, so they are added.
        if (m_bout.points.baseline->parameters == m_bout.points.candidate->parameters) {
            const WorkDone& work = response.work;
            measured.work.checksum =
                fmt::format("{} ({}, {})", work.checksum, Counted(work.tasks, "task"), FormatDuration(work.workNs));
        }
        AddSamples(measured, response);
        return measured;
    }

    const ScenarioDuel& m_duel;
    const Bout& m_bout;
    const DuelSettings& m_settings;
    Metric m_metric;
    Case m_blank;
};

}  // namespace

std::vector<BothSides<const Point*>> MatchPoints(const BothSides<std::vector<Point>>& points,
                                                 std::span<const Sweep> apart) {
    const auto shared = [&](const Point& point) {
        Parameters parameters = point.parameters;
        std::erase_if(parameters, [&](const Parameter& parameter) {
            return std::ranges::any_of(apart, [&](const Sweep& sweep) { return SameWord(sweep.name, parameter.name); });
        });
        return std::pair(point.source, Describe(parameters));
    };
    std::map<std::pair<std::string, std::string>, std::vector<const Point*>> baselines;
    for (const Point& point : points.baseline) baselines[shared(point)].push_back(&point);
    std::vector<BothSides<const Point*>> matched;
    for (const Point& candidate : points.candidate) {
        for (const Point* baseline : baselines[shared(candidate)]) matched.push_back({baseline, &candidate});
    }
    return matched;
}

void RunDuel(const ScenarioDuel& duel, const DuelSettings& settings, Comparison& comparison) {
    Random seeds(settings.seed);
    for (size_t i = 0; i < duel.bouts.size(); ++i) {
        const BoutRunner runner(duel, duel.bouts[i], settings, comparison.metric);
        const double start = NowNs();
        const auto run = [&](Side side) {
            const double spent = std::min((NowNs() - start) / settings.budgetNs, 1.0);
            settings.progress((static_cast<double>(i) + spent) / static_cast<double>(duel.bouts.size()), runner.Name());
            return runner.Run(side);
        };
        const PairPlan plan{comparison.threshold, settings.budgetNs, duel.bouts.size(), seeds.Next()};
        comparison.findings.push_back(SamplePairs(run, plan).front());
    }
}

}  // namespace chika::bench
