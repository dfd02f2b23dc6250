#include <chika/jobs/attached_thread.hpp>
#include <chika/profiler/capture.hpp>

#include "system/attached_call.hpp"
#include "wait/needed_work.hpp"
#include "wait/pump.hpp"
#include "wait/wait.hpp"

#include <string>

namespace chika::jobs {
namespace detail {
namespace {

// Returns why the thread cannot be attached, or null.
const char* Attach(RuntimeHolder& holder, std::string_view name, uint32_t& number) {
    if (holder.BindMember() != nullptr || t_thread.AsWorker().GetContext() != nullptr ||
        t_thread.Attachment().GetContext() != nullptr) {
        return "it already runs the jobs of a job system";
    }
    const ScopedContext lease(holder);
    if (!lease) return "the job system is not running";
    Runtime& runtime = lease->GetRuntime();
    Context* context = runtime.TakeAttachedContext();
    if (context == nullptr) return "too many threads are attached";
    if (!HostThread::Join(*context)) {
        runtime.ReturnAttachedContext(*context);
        return kNoMemoryMessage;
    }
    NoteStack(context->Thread(), context);
    context->SetThreadName(InternName(name));
    profiler::SetThreadName(name);
    number = context->AttachedNumber();
    runtime.SetAttachedHost(number, &context->Thread());
    t_thread.SetAttachment({runtime.Id(), *context}, context->Index());
    return nullptr;
}

// Pumps until no job is left that only this thread could run or resume. From the second pump on, new ones are refused.
void FinishSentJobs(Context& context) {
    const SlotPool& slots = context.Store().Slots();
    const Failure gone(Failure::kUsage, "the AttachedThread that this job was sent to has been destroyed");
    for (bool anyLeft = true; std::exchange(anyLeft, false);) {
        PumpJobs(context, SIZE_MAX);
        context.GetRuntime().SetAttachedHost(context.AttachedNumber(), nullptr);
        slots.ForEachUsed([&](const Slot& slot) {
            const JobHandle job = slots.HandleOf(slot);
            if (slot.GetTraits().AttachedNumber() != context.AttachedNumber() ||
                !slot.End().Load().IsUnfinished(job.generation))
                return;
            if (FailUnstarted(context, job, gone) || slot.Start().Load().Is(job.generation, StartState::kClaimed))
                return;
            anyLeft = true;
        });
        if (anyLeft || !context.Parked().HoldsJobs()) continue;
        anyLeft = true;
        if (context.Thread().Woken().IsEmpty()) NapWhileRestricted(context);
    }
    context.Hints().ClearRestriction();
}

}  // namespace
}  // namespace detail

AttachedThread::AttachedThread(JobSystem& jobs, std::string_view name) : m_jobs(jobs) {
    if (const char* error = detail::Attach(detail::Access::HolderOf(jobs), name, m_number)) {
        platform::PrintLine(("the thread \"" + std::string(name) + "\" was not attached: " + error).c_str());
    }
}

AttachedThread::~AttachedThread() {
    if (!IsValid()) return;
    detail::RuntimeHolder& holder = detail::Access::HolderOf(m_jobs);
    if (const detail::AttachedCall call(holder); call) detail::FinishSentJobs(*call);
    const detail::Binding attachment = detail::t_thread.Attachment();
    detail::t_thread.SetAttachment({}, 0);
    if (const detail::ScopedContext lease(holder); lease && attachment.IsFor(lease->GetRuntime().Id())) {
        detail::HostThread::Leave(*attachment.GetContext());
        lease->GetRuntime().ReturnAttachedContext(*attachment.GetContext());
    }
}

size_t AttachedThread::Pump() {
    detail::RuntimeHolder& holder = detail::Access::HolderOf(m_jobs);
    const detail::AttachedCall call(holder);
    detail::Context* context = holder.BindMember();
    return context != nullptr && context->AttachedNumber() == m_number ? detail::PumpJobs(*context, SIZE_MAX) : 0;
}

}  // namespace chika::jobs
