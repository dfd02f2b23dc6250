#include "draw/palette.hpp"

namespace chika::viewer {

Colour NameColour(const Side& side, NameIndex name) {
    // Light enough for dark text, with no red or grey: those mean failed and cancelled.
    static constexpr Colour kHues[] = {
        Rgb(0x6FA8E8), Rgb(0xE8A95F), Rgb(0x72C48A), Rgb(0xB897E6), Rgb(0xDCCB66), Rgb(0x58C4C9), Rgb(0xE39BC4),
        Rgb(0xA6C765), Rgb(0x8E97EA), Rgb(0xC9A283), Rgb(0x93DDC0), Rgb(0x9CCDEE), Rgb(0xF0C7A0), Rgb(0x4FA896),
        Rgb(0xD7BDF0), Rgb(0xB3A24A), Rgb(0xCBE39A), Rgb(0xC07FCB), Rgb(0x5C9FBF),
    };
    return kHues[side.hues[name] % std::size(kHues)];
}

Colour StateColour(SliceState state) {
    using namespace colours;
    static constexpr Colour kByState[] = {kCompleted, kUnfinished, kScope,     kSummary, kWait,
                                          kLockWait,  kSleep,      kCancelled, kFailed};
    return kByState[static_cast<size_t>(state)];
}

Colour SliceColour(const Side& side, Colouring colouring, NameIndex name, SliceState state) {
    return colouring == Colouring::ByName && state <= SliceState::Scope ? NameColour(side, name) : StateColour(state);
}

}  // namespace chika::viewer
