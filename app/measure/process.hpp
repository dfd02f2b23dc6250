#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace chika::bench {

struct ProcessResult {
    std::string output;
    std::optional<int> exitStatus;  // none if it was killed
    std::string ending;             // for messages: "exited with status 2", "was killed by ...", "hung ..."
};

// Runs a program with `input` on its stdin and collects its stdout; its stderr is ours. Time spent suspended does not
// count towards the time-out. Throws InputError if it cannot be started, and Interrupted, having killed it.
ProcessResult RunProcess(const std::vector<std::string>& arguments, std::string_view input, double timeoutNs);

// The same for a function, which runs in a copy of this process and returns the output.
ProcessResult RunForked(const std::function<std::string()>& function, double timeoutNs);

// The path of this program.
std::string OwnProgram();

// For a child: die with the parent, however that ends, rather than load the machine for nobody.
void EndWithParent();

}  // namespace chika::bench
