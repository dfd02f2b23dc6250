#include "report/html/drawing.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "report/escape.hpp"
#include "report/html/axis.hpp"
#include "results/summary.hpp"
#include "support/duration.hpp"

namespace chika::bench {
namespace {

// The plot's edges within a drawing of 400 by 250.
constexpr double kPlotLeft = 58, kPlotRight = 392, kPlotTop = 10, kPlotBottom = 206;
constexpr double kStripWidth = 600, kStripHeight = 24;

std::string Figure(std::string_view kind, const std::string& title, const std::string& subtitle,
                   const std::string& body) {
    return fmt::format("<figure class=\"{}\"><figcaption>{} <small>{}</small></figcaption>\n{}</figure>\n", kind,
                       EscapeMarkup(title), EscapeMarkup(subtitle), body);
}

std::string FormatQuantity(Quantity quantity, double value) {
    return quantity == Quantity::Time ? FormatDuration(value) : fmt::format("{:.3g}x", value);
}

class Plot {
public:
    explicit Plot(const LineChart& chart) : m_chart(chart) {
        double least = HUGE_VAL;
        double most = 0;
        for (const Curve& curve : chart.curves) {
            for (const Dot& dot : curve.dots) {
                m_xTexts.emplace(dot.x, dot.xText);
                least = std::min(least, dot.low);
                most = std::max(most, dot.high);
            }
        }
        m_x = Axis::ForSettings(m_xTexts.begin()->first, m_xTexts.rbegin()->first);
        m_x.logarithmic &= !chart.isHistory;
        if (chart.quantity == Quantity::Speedup) {
            least = 0;
            most = std::max(most, chart.showsIdeal ? std::min(m_x.most, 2 * most) : 1);
        }
        m_y = chart.isHistory ? Axis::ForSmallChanges(least, most) : Axis::ForMeasurements(least, most);
    }

    std::string Draw() const {
        std::string svg =
            fmt::format("<svg viewBox=\"0 0 400 250\" role=\"img\" aria-label=\"{}\">\n", EscapeMarkup(m_chart.title));
        svg += DrawAxes();
        if (m_chart.showsIdeal) svg += DrawIdeal();
        for (const Curve& curve : m_chart.curves) svg += DrawCurve(curve);
        return svg + "</svg>\n";
    }

private:
    double X(double value) const { return std::lerp(kPlotLeft + 12, kPlotRight - 12, m_x.Share(value)); }
    double Y(double value) const { return std::lerp(kPlotBottom, kPlotTop, m_y.Share(value)); }

    std::string DrawAxes() const {
        std::string svg;
        for (const double tick : m_y.ticks) {
            svg += fmt::format(
                R"(<path class="grid" d="M{0} {1:.1f}H{2}"/><text class="y" x="{3}" y="{1:.1f}">{4}</text>)", kPlotLeft,
                Y(tick), kPlotRight, kPlotLeft - 8, tick == 0 ? "0" : FormatQuantity(m_chart.quantity, tick));
        }
        constexpr double kLetterWidth = 7.5;
        double freeFrom = -HUGE_VAL;
        for (const auto& [value, text] : m_xTexts) {
            const double halfWidth = static_cast<double>(text.size() + 1) * kLetterWidth / 2;
            if (X(value) - halfWidth < freeFrom) continue;
            freeFrom = X(value) + halfWidth;
            svg += fmt::format(R"(<text x="{:.1f}" y="{}">{}</text>)", X(value), kPlotBottom + 18, EscapeMarkup(text));
        }
        return svg + fmt::format("<text x=\"{}\" y=\"{}\">{}{}</text>\n", (kPlotLeft + kPlotRight) / 2,
                                 kPlotBottom + 40, EscapeMarkup(m_chart.xName), m_x.logarithmic ? " (log scale)" : "");
    }

    std::string DrawIdeal() const {
        constexpr int kSteps = 24;  // the line is curved on a logarithmic axis, so it is drawn in segments
        std::string points;
        for (int step = 0; step <= kSteps && m_x.least < m_y.most; ++step) {
            const double value = m_x.least * std::pow(std::min(m_x.most, m_y.most) / m_x.least, 1.0 * step / kSteps);
            points += fmt::format("{:.1f},{:.1f} ", X(value), Y(value));
        }
        return fmt::format("<polyline class=\"ideal\" points=\"{}\"/>\n", points);
    }

    std::string DrawCurve(const Curve& curve) const {
        std::string points;
        std::string dots;
        for (const Dot& dot : curve.dots) {
            points += fmt::format("{:.1f},{:.1f} ", X(dot.x), Y(dot.y));
            if (!curve.marksDots) continue;
            const std::string tip = fmt::format("{}, {} {}: {}", curve.name, m_chart.xName, dot.xText,
                                                FormatQuantity(m_chart.quantity, dot.y));
            dots += fmt::format(R"(<path d="M{0:.1f} {1:.1f}V{2:.1f}"/><circle cx="{0:.1f}" cy="{3:.1f}" r="3.5">)"
                                "<title>{4}</title></circle>",
                                X(dot.x), Y(dot.low), Y(dot.high), Y(dot.y), EscapeMarkup(tip));
        }
        return fmt::format("<g class=\"curve c{}\"><polyline points=\"{}\"/>{}</g>\n", curve.colour, points, dots);
    }

    const LineChart& m_chart;
    std::map<double, std::string> m_xTexts;
    Axis m_x;
    Axis m_y;
};

// Returns how far the strips extend on each side of the median, as a fraction of it. That is enough for 90% of the
// samples, but at most 0.5.
double StripReach(const std::vector<Strip>& strips) {
    double needed = 0;
    for (const Strip& strip : strips) {
        const double median = strip.series->Median();
        if (median <= 0) continue;
        for (const double fraction : {0.05, 0.95}) {
            needed = std::max(needed, std::abs(Quantile(strip.series->samples, fraction) / median - 1));
        }
    }
    for (const double reach : {0.01, 0.02, 0.05, 0.1, 0.2}) {
        if (needed <= reach) return reach;
    }
    return 0.5;
}

std::string DrawStrip(const Series& series, double reach) {
    constexpr size_t kMostDots = 200;
    const double median = series.Median();
    const Axis axis{median * (1 - reach), median * (1 + reach)};
    const auto x = [&](double time) { return std::lerp(3, kStripWidth - 3, axis.Share(time)); };
    const double lanes = 1.0 + std::ranges::max(series.processes);
    std::string dots;
    for (size_t i = 0; i < series.samples.size(); i += 1 + series.samples.size() / kMostDots) {
        const double y = std::lerp(2, kStripHeight - 2, (series.processes[i] + 0.5) / lanes);
        dots += fmt::format("M{:.0f} {:.0f}h.01", x(series.samples[i]), y);
    }
    return fmt::format(
        R"(<svg viewBox="0 0 {0} {1}" preserveAspectRatio="none"><path class="box" d="M{2:.1f} 0H{3:.1f})"
        R"(V{1}H{2:.1f}z"/><path class="median" d="M{4} 0V{1}"/><path class="dots" d="{5}"/></svg>)",
        kStripWidth, kStripHeight, x(Quantile(series.samples, 0.25)), x(Quantile(series.samples, 0.75)),
        kStripWidth / 2, dots);
}

}  // namespace

std::string DrawLines(const LineChart& chart) {
    std::string legend;
    for (const Curve& curve : chart.curves) {
        legend += fmt::format("<li class=\"c{}\">{}</li>", curve.colour, EscapeMarkup(curve.name));
    }
    if (chart.showsIdeal) legend += "<li class=\"ideal\">ideal</li>";
    return Figure("lines", chart.title, chart.subtitle,
                  fmt::format("{}<ul class=\"legend\">{}</ul>", Plot(chart).Draw(), legend));
}

std::string DrawBars(const std::string& title, const std::string& subtitle, const std::vector<Bar>& bars) {
    const auto [shortest, longest] = std::ranges::minmax(bars, {}, &Bar::timeNs);
    const Axis axis{0, longest.timeNs};
    std::string rows;
    for (const Bar& bar : bars) {
        const bool best = bar.timeNs == shortest.timeNs;
        rows += fmt::format(
            R"(<span>{}</span><span class="c{}"><i style="width:{:.1f}%"></i></span><b>{}</b><b>{}</b>)",
            EscapeMarkup(bar.name), bar.colour, 100 * axis.Share(bar.timeNs), FormatDuration(bar.timeNs),
            best ? "<mark class=\"winner\">best</mark>" : fmt::format("{:.2f}x", bar.timeNs / shortest.timeNs));
    }
    return Figure("bars", title, subtitle, fmt::format("<div class=\"rows\">{}</div>", rows));
}

std::string DrawFrameBars(const std::vector<FrameBar>& bars) {
    const Axis axis{0, std::ranges::max(bars, {}, [](const FrameBar& bar) { return bar.timesNs.max; }).timesNs.max};
    std::string rows = "<span></span><span></span><b>median</b><b>p99</b><b>worst</b>\n";
    for (const FrameBar& bar : bars) {
        const auto& [p50, p99, worst] = bar.timesNs;
        rows += fmt::format(R"(<span>{}</span><span class="stack c{}"><i class="worst" style="width:{:.1f}%"></i>)"
                            R"(<i class="p99" style="width:{:.1f}%"></i><i style="width:{:.1f}%"></i></span>)"
                            "<b>{}</b><b>{}</b><b>{}</b>\n",
                            EscapeMarkup(bar.name), bar.colour, 100 * axis.Share(worst), 100 * axis.Share(p99),
                            100 * axis.Share(p50), FormatDuration(p50), FormatDuration(p99), FormatDuration(worst));
    }
    return Figure("frames", "Frame times", "solid to the median frame, lighter to p99, and lightest to the worst",
                  fmt::format("<div class=\"rows\">{}</div>", rows));
}

std::string DrawStrips(const std::vector<Strip>& strips) {
    const double reach = StripReach(strips);
    std::string rows = fmt::format(
        "<span></span><span class=\"scale\"><b>-{0:g}% or less</b><b>median</b><b>+{0:g}% or more</b></span><b></b>\n",
        100 * reach);
    for (const Strip& strip : strips) {
        rows += fmt::format("<span>{}</span><span class=\"c{}\">{}</span><b>{}</b>\n", EscapeMarkup(strip.name),
                            strip.colour, DrawStrip(*strip.series, reach), FormatDuration(strip.series->Median()));
    }
    return Figure("strips", "Spread of samples", "a dot for each sample, a lane for each process; the box holds half",
                  fmt::format("<div class=\"rows\">{}</div>", rows));
}

}  // namespace chika::bench
