#pragma once

#include "support/files.hpp"
#include "support/platform/process.hpp"
#include "support/tests/testing.hpp"

namespace chika::bench {

// Runs the real program from a shell, in an empty folder.
class Program : public testing::Test {
protected:
    struct Ran {
        int status;
        std::string out, err;
    };

    // In `script`, "$bench" is the program.
    Ran Shell(const std::string& script) const {
        const std::string whole = "bench=$1; cd \"$2\" && { " + script + "\n} 2>.stderr";
        const ProcessResult result =
            RunProcess({"sh", "-c", whole, "sh", CHIKA_BENCH_PROGRAM, m_folder / "."}, "", 150e9);
        return {result.exitStatus.value_or(-1), result.output, ReadFile(m_folder / ".stderr")};
    }

    Ran Bench(const std::string& arguments) const { return Shell("\"$bench\" " + arguments); }

    ScratchFolder m_folder;
};

}  // namespace chika::bench
