// The rest of what the programs need from the operating system.
#pragma once

#include <string>

namespace chika::bench {

// Call first in a program. Its streams then carry bytes unchanged, and a console shows them as UTF-8.
void PrepareStandardStreams();
// Whether stderr is a terminal that takes ANSI escapes.
bool ErrorsGoToTerminal();
// The same for stdout.
bool OutputGoesToTerminal();

int OwnProcessId();
// If not, errno says why.
bool IsWritable(const std::string& path);
// Whether a file that is renamed to `path` would replace a device or a pipe.
bool IsDevice(const std::string& path);
// One that only this user can enter. Throws std::system_error.
std::string MakeTemporaryFolder();
// A file or an empty folder. Safe in a signal handler.
void RemoveEntry(const char* path);

// From now on, the calling thread gets a core only when no ordinary thread wants it.
void RunOnlyWhenIdle();

std::string ProcessorName();
std::string SystemName();

// These two bring a new process to the state that a long-running program is in. Both are needed only on Linux.

// Stops malloc from giving freed memory back to the system. An engine that allocates its tasks would otherwise pay for
// fresh pages in every repetition, which can triple its time.
void KeepFreedMemory();
// Moves the other running threads off the caller's CPU, and leaves them free to move again. Linux may start a thread
// beside its creator, and take longer than a whole measurement to part them.
void SpreadThreads();

}  // namespace chika::bench
