#pragma once

#include "draw/pick.hpp"

namespace chika::viewer {

// Whatever is drawn while this object lives goes into a tooltip, where long text wraps.
class Tip {
public:
    Tip();
    ~Tip();
    Tip(const Tip&) = delete;
    Tip& operator=(const Tip&) = delete;
};

void ShowJobTip(const View& view, size_t side, JobIndex index);
void ShowGraphNodeTip(const FrameGraph& graph, uint32_t index);
void ShowFrameTip(const View& view, size_t side, size_t frame);
void ShowTimelineTip(const View& view, const Picked& picked);

}  // namespace chika::viewer
