#pragma once

#include <chika/trace/detail/text.hpp>
#include <chika/trace/frames.hpp>

#include <filesystem>

namespace chika::viewer {

using trace::detail::FormatCount;
using trace::detail::FormatDuration;
using trace::detail::FormatFixed;
using trace::detail::FormatShare;

// A point in time, with enough decimals to tell it from one `stepNs` away, in the unit that suits `scaleNs`.
std::string FormatTime(double timeNs, double stepNs, double scaleNs);
// A point in time, exact to the nanosecond.
std::string FormatTime(int64_t timeNs);
// "+1.25 ms"
std::string FormatChange(int64_t changeNs);
// "+12.5%", "new" or "gone"
std::string FormatRatio(double before, double after);

std::string_view HoldWords(trace::HoldReason reason);
// A plot's value, to six digits.
std::string FormatValue(double value);

// Users' text as one line of at most 2,000 bytes, with control characters and stray bytes spelled out.
std::string LabelFor(std::string_view text);
// Ignores the case of ASCII letters.
bool ContainsText(std::string_view text, std::string_view part);

std::string ToUtf8(const std::filesystem::path& path);
std::filesystem::path PathFromUtf8(std::string_view text);

inline bool IsContinuationByte(char byte) {
    return (static_cast<unsigned char>(byte) & 0xC0) == 0x80;
}

}  // namespace chika::viewer
