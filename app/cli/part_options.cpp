#include "cli/part_options.hpp"

#include <fmt/format.h>

#include <chika/trace/frames.hpp>
#include <cmath>

#include "support/duration.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace chika::bench {
namespace {

// A number without a unit selects a frame, and returns its range. A time returns an empty range at that time.
trace::TimeRange ParsePlace(std::string_view option, std::string_view given, const trace::Trace& outline) {
    const std::string_view text = Trim(given);
    const std::vector<trace::TimeRange> frames = trace::Frames(outline);
    try {
        const bool isFrame = text == "worst" || text.find_first_not_of("0123456789") == std::string_view::npos;
        if (isFrame && (text != "0" || !frames.empty())) return frames.at(trace::ChooseFrame(outline, text));
        const int64_t timeNs = std::llround(std::min(ParseDuration(text), static_cast<double>(outline.durationNs)));
        return {timeNs, timeNs};
    } catch (const std::runtime_error& error) {
        throw InputError(fmt::format("{}: {}", option, error.what()));
    }
}

}  // namespace

void PartOptions::AddTo(CLI::App& parser) {
    parser.add_option("--from", from, "Begin at this time, as in 90s, or with this frame")->type_name("TIME|FRAME");
    parser.add_option("--to", to, "End at this time, or with this frame")->type_name("TIME|FRAME");
}

std::optional<trace::TimeRange> PartOptions::RangeIn(const trace::Recording& recording) const {
    if (!IsGiven()) return std::nullopt;
    const trace::Trace& outline = recording.Outline();
    const trace::TimeRange all = trace::DefaultRange(outline);
    const trace::TimeRange range = all.Within({from ? ParsePlace("--from", *from, outline).startNs : all.startNs,
                                               to ? ParsePlace("--to", *to, outline).endNs : all.endNs});
    if (range.DurationNs() > 0) return range;
    throw InputError(fmt::format("--from and --to choose nothing: the trace is complete only from {} to {}",
                                 FormatDuration(static_cast<double>(all.startNs)),
                                 FormatDuration(static_cast<double>(all.endNs))));
}

}  // namespace chika::bench
