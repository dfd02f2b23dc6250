// Helpers for the tests of every part of the program.
#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <filesystem>
#include <string>

#include "support/error.hpp"
#include "support/platform/system.hpp"

namespace chika::bench {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

// The message of the InputError that `action` throws.
template <class Action>
std::string RefusalOf(const Action& action) {
    try {
        action();
    } catch (const InputError& error) {
        return error.what();
    }
    return "(accepted)";
}

// On Windows, ends the test as skipped.
inline void NeedPosix() {
#ifdef _WIN32
    [] { GTEST_SKIP() << "it needs a POSIX system"; }();
    throw testing::AssertionException({testing::TestPartResult::kSkip, __FILE__, __LINE__, ""});
#endif
}

class ScratchFolder {
public:
    ScratchFolder() : m_path(MakeTemporaryFolder()) {}
    ~ScratchFolder() { std::filesystem::remove_all(m_path); }

    std::string operator/(const std::string& name) const { return m_path + '/' + name; }
    auto FileCount() const { return std::distance(std::filesystem::directory_iterator(m_path), {}); }

private:
    std::string m_path;
};

}  // namespace chika::bench
