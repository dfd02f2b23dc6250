#include "model/text.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>

#include "support/text.hpp"

namespace chika::viewer {

std::string FormatTime(double timeNs, double stepNs, double scaleNs) {
    constexpr std::string_view kUnits[] = {" ns", " us", " ms", " s"};
    int unit = 0;
    double unitNs = 1;
    for (; unit < 3 && std::abs(scaleNs) >= unitNs * 1000; ++unit) unitNs *= 1000;
    const auto decimals = static_cast<int>(std::ceil(std::log10(unitNs / std::max(stepNs, 1.0)) - 1e-9));
    return FormatFixed(timeNs / unitNs + 0.0, std::max(decimals, 0)).append(kUnits[unit]);
}

std::string FormatTime(int64_t timeNs) {
    return FormatTime(static_cast<double>(timeNs), 1, static_cast<double>(timeNs));
}

std::string FormatChange(int64_t changeNs) {
    return std::string(changeNs > 0 ? "+" : "").append(FormatDuration(changeNs));
}

std::string FormatRatio(double before, double after) {
    if (before == after) return "0%";
    if (before == 0 || after == 0) return before == 0 ? "new" : "gone";
    const double percent = (after / before - 1) * 100;
    return std::string(percent > 0 ? "+" : "").append(FormatFixed(percent, percent >= 100 ? 0 : 1)).append("%");
}

std::string_view HoldWords(trace::HoldReason reason) {
    constexpr std::string_view kWords[] = {"running", "blocked",  "preempted", "had the thread", "lock",
                                           "awaited", "own code", "wake-up",   "scheduler"};
    return kWords[static_cast<size_t>(reason)];
}

std::string FormatValue(double value) {
    char text[32];
    return {text, std::to_chars(text, std::end(text), value, std::chars_format::general, 6).ptr};
}

std::string LabelFor(std::string_view text) {
    size_t length = 2000;
    std::string label = bench::Printable(text.substr(0, length + 4));
    if (label.size() <= length) return label;
    for (length -= 3; IsContinuationByte(label[length]);) --length;
    label.resize(length);
    return label.append("...");
}

bool ContainsText(std::string_view text, std::string_view part) {
    const auto lower = [](char letter) { return letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter; };
    return part.empty() || !std::ranges::search(text, part, {}, lower, lower).empty();
}

std::string ToUtf8(const std::filesystem::path& path) {
    const std::u8string text = path.u8string();
    return {text.begin(), text.end()};
}

std::filesystem::path PathFromUtf8(std::string_view text) {
    return std::u8string(text.begin(), text.end());
}

}  // namespace chika::viewer
