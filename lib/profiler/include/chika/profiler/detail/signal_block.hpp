#pragma once

#include <cstddef>

namespace chika::profiler::detail {

// Blocks asynchronous signals on the calling thread until it is destroyed. A thread that is started meanwhile inherits
// the mask and keeps it. The libraries start their helper threads this way, so that those never receive a signal that
// the program wants to handle.
class SignalBlock {
public:
    SignalBlock();
    SignalBlock(const SignalBlock&) = delete;
    SignalBlock& operator=(const SignalBlock&) = delete;
    ~SignalBlock();  // NOLINT(performance-trivially-destructible): only on Windows has it nothing to do

private:
    [[maybe_unused]] alignas(long) std::byte m_oldMask[128];
};

}  // namespace chika::profiler::detail
