#pragma once

#include "draw/layout.hpp"

namespace chika::viewer {

// What lies under the pointer. With none of the optional parts, it is only a place in a band.
struct Picked {
    const Band* band = nullptr;
    bool inGutter = false;
    std::optional<Cluster> slices;
    std::optional<Mark> marks;
    std::optional<size_t> frame;
    std::optional<float> peak;  // of a gauge
};

Picked Pick(const View& view, const Layout& layout, Point point);

}  // namespace chika::viewer
