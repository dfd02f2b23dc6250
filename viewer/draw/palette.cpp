#include "draw/palette.hpp"

namespace chika::viewer {

Colour NameColour(const Side& side, NameIndex name) {
    return Rgb(kHues[side.hues[name]]);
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
