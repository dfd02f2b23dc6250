#pragma once

#include "support/files.hpp"
#include "support/platform/process.hpp"
#include "support/tests/testing.hpp"

namespace chika::bench {

// Runs the real program in an empty folder.
class Program : public testing::Test {
protected:
    struct Ran {
        int status;
        std::string out, err;
    };

    // In `script`, "$bench" is the program. On Windows it skips the test.
    Ran Shell(const std::string& script) const;
    // The arguments are written as for Shell. On Windows, any of its syntax but single quotes skips the test.
    Ran Bench(const std::string& arguments) const;

    ScratchFolder m_folder;
};

}  // namespace chika::bench
