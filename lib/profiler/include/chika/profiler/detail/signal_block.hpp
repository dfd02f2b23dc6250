#pragma once

#include <cstddef>

namespace chika::profiler::detail {

// While this lives, the calling thread takes no asynchronous signal, and nor does any thread that it starts, ever. The
// libraries' helper threads are started this way, so that they never take a signal that the program means to collect.
class SignalBlock {
public:
    SignalBlock();
    SignalBlock(const SignalBlock&) = delete;
    SignalBlock& operator=(const SignalBlock&) = delete;
    ~SignalBlock();

private:
    [[maybe_unused]] alignas(long) std::byte m_oldMask[128];
};

}  // namespace chika::profiler::detail
