#pragma once

#include "draw/pick.hpp"

namespace chika::viewer {

// A tooltip for as long as it lives, in which long text wraps.
class Tip {
public:
    Tip();
    ~Tip();
    Tip(const Tip&) = delete;
    Tip& operator=(const Tip&) = delete;
};

void ShowJobTip(const View& view, size_t side, JobIndex index);
void ShowFrameTip(const View& view, size_t side, size_t frame);
void ShowTimelineTip(const View& view, const Picked& picked);

}  // namespace chika::viewer
