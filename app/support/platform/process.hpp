// Child processes. Each runs in a process group of its own, and the group ends with it.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace chika::bench {

struct ProcessResult {
    std::string output;
    std::optional<int> exitStatus;  // none if it was killed
    std::string ending;             // for messages: "exited with status 2", "was killed by ...", "hung ..."
    bool leftRunning = false;       // processes that it started outlasted it, and had to be stopped
    double wallNs = 0;
    double cpuNs = 0;  // with that of the processes that it started

    // Its ending, with the end of its output, in one line.
    std::string WhyItFailed() const;
};

struct ProcessOptions {
    double timeoutNs = 0;
    std::vector<std::pair<std::string, std::string>> environment{};  // beside our own
    bool collectsErrors = false;                                     // its stderr goes into the output too
    bool mayLeaveRunning = false;                                    // what it starts lives until StopChildProcesses
    bool runsAfterInterrupt = false;
    std::function<bool()> isCancelled{};  // asked several times a second; true has the effect of an interrupt

    bool MustStop() const;
};

// Runs a program with `input` on its stdin and collects its stdout; its stderr is ours. Time spent suspended does not
// count towards the time-out. Throws InputError if it cannot be started, and Interrupted, having stopped it.
ProcessResult RunProcess(const std::vector<std::string>& arguments, const ProcessOptions& options,
                         std::string_view input = "");

#ifdef _WIN32
inline constexpr bool kCanFork = false;
#else
inline constexpr bool kCanFork = true;
#endif
// The same for a function, which runs in a copy of this process and returns the output. Only if kCanFork.
ProcessResult RunForked(const std::function<std::string()>& function, double timeoutNs);

// The arguments with which the system's shell runs `command`.
std::vector<std::string> ShellArguments(const std::string& command);

// Call first in a program: it can then find and stop a process whose parent has ended.
void PrepareForChildProcesses();
// Kills all that was started since then, however indirectly. Safe in a signal handler.
void StopChildProcesses();

// The path of this program.
std::string OwnProgram();

// For a child: die with the parent, however that ends, rather than load the machine for nobody.
void EndWithParent();

// For each system's RunProcess.
std::string EndingOfKilled(size_t outputBytes, const ProcessOptions& options);
double PatienceForLeftoversNs(double ageNs);

}  // namespace chika::bench
