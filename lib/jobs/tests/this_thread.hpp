// What the operating system says of the calling thread.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace chika::jobs::test {

std::string ThisThreadsName();
// macOS has no such thing, since it binds no thread to a core.
std::vector<uint32_t> ThisThreadsCpus();

}  // namespace chika::jobs::test
