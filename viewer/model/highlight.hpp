#pragma once

#include "model/run.hpp"

namespace chika::viewer {

// Some of a run's slices, to be drawn over the rest. It points into the run.
struct Highlight {
    Highlight(const Run& run, std::vector<SliceIndex> slices);

    SliceRows rows;
    std::vector<SliceIndex> inOrder;  // by start
};

// Finds the jobs and scopes whose names contain the text.
Highlight Search(const Run& run, std::string_view text);

}  // namespace chika::viewer
