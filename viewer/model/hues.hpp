// Chooses a colour for each name, so that names which are drawn side by side look different.
#pragma once

#include "model/summary_tree.hpp"

namespace chika::viewer {

// As 0xRRGGBB. All are light enough for dark text. None is red or grey, because those mean failed and cancelled.
inline constexpr uint32_t kHues[] = {0x6FA8E8, 0xE8A95F, 0x72C48A, 0xB897E6, 0xDCCB66, 0x58C4C9,
                                     0xE39BC4, 0xA6C765, 0xC9A283, 0x93DDC0, 0x9CCDEE, 0xF0C7A0,
                                     0x4FA896, 0xD7BDF0, 0xB3A24A, 0xCBE39A, 0xC07FCB, 0x5C9FBF};

// Measures how different two 0xRRGGBB colours look. The result is 0 for the same colour and 765 for black and white.
float ColourDistance(uint32_t first, uint32_t second);
// Colours that are this far apart can be told apart at a glance, even in thin slices.
inline constexpr float kDistinctColours = 130;

// A name, and the names that are most often drawn next to it.
struct Neighbourhood {
    NameIndex name = 0;
    std::vector<NameIndex> neighbours{};
};

// Lists the names that take the most time, with the greatest first.
std::vector<Neighbourhood> FindNeighbours(const Trace& trace);

// Remembers its choices, so a name keeps its colour in a second run, in the next window and while following a program.
class HueChooser {
public:
    // Returns an index into kHues for each label.
    std::vector<uint32_t> HuesFor(std::span<const std::string> labels, std::span<const Neighbourhood> neighbourhoods);

private:
    uint32_t Choose(std::span<const uint32_t> neighbourHues) const;

    std::map<std::string, uint32_t> m_hueOfLabel;
    std::vector<uint32_t> m_uses = std::vector<uint32_t>(std::size(kHues));
};

}  // namespace chika::viewer
