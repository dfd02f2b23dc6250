#include "report/html/charts.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <map>

#include "report/escape.hpp"
#include "report/html/drawing.hpp"
#include "results/summary.hpp"
#include "support/text.hpp"

namespace chika::bench {
namespace {

// Past this many charts of one kind, the rest are folded away.
constexpr size_t kChartsShown = 6;

using CaseText = std::function<std::string(const Case&)>;

struct Abscissa {
    std::string name;
    std::function<std::pair<double, std::string>(const Case&)> place;
};

std::string EngineAndThreads(const Case& measured) {
    return measured.engine == "serial" ? "serial" : measured.engine + ", " + Counted(measured.threads, "thread");
}

// "grain=64 cost=1us"
std::string ValuesOf(const Case& measured, const std::vector<std::string>& names) {
    Parameters values = measured.parameters;
    std::erase_if(values, [&](const Parameter& value) { return std::ranges::count(names, value.name) == 0; });
    return Describe(values);
}

std::string JoinWords(const std::string& first, const std::string& second) {
    return first.empty() || second.empty() ? first + second : first + ", " + second;
}

// Values that are neither numbers nor durations are spaced evenly.
Abscissa AlongParameter(const CaseList& cases, const std::string& name) {
    const auto valueIn = [name](const Case& measured) {
        const auto found = std::ranges::find(measured.parameters, name, &Parameter::name);
        return found == measured.parameters.end() ? Parameter{name, "null"} : *found;
    };
    std::map<std::string, double> order;
    bool numeric = true;
    for (const Case* measured : cases) {
        order.emplace(valueIn(*measured).json, order.size());
        numeric &= valueIn(*measured).Magnitude().has_value();
    }
    return {name, [=](const Case& measured) {
                const Parameter value = valueIn(measured);
                return std::pair(numeric ? *value.Magnitude() : order.at(value.json), value.Text());
            }};
}

std::optional<Dot> DotFor(const Case& measured, const Abscissa& abscissa, Quantity quantity) {
    const auto [x, text] = abscissa.place(measured);
    const std::vector<double>& times = measured.TimeNs().samples;
    Dot time{x, text, Median(times), Quantile(times, 0.25), Quantile(times, 0.75)};
    if (quantity == Quantity::Time) return time;
    const double serialNs = measured.serialNs.value_or(0);
    if (!measured.serialNs || measured.engine == "serial" || time.low < 1e-3) return std::nullopt;
    return Dot{x, text, serialNs / time.y, serialNs / time.high, serialNs / time.low};
}

class ScenarioCharts {
public:
    explicit ScenarioCharts(CaseList cases) : m_cases(std::move(cases)), m_swept(SweptParameters(m_cases)) {}

    std::string Draw() {
        FrameTimeBars();
        for (const std::string& name : m_swept) AgainstParameter(name);
        AgainstThreads();
        EnginesSideBySide();
        std::vector<Strip> strips;
        strips.reserve(m_cases.size());
        for (const Case* measured : m_cases) {
            const std::string runner = EngineAndThreads(*measured);
            strips.push_back({JoinWords(ValuesOf(*measured, m_swept), runner), ColourOf(runner), &measured->TimeNs()});
        }
        return fmt::format("<div class=\"charts\">\n{}{}</div>\n{}", m_shown, DrawStrips(strips), m_folded);
    }

private:
    void FrameTimeBars() {
        std::vector<FrameBar> bars;
        for (const Case* measured : m_cases) {
            if (!measured->frameNs) continue;
            const std::string runner = EngineAndThreads(*measured);
            const Percentiles& times = *measured->frameNs;
            bars.push_back({JoinWords(ValuesOf(*measured, m_swept), runner), ColourOf(runner), times});
        }
        if (!bars.empty()) m_shown += DrawFrameBars(bars);
    }

    void AgainstParameter(const std::string& name) {
        std::vector<std::string> others = m_swept;
        std::erase(others, name);
        const CaseText rest = [&](const Case& measured) { return ValuesOf(measured, others); };
        const Abscissa abscissa = AlongParameter(m_cases, name);
        AddLines({"Time against " + name, "", name, Quantity::Time, false, {}}, abscissa, rest, EngineAndThreads);
        AddLines({"Speedup against " + name, "", name, Quantity::Speedup, false, {}}, abscissa, rest, EngineAndThreads);
    }

    void AgainstThreads() {
        const Abscissa threads{"threads", [](const Case& measured) {
                                   return std::pair<double, std::string>(measured.threads,
                                                                         FormatCount(measured.threads));
                               }};
        const CaseText engine = [](const Case& measured) { return measured.engine; };
        const CaseText point = [&](const Case& measured) { return ValuesOf(measured, m_swept); };
        const size_t pools = std::ranges::count_if(
            GroupBy(m_cases, engine), [](const CaseList& cases) { return cases.front()->engine != "serial"; });
        const bool curveForEachPoint = pools == 1 && !m_swept.empty();
        AddLines({"Speedup against threads", "", "threads", Quantity::Speedup, true, {}}, threads,
                 curveForEachPoint ? engine : point, curveForEachPoint ? point : engine);
    }

    void EnginesSideBySide() {
        if (GroupBy(m_cases, [](const Case& measured) { return measured.engine; }).size() < 2) return;
        std::vector<std::string> figures;
        for (const CaseList& rivals : GroupBy(m_cases, [&](const Case& each) { return ValuesOf(each, m_swept); })) {
            std::vector<Bar> bars;
            for (const Case* measured : rivals) {
                const std::string runner = EngineAndThreads(*measured);
                bars.push_back({runner, ColourOf(runner), RankedNs(*measured)});
            }
            std::ranges::stable_sort(bars, {}, &Bar::timeNs);
            const std::string figure = IsRankedByFrame(*rivals.front()) ? "the median frame" : "";
            figures.push_back(
                DrawBars("Engines side by side", JoinWords(ValuesOf(*rivals.front(), m_swept), figure), bars));
        }
        AddFigures("Engines side by side", figures);
    }

    // A chart for each text that `chartOf` gives, or several if it would have more curves than there are colours.
    void AddLines(LineChart chart, const Abscissa& abscissa, const CaseText& chartOf, const CaseText& curveOf) {
        std::vector<std::string> figures;
        const auto flush = [&] {
            if (!chart.curves.empty()) figures.push_back(DrawLines(chart));
            chart.curves.clear();
        };
        for (const CaseList& ofChart : GroupBy(m_cases, chartOf)) {
            chart.subtitle = chartOf(*ofChart.front());
            for (const CaseList& ofCurve : GroupBy(ofChart, curveOf)) {
                Curve curve{curveOf(*ofCurve.front()), 0, {}};
                for (const Case* measured : ofCurve) {
                    if (auto dot = DotFor(*measured, abscissa, chart.quantity)) curve.dots.push_back(std::move(*dot));
                }
                if (curve.dots.size() < 2) continue;
                std::ranges::sort(curve.dots, {}, &Dot::x);
                curve.colour = chart.showsIdeal ? chart.curves.size() : ColourOf(curve.name);
                if (std::ranges::count(chart.curves, curve.colour, &Curve::colour) > 0) flush();
                chart.curves.push_back(std::move(curve));
                if (chart.curves.size() == kChartColours) flush();
            }
            flush();
        }
        AddFigures(chart.title, figures);
    }

    void AddFigures(const std::string& title, const std::vector<std::string>& figures) {
        std::string rest;
        for (size_t i = 0; i < figures.size(); ++i) (i < kChartsShown ? m_shown : rest) += figures[i];
        if (rest.empty()) return;
        m_folded += fmt::format("<details><summary>{}: {} more</summary><div class=\"charts\">\n{}</div></details>\n",
                                EscapeMarkup(title), figures.size() - kChartsShown, rest);
    }

    // A name keeps the same colour in every chart of the scenario.
    size_t ColourOf(const std::string& name) {
        return m_colours.emplace(name, m_colours.size() % kChartColours).first->second;
    }

    CaseList m_cases;
    std::vector<std::string> m_swept;
    std::map<std::string, size_t> m_colours;
    std::string m_shown;
    std::string m_folded;
};

}  // namespace

std::string ChartScenario(const CaseList& cases) {
    CaseList timed = cases;
    std::erase_if(timed, [](const Case* measured) { return measured->status != CaseStatus::Ok; });
    return timed.empty() ? "" : ScenarioCharts(std::move(timed)).Draw();
}

}  // namespace chika::bench
