// Which cores hold each cache line, and when it can next move. Caches have no size, and a first touch is free.
#pragma once

#include "platform/assert.hpp"
#include "platform/pages.hpp"

#include <algorithm>
#include <cstdint>

namespace chika::jobs::simulation {

class Cache {
public:
    static constexpr uintptr_t kLineSize = 64;

    struct Line {
        uintptr_t number;
        uint64_t holders;  // a bit for each core
        double busyUntil;  // the end of the last transfer that others must queue behind
        uint64_t writers;  // those that took it from another core to write, since the counts were reset
        uint32_t transfers;
        uint32_t writeTransfers;
        uint8_t receiver;  // of that last transfer
        bool isWritten;    // since it was last shared
    };

    explicit Cache(double transferCost) : m_transferCost(transferCost) {}

    struct Arrival {
        double time;
        bool isHit;
    };

    // Writes to a line queue up, and so does the first read after one. Further reads overlap.
    Arrival Request(const volatile void* address, bool isWrite, uint32_t core, double now) {
        Line& line = Find(reinterpret_cast<uintptr_t>(address) / kLineSize);
        const uint64_t self = uint64_t{1} << core % 64;
        if (line.holders == 0) line.holders = self;
        if (isWrite ? line.holders == self : (line.holders & self) != 0) {
            line.isWritten |= isWrite;
            return {line.receiver == core ? std::max(now, line.busyUntil) : now, true};
        }
        const double arrival = std::max(now, line.busyUntil) + m_transferCost;
        if (isWrite || line.isWritten) {
            line.busyUntil = arrival;
            line.receiver = static_cast<uint8_t>(core);
        }
        line.holders = isWrite ? self : line.holders | self;
        line.isWritten = isWrite;
        line.writers |= isWrite ? self : 0;
        line.writeTransfers += isWrite ? 1 : 0;
        ++line.transfers;
        return {arrival, false};
    }

    template <class Visit>
    void ForEachLine(Visit visit) {
        for (size_t index = 0; index < m_count; ++index) visit(m_lines[m_used[index]]);
    }

private:
    static constexpr size_t kTableSize = size_t{1} << 22;

    // Neighbours stay neighbours, which keeps the host's own cache and page tables small.
    Line& Find(uintptr_t number) {
        for (size_t place = number + (number >> 12) * 0x9E3779B1 * 64;; place += 0x12345 * 64) {
            Line& line = m_lines[place % kTableSize];
            if (line.number == number) return line;
            if (line.number != 0) continue;
            if (m_count == m_used.Size()) platform::Abort("the simulated program touches too much memory");
            m_used[m_count++] = static_cast<uint32_t>(place % kTableSize);
            line.number = number;
            return line;
        }
    }

    double m_transferCost;
    platform::ZeroedArray<Line> m_lines{kTableSize};
    platform::ZeroedArray<uint32_t> m_used{kTableSize / 4};
    size_t m_count = 0;
};

}  // namespace chika::jobs::simulation
