// Handles SIGINT, SIGTERM and SIGHUP. If SIGHUP is ignored, as under nohup, it stays ignored. On Windows, Ctrl+C and
// Ctrl+Break are handled in the same way, and closing the console always ends the program.
#pragma once

#include <exception>

namespace chika::bench {

// After this call, an interrupt stops the child processes and removes the temporary files before it ends the program.
void CleanUpOnInterrupt();

// After this call, the first interrupt only sets a flag, so that finished work can be saved. A second interrupt cleans
// up and ends the program.
void CatchInterrupts();
bool WasInterrupted();

// Call this in a forked process, which must not clean up its parent's child processes and temporary files.
void StopHandlingInterrupts();

// Functions that wait for a process throw this once WasInterrupted() is true.
class Interrupted : public std::exception {
public:
    const char* what() const noexcept override { return "interrupted"; }
};

}  // namespace chika::bench
