#pragma once

#include "compact/open_work.hpp"

namespace chika::profiler::detail {

// Encodes consecutive stretches of one capture as block records.
class BlockEncoder {
public:
    // The events' names must already be text numbers of the file. If an event's time is earlier than that of the
    // previous event, this corrects it in `stretch`.
    void Encode(EventStretch& stretch, std::string& bytes);

private:
    OpenWork m_openWork;
    std::map<uint32_t, int64_t> m_lastEventNs;  // by thread
    int64_t m_endNs = 0;
    size_t m_eventsSinceKey = 0;
};

}  // namespace chika::profiler::detail
