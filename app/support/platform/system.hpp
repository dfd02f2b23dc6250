// Miscellaneous services of the operating system.
#pragma once

#include <string>

namespace chika::bench {

// Call this at the start of main. The standard streams then pass bytes unchanged, and a console shows them as UTF-8.
void PrepareStandardStreams();
// Whether stderr is a terminal that takes ANSI escapes.
bool ErrorsGoToTerminal();
// The same for stdout.
bool OutputGoesToTerminal();

int OwnProcessId();
// Sets errno when it returns false.
bool IsWritable(const std::string& path);
// Whether a file that is renamed to `path` would replace a device or a pipe.
bool IsDevice(const std::string& path);
// Creates a folder that only this user can access, and returns its path. Throws std::system_error.
std::string MakeTemporaryFolder();
// Removes a file or an empty folder. It is safe to call from a signal handler.
void RemoveEntry(const char* path);

// From now on, the calling thread gets a core only when no ordinary thread wants it.
void RunOnlyWhenIdle();

std::string ProcessorName();
std::string SystemName();

// These two bring a new process to the state that a long-running program is in. Both are needed only on Linux.

// Stops malloc from giving freed memory back to the system. An engine that allocates its tasks would otherwise pay for
// fresh pages in every repetition, which can triple its time.
void KeepFreedMemory();
// Moves the other running threads off the caller's CPU, without pinning them. Linux may start a thread on its creator's
// CPU, and take longer than a whole measurement to migrate it.
void SpreadThreads();

}  // namespace chika::bench
