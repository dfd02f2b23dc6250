#pragma once

#include "draw/layout.hpp"

namespace chika::viewer {

// What lies under the pointer. If none of the optional parts is set, the pointer is over an empty part of the band.
struct Picked {
    const Band* band = nullptr;
    bool inGutter = false;
    std::optional<Cluster> slices;
    std::optional<Mark> marks;
    std::optional<size_t> frame;
    std::optional<float> peak;  // of a gauge
    std::optional<Span> spans;
    std::optional<HoldStep> step;
    std::optional<double> value;  // of a plot
};

Picked Pick(const View& view, const Layout& layout, Point point);

}  // namespace chika::viewer
