#include "cli/console.hpp"

#include <fmt/format.h>

#include <iostream>

#include "support/platform/system.hpp"
#include "support/text.hpp"

namespace chika::bench {

void Say(std::string_view message) {
    std::cerr << Printable(message) + '\n';
}
void SayWarning(std::string_view message) {
    Say(fmt::format("warning: {}", message));
}
void SayError(std::string_view message) {
    Say(fmt::format("error: {}", message));
}

ProgressBar::ProgressBar() : m_shown(ErrorsGoToTerminal()) {}

ProgressBar::~ProgressBar() {
    if (m_shown) std::cerr << "\r\x1b[K";
}

void ProgressBar::Show(double done, std::string_view label) const {
    if (!m_shown) return;
    constexpr size_t kWidth = 24;
    const std::string filled(static_cast<size_t>(done * kWidth), '#');
    // Wrapping is off meanwhile, so that a long label cannot spill onto a line that is never erased.
    std::cerr << fmt::format("\r\x1b[K\x1b[?7l[{:.<{}}] {:3.0f}% {}\x1b[?7h", filled, kWidth, 100 * done,
                             Printable(label));
}

}  // namespace chika::bench
