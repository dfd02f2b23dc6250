// Setting a waiting stack aside and carrying on with a spare: see "Waiting" in PROTOCOL.md.
#pragma once

#include "core/runtime.hpp"

#include <exception>

namespace chika::jobs::detail {

// Runs the scheduling loop on a spare stack. Returns when that loop, or a later one, hands back to this stack.
void ServeOnSpareStack(Context& context) noexcept;

// The same, until `waiter`, which is in its job's list by now, is woken.
void Park(Context& context, Waiter& waiter) noexcept;

// `address` is that of a Waiter. `error` matters only for a failure.
void WakeWaiter(uint64_t address, Outcome outcome, const std::exception_ptr* error) noexcept;

// Where every spare stack begins.
void RunSpareStack(void* address) noexcept;

}  // namespace chika::jobs::detail
