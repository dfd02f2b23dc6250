#include "platform/assert.hpp"

#include <cstdio>
#include <cstdlib>

namespace chika::jobs::platform {

void FailAssertion(const char* condition, const char* file, int line) {
    std::fprintf(stderr, "chika::jobs: %s:%d: a rule of the scheduler is broken: %s\n", file, line, condition);
    std::abort();
}

void PrintLine(const char* text) {
    std::fprintf(stderr, "chika::jobs: %s\n", text);
}

void Abort(const char* text) {
    PrintLine(text);
    std::abort();
}

}  // namespace chika::jobs::platform
