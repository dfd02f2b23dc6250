// Charts as HTML with inline SVG. They know nothing of cases, and escape all the text that they are given.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "results/results.hpp"

namespace chika::bench {

// The number of series colours that style.hpp defines.
inline constexpr size_t kChartColours = 8;

enum class Quantity { Time, Speedup };

struct Dot {
    double x = 0;
    std::string xText;
    double y = 0;
    double low = 0;  // a whisker joins these two
    double high = 0;
};

struct Curve {
    std::string name;
    size_t colour = 0;
    std::vector<Dot> dots;  // by x
    bool marksDots = true;
};

struct LineChart {
    std::string title;
    std::string subtitle;
    std::string xName;
    Quantity quantity = Quantity::Time;
    bool showsIdeal = false;  // the line on which y equals x
    std::vector<Curve> curves;
    bool isHistory = false;  // x counts runs, and y need not start at zero
};

struct Bar {
    std::string name;
    size_t colour = 0;
    double timeNs = 0;
};

struct FrameBar {
    std::string name;
    size_t colour = 0;
    Percentiles timesNs;
};

struct Strip {
    std::string name;
    size_t colour = 0;
    const Series* series = nullptr;
};

std::string DrawLines(const LineChart& chart);
// Draws a bar for each time, labelled with its ratio to the shortest.
std::string DrawBars(const std::string& title, const std::string& subtitle, const std::vector<Bar>& bars);
// For each, the median frame, the frame at p99 and the worst one, as three shades of one bar.
std::string DrawFrameBars(const std::vector<FrameBar>& bars);
// Draws a strip plot of each series, centred on its own median, with a row of dots for each process.
std::string DrawStrips(const std::vector<Strip>& strips);

}  // namespace chika::bench
