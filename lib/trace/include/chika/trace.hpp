// A recorded run as data: read it, explain it, and predict how it would go on other threads.
//
//     const chika::trace::Trace trace = chika::trace::ReadTrace("slow.json");
//     const chika::trace::Analysis analysis = chika::trace::Analyze(trace);
//     for (const auto& advice : chika::trace::Advise(trace, analysis)) std::cout << advice.finding << '\n';
#pragma once

#include <chika/trace/advice.hpp>
#include <chika/trace/analysis.hpp>
#include <chika/trace/changes.hpp>
#include <chika/trace/frames.hpp>
#include <chika/trace/predict.hpp>
#include <chika/trace/races.hpp>
#include <chika/trace/read.hpp>
#include <chika/trace/recording.hpp>
#include <chika/trace/summary.hpp>
#include <chika/trace/trace.hpp>
#include <chika/trace/unfinished.hpp>
