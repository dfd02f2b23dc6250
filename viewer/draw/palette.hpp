#pragma once

#include "draw/layer.hpp"
#include "state/view.hpp"

namespace chika::viewer {

constexpr Colour Rgb(uint32_t hex) {
    return 0xFF000000 | (hex & 0xFF) << 16 | (hex & 0xFF00) | hex >> 16;
}

constexpr Colour Faded(Colour colour, float opacity) {
    return (colour & 0xFFFFFF) | static_cast<uint32_t>(static_cast<float>(colour >> 24) * opacity) << 24;
}

namespace colours {
inline constexpr Colour kWindow = Rgb(0x1B1E24);
inline constexpr Colour kCanvas = Rgb(0x14161B);
inline constexpr Colour kRaised = Rgb(0x272C35);
inline constexpr Colour kRule = Rgb(0x363C48);
inline constexpr Colour kText = Rgb(0xE2E6EC);
inline constexpr Colour kQuietText = Rgb(0x98A1B0);
inline constexpr Colour kInk = Rgb(0x101216);
inline constexpr Colour kWhite = Rgb(0xFFFFFF);
inline constexpr Colour kAccent = Rgb(0x6CB0F5);
inline constexpr Colour kLink = Rgb(0xA9D1FA);

inline constexpr Colour kCompleted = Rgb(0x74C287);
inline constexpr Colour kUnfinished = Rgb(0xD9C36A);
inline constexpr Colour kScope = Rgb(0x86AEDB);
inline constexpr Colour kWait = Rgb(0x52482C);
inline constexpr Colour kLockWait = Rgb(0x9C4A22);
inline constexpr Colour kSummary = Rgb(0x59616F);
inline constexpr Colour kSleep = Rgb(0x212A45);
inline constexpr Colour kCancelled = Rgb(0xC3C7CE);
inline constexpr Colour kFailed = Rgb(0xF2545B);
inline constexpr Colour kBlocked = Rgb(0xF08A1C);
inline constexpr Colour kPreempted = Rgb(0x8468FA);
inline constexpr Colour kRace = Rgb(0xFF2BC8);
inline constexpr Colour kNote = Rgb(0x4FF0F0);
inline constexpr Colour kSteal = Rgb(0xE58FE0);

inline constexpr Colour kQueued = Rgb(0xE0A458);
inline constexpr Colour kActive = Rgb(0x5DBE9B);
inline constexpr Colour kPlayhead = Rgb(0xFF7A59);
inline constexpr Colour kBudget = Rgb(0xF4F1A8);
inline constexpr Colour kCriticalPath = Rgb(0xFFD23F);
inline constexpr Colour kPrerequisite = Rgb(0x5CD6FF);
inline constexpr Colour kDependent = Rgb(0xFFAA4D);
inline constexpr Colour kFamily = Rgb(0xC9A7FF);
inline constexpr Colour kSides[] = {kAccent, Rgb(0xF0B35E)};
}  // namespace colours

inline constexpr std::string_view kSideLetters[] = {"A", "B"};

Colour NameColour(const Side& side, NameIndex name);
Colour StateColour(SliceState state);
// Failures, cancellations, waits and sleeps have their own colours even where the rest go by name.
Colour SliceColour(const Side& side, Colouring colouring, NameIndex name, SliceState state);

}  // namespace chika::viewer
