// --from and --to, which choose a part of a recording.
#pragma once

#include <chika/trace/recording.hpp>

#include "cli/command.hpp"

namespace chika::bench {

struct PartOptions {
    std::optional<std::string> from, to;

    void AddTo(CLI::App& parser);
    bool IsGiven() const { return from || to; }
    // Returns nullopt if neither option was given. Throws InputError if the recording has no such part.
    std::optional<trace::TimeRange> RangeIn(const trace::Recording& recording) const;
};

}  // namespace chika::bench
