// What the panels call things.
#pragma once

#include "draw/palette.hpp"

namespace chika::viewer {

std::string_view OutcomeWord(JobOutcome outcome);
Colour OutcomeColour(JobOutcome outcome);
std::string_view PhaseWords(JobPhase phase, JobOutcome outcome);
std::string_view QueueWords(JobQueue queue);
// Red for a rise and green for a fall. A change of under 5% is grey, because it is within the noise of most machines.
Colour ChangeColour(int64_t before, int64_t after);
// The name of a job or a scope. A wait or a sleep has no name, so it is described.
std::string SliceTitle(const Run& run, const Slice& slice);
// What it waits for, or else its state.
std::string UnfinishedWords(const Run& run, const Unfinished& entry);
// "the whole run", "frame 3" or the selected range.
std::string ExtentWords(const View& view);

}  // namespace chika::viewer
