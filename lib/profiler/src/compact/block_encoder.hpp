#pragma once

#include "compact/open_work.hpp"

namespace chika::profiler::detail {

// Makes the block records of one capture, each from the stretch that follows the last.
class BlockEncoder {
public:
    // The events' names must already be numbers of the file's texts. This corrects their times if they go back.
    void Encode(EventStretch& stretch, std::string& bytes);

private:
    OpenWork m_openWork;
    std::map<uint32_t, int64_t> m_lastEventNs;  // by thread
    int64_t m_endNs = 0;
    size_t m_eventsSinceKey = 0;
};

}  // namespace chika::profiler::detail
