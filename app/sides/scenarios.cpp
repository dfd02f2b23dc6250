#include "sides/scenarios.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "check/slowdown.hpp"
#include "measure/child.hpp"
#include "support/files.hpp"
#include "support/json_writer.hpp"
#include "support/platform/clocks.hpp"
#include "support/platform/process.hpp"
#include "support/platform/temporary.hpp"
#include "support/text.hpp"

namespace chika::bench {
namespace {

// Processes differ more than repetitions do, so many short ones say more than a few long ones.
constexpr Effort kShortEffort{.warmUpNs = 8e6, .repetitions = 0, .measureNs = 16e6};

// Every build that speaks the protocol can run this.
constexpr std::string_view kSimplestScenario = R"({"steps": [{"type": "job", "work": "1us"}]})";

class CaseRunner {
public:
    CaseRunner(const ScenarioCheck& check, const CheckedCase& checked, const CheckSettings& settings,
               const Comparison& wanted)
        : m_check(check),
          m_case(checked),
          m_settings(settings),
          m_metric(wanted.metric),
          m_frameBudgetNs(wanted.frameBudgetNs),
          m_blank(BlankCase()) {}

    std::string Name() const { return m_blank.Label(); }

    Turn Run(Side side) const {
        const bool isBaseline = side == Side::Baseline;
        const Point& point = isBaseline ? *m_case.points.baseline : *m_case.points.candidate;
        const std::string& program = isBaseline ? m_check.programs.baseline : m_check.programs.candidate;
        Effort effort = kShortEffort;
        constexpr double kTicksForCpuTime = 50;
        if (m_metric == Metric::Cpu)
            effort.measureNs = std::max(effort.measureNs, kTicksForCpuTime * CpuClock::TickNs());
        const double timeoutNs = m_settings.timeoutNs.value_or(point.TimeoutNs(effort, kLeastTimeoutNs));

        const double start = NowNs();
        const Request request = point.RequestFor(m_case.engine, ThreadsOf(point), m_check.calibration, effort);
        Response response = Ask(program, request, timeoutNs);
        if (response.status == ResponseStatus::Refused) {
            const Request simplest{kSimplestScenario,   "",       {}, std::string(kSerialEngine), 1,
                                   m_check.calibration, {0, 1, 0}};
            if (isBaseline && Ask(program, simplest, timeoutNs).status == ResponseStatus::Ok) {
                response.message = "the scenario is too new for it: " + response.message;
            } else {
                response.status = ResponseStatus::Failed;
            }
        }
        Turn turn{{ReadingOf(CaseFrom(response), m_check.calibration, m_metric)}, NowNs() - start};
        if (m_frameBudgetNs > 0 && response.status == ResponseStatus::Ok)
            turn.readings.push_back(MissedFramesOf(response.frameNs, m_frameBudgetNs, Name() + ": "));
        return turn;
    }

    // Records a trace of one side with `run --trace`, which every build supports. If that fails, `path` is not created.
    void Record(Side side, const std::string& path) const {
        const Point& point = side == Side::Baseline ? *m_case.points.baseline : *m_case.points.candidate;
        std::vector<std::string> arguments{
            side == Side::Baseline ? m_check.programs.baseline : m_check.programs.candidate,
            "run",
            "--engine",
            m_case.engine,
            "--threads",
            std::to_string(ThreadsOf(point)),
            "--repetitions",
            "1",
            "--trace",
            path};
        // As a JSON list, because a value may be empty or have a comma.
        for (const Parameter& parameter : point.parameters)
            arguments.push_back("--set=" + parameter.name + "=[" + parameter.json + ']');
        const TemporaryFile scenario("scenario.json");
        WriteFile(scenario.Path(), *point.text);
        arguments.push_back(scenario.Path());
        RunPrepared(m_settings, side, [&] {
            RunProcess(arguments, {.timeoutNs = point.TimeoutNs(kShortEffort), .collectsErrors = true});
            return Turn{};
        });
    }

private:
    uint32_t ThreadsOf(const Point& point) const {
        if (m_case.engine == kSerialEngine) return 1;
        return m_case.threads.value_or(point.threads.value_or(m_check.defaultThreads));
    }

    // Returns a case without measurements. A parameter that differs between the sides shows both values:
    // "grain=64->128".
    Case BlankCase() const {
        const auto [baseline, candidate] = m_case.points;
        Case blank;
        blank.scenario = candidate->name;
        blank.parameters = candidate->parameters;
        for (size_t i = 0; i < blank.parameters.size(); ++i) {
            Parameter& shown = blank.parameters[i];
            const Parameter& before = baseline->parameters[i];
            if (shown != before) shown.json = JsonString(before.Text() + "->" + shown.Text());
        }
        blank.engine = m_case.engine;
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
        // Sides with different parameters may rightly do different work, so it is compared only if they are equal.
        if (m_case.points.baseline->parameters == m_case.points.candidate->parameters) measured.work = response.work;
        AddSamples(measured, response);
        return measured;
    }

    const ScenarioCheck& m_check;
    const CheckedCase& m_case;
    const CheckSettings& m_settings;
    Metric m_metric;
    double m_frameBudgetNs;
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
    double count = 0;
    for (const Point& candidate : points.candidate) count += static_cast<double>(baselines[shared(candidate)].size());
    CheckCaseCount(count);
    std::vector<BothSides<const Point*>> matched;
    for (const Point& candidate : points.candidate) {
        for (const Point* baseline : baselines[shared(candidate)]) matched.push_back({baseline, &candidate});
    }
    return matched;
}

void CheckScenarios(const ScenarioCheck& check, const CheckSettings& settings, Comparison& comparison) {
    std::vector<CaseRunner> runners;
    for (const CheckedCase& checked : check.cases) {
        CaseRunner runner(check, checked, settings, comparison);
        if (comparison.only.Matches(runner.Name())) runners.push_back(std::move(runner));
    }
    if (runners.empty() && !check.cases.empty()) {
        comparison.only.RefuseAsUnmatched(CaseRunner(check, check.cases.front(), settings, comparison).Name());
    }

    Random seeds(settings.seed);
    for (size_t i = 0; i < runners.size(); ++i) {
        const double start = NowNs();
        const auto run = [&](Side side) {
            const double spent = std::min((NowNs() - start) / settings.budgetNs, 1.0);
            settings.progress((static_cast<double>(i) + spent) / static_cast<double>(runners.size()),
                              runners[i].Name());
            return RunPrepared(settings, side, [&] { return runners[i].Run(side); });
        };
        const PairPlan plan{comparison.threshold, comparison.minChangeNs, settings.budgetNs, runners.size(),
                            seeds.Next()};
        std::vector<Finding> findings = SamplePairs(run, plan);
        const auto wantsExplanation = [&](const Finding& finding) { return WantsExplanation(finding, comparison); };
        const size_t first = comparison.findings.size();
        const bool needsTraces = !settings.tracesFolder.empty() || std::ranges::any_of(findings, wantsExplanation);
        std::ranges::move(findings, std::back_inserter(comparison.findings));
        if (!needsTraces) continue;
        const TemporaryFile baseline("baseline.chika");
        const TemporaryFile candidate("candidate.chika");
        runners[i].Record(Side::Baseline, baseline.Path());
        runners[i].Record(Side::Candidate, candidate.Path());
        UseTraces({baseline.Path(), candidate.Path()}, runners.size() > 1 ? fmt::format("{}-", i + 1) : "", settings,
                  comparison, std::span(comparison.findings).subspan(first));
    }
}

}  // namespace chika::bench
