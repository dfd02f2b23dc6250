#include "system/attached_call.hpp"

namespace chika::jobs::detail {

AttachedCall::AttachedCall(RuntimeHolder& holder) : m_before(t_thread.Current()) {
    const Binding attachment = t_thread.Attachment();
    if (!attachment.IsFor(holder.RuntimeId()) || holder.IsBound() || t_thread.AsWorker().GetContext() != nullptr)
        return;
    if (const ScopedContext lease(holder); lease && attachment.IsFor(lease->GetRuntime().Id())) {
        m_context = attachment.GetContext();
        m_context->Retain();
    }
    if (m_context != nullptr) t_thread.BindWorker(attachment);
}

AttachedCall::~AttachedCall() {
    if (m_context == nullptr) return;
    t_thread.BindWorker({});
    t_thread.Bind(m_before);
    m_context->GetRuntime().RequestRecount();
    m_context->Release();
}

}  // namespace chika::jobs::detail
