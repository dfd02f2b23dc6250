// What fork and exit mean to the job systems that are running.
#pragma once

namespace chika::jobs::detail {

class RuntimeHolder;

constexpr const char* kForkedMessage =
    "this process was forked, so it has none of the job system's threads: call Initialize again";

void WatchProcessEvents(RuntimeHolder& holder);
void StopWatchingProcessEvents(RuntimeHolder& holder);

// Whether the caller is being run by exit, or by the end of its thread.
bool IsExiting();

}  // namespace chika::jobs::detail
