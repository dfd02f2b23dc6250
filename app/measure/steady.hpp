// The guard against a busy machine.
#pragma once

#include <cstdint>
#include <string>

#include "results/results.hpp"

namespace chika::bench {

// Returns the speedup that plain threads reach on independent work right now. No scheduler can do better.
double PlainThreadSpeedup(uint32_t threads, const Calibration& calibration);
// False if another program, or another virtual machine, is using one of two cores. It takes about 12 ms.
bool HasTwoFreeCores(const Calibration& calibration);

// Checks periodically between measurements whether the machine is busy, for commands that cannot retry a busy turn.
class BusyMachineWatch {
public:
    explicit BusyMachineWatch(const Calibration& calibration) : m_calibration(calibration) {}

    void LookIfDue();
    // Empty unless the machine was often busy.
    std::string Warning() const;

private:
    Calibration m_calibration;
    GuardCounts m_looks;
    double m_nextLookNs = 0;
};

}  // namespace chika::bench
