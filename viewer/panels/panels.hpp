// The panels that keep no state. Each fills the current window.
#pragma once

#include "state/view.hpp"

namespace chika::viewer {

void ShowInspector(View& view);
void ShowPlayheadPanel(View& view);
void ShowSummaryPanel(View& view);
void ShowWhatIfPanel(View& view);

}  // namespace chika::viewer
