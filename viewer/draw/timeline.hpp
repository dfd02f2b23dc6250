#pragma once

#include "draw/layout.hpp"

namespace chika::viewer {

// In the order of painting.
struct TimelinePicture {
    Layer backdrop;
    Layer slices;
    Layer highlights;
    Layer overlay;
    Layer gutter;
    Layer ruler;
    Layer cursors;
};

TimelinePicture DrawTimeline(const View& view, const Layout& layout);

}  // namespace chika::viewer
