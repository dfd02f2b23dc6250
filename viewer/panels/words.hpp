// What the panels call things.
#pragma once

#include "draw/palette.hpp"

namespace chika::viewer {

std::string_view OutcomeWord(JobOutcome outcome);
Colour OutcomeColour(JobOutcome outcome);
std::string_view PhaseWords(JobPhase phase, JobOutcome outcome);
std::string_view QueueWords(JobQueue queue);
// A wait or a sleep has no name of its own.
std::string SliceTitle(const Run& run, const Slice& slice);
// What it waits for, or else its state.
std::string UnfinishedWords(const Run& run, const Unfinished& entry);
// "the whole run", "frame 3" or the selected range.
std::string ExtentWords(const View& view);

}  // namespace chika::viewer
