#pragma once

namespace chika::viewer {

// Sets ImGui's colours, and its sizes for that scale.
void ApplyTheme(float scale);

}  // namespace chika::viewer
