#include "engines/step_ends.hpp"

#include <algorithm>
#include <chika/profiler/annotations.hpp>

namespace chika::bench {
namespace {

constexpr std::string_view kBeginningOfFrame = "(frame)";

}  // namespace

StepEnds::StepEnds(const Plan& plan) : m_plan(plan) {
    if (plan.HasStepsThatOutliveFrames()) m_slots.resize(SlotOf({plan.frames, 0}));
}

// A step of the previous frame is tested only if it may outlive that frame. The others have ended before this one
// begins.
template <class Test>
bool StepEnds::AllPrerequisites(StepRun run, const Test& test) const {
    const auto passes = [&](StepRun before) {
        return !m_plan.steps[before.step].StartsIn(before.frame) || test(before);
    };
    const auto passesInThisFrame = [&](uint32_t step) { return passes({run.frame, step}); };
    const auto passesInPreviousFrame = [&](uint32_t step) {
        return run.frame == 0 || !m_plan.steps[step].settings.OutlivesFrame() || passes({run.frame - 1, step});
    };
    const Step& step = m_plan.steps[run.step].settings;
    return std::ranges::all_of(step.afterPrevious, passesInPreviousFrame) &&
           std::ranges::all_of(step.after, passesInThisFrame);
}

void StepEnds::BeginFrame(uint32_t frame) {
    if (m_slots.empty()) return;
    if (!m_plan.threads.empty()) CHIKA_SIGNAL(kBeginningOfFrame, frame);
    const std::lock_guard lock(m_mutex);
    if (frame == 0) ++m_repetition;
    Fill(SlotOfBeginning(frame));
}

void StepEnds::NoteEnd(StepRun run) {
    // Nothing can depend on a step without an id, so its end needs no mark in the trace.
    if (const std::string& id = m_plan.steps[run.step].settings.id; !id.empty()) CHIKA_SIGNAL(id, run.frame);
    const std::lock_guard lock(m_mutex);
    Fill(SlotOf(run));
}

bool StepEnds::HavePrerequisitesEnded(StepRun run) {
    const std::lock_guard lock(m_mutex);
    return AllPrerequisites(run, [&](StepRun before) { return m_slots[SlotOf(before)] == m_repetition; });
}

bool StepEnds::AwaitEnd(StepRun run) {
    const std::string& id = m_plan.steps[run.step].settings.id;
    if (id.empty()) return Await(SlotOf(run), m_repetition);
    CHIKA_AWAIT(id, run.frame);
    return Await(SlotOf(run), m_repetition);
}

bool StepEnds::AwaitPrerequisites(StepRun run) {
    // The frame's beginning is awaited last, so that the thread is not woken for it only to sleep again.
    if (!AllPrerequisites(run, [&](StepRun before) { return AwaitEnd(before); })) return false;
    CHIKA_AWAIT(kBeginningOfFrame, run.frame);
    return Await(SlotOfBeginning(run.frame), m_repetition);
}

bool StepEnds::AwaitRepetition(uint64_t repetition) {
    return Await(SlotOfBeginning(0), repetition);
}

void StepEnds::Stop() {
    const std::lock_guard lock(m_mutex);
    m_isStopping = true;
    for (Waiter* waiter : m_waiters) waiter->changed.notify_one();
}

void StepEnds::Fill(size_t slot) {
    m_slots[slot] = m_repetition;
    for (Waiter* waiter : m_waiters) {
        if (waiter->slot == slot) waiter->changed.notify_one();
    }
}

bool StepEnds::Await(size_t slot, uint64_t repetition) {
    Waiter waiter{slot};
    std::unique_lock lock(m_mutex);
    m_waiters.push_back(&waiter);
    waiter.changed.wait(lock, [&] { return m_isStopping || m_slots[slot] >= repetition; });
    std::erase(m_waiters, &waiter);
    return !m_isStopping;
}

std::vector<bool> StepsAwaitedBy(const Plan& plan, bool (*waits)(const Step&)) {
    std::vector<bool> isAwaited(plan.steps.size());
    for (const PlanStep& step : plan.steps) {
        if (!waits(step.settings)) continue;
        for (const uint32_t before : step.settings.after) isAwaited[before] = true;
        for (const uint32_t before : step.settings.afterPrevious) {
            if (plan.steps[before].settings.OutlivesFrame()) isAwaited[before] = true;
        }
    }
    return isAwaited;
}

}  // namespace chika::bench
