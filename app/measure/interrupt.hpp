#pragma once

#include <exception>

namespace chika::bench {

// From now on the first Ctrl-C or SIGTERM only sets a flag, so that finished work can be kept. A second one kills.
void CatchInterrupts();
bool WasInterrupted();

// Thrown by whatever waits for a process, once the flag is set.
class Interrupted : public std::exception {
public:
    const char* what() const noexcept override { return "interrupted"; }
};

}  // namespace chika::bench
