// Progress and messages, all on stderr, and all safe for users' text.
#pragma once

#include <string_view>

namespace chika::bench {

void Say(std::string_view message);
void SayWarning(std::string_view message);
void SayError(std::string_view message);

// Shows nothing unless stderr is a terminal, and leaves nothing behind.
class ProgressBar {
public:
    ProgressBar();
    ~ProgressBar();
    ProgressBar(const ProgressBar&) = delete;
    ProgressBar& operator=(const ProgressBar&) = delete;

    // `done` is from 0 to 1.
    void Show(double done, std::string_view label) const;

private:
    bool m_shown;
};

}  // namespace chika::bench
