// What SIGINT, SIGTERM and SIGHUP do. A SIGHUP that is ignored, as under nohup, stays ignored.
// On Windows the same for Ctrl+C and Ctrl+Break; closing the console always ends the program.
#pragma once

#include <exception>

namespace chika::bench {

// From now on they end the program only after it has stopped its child processes and removed its temporary files.
void CleanUpOnInterrupt();

// From now on the first one only sets a flag, so that finished work can be kept. A second one acts as above.
void CatchInterrupts();
bool WasInterrupted();

// For a forked process: the children and the files are its parent's.
void StopHandlingInterrupts();

// Thrown by whatever waits for a process, once the flag is set.
class Interrupted : public std::exception {
public:
    const char* what() const noexcept override { return "interrupted"; }
};

}  // namespace chika::bench
