/* Runs a dependency graph and a loop through the C interface. */
#include <chika/jobs.h>

#include <stdio.h>
#include <string.h>

enum { kCount = 100000, kWorkerCount = 3 };

typedef struct Frame {
    uint32_t values[kCount];
    uint64_t sum;
    uint32_t largest;
    uint64_t result;
    uint32_t itemsOfThread[kWorkerCount + 1];
} Frame;

static void Fill(void* data, uint32_t begin, uint32_t end, uint32_t thread) {
    Frame* frame = data;
    for (uint32_t item = begin; item < end; ++item) frame->values[item] = item + 1;
    frame->itemsOfThread[thread] += end - begin;
}

static void Add(void* data) {
    Frame* frame = data;
    for (uint32_t item = 0; item < kCount; ++item) frame->sum += frame->values[item];
}

static void FindLargest(void* data) {
    Frame* frame = data;
    for (uint32_t item = 0; item < kCount; ++item) {
        if (frame->values[item] > frame->largest) frame->largest = frame->values[item];
    }
}

static void Divide(void* data) {
    Frame* frame = data;
    frame->result = 2 * frame->sum / frame->largest;
}

static void Fail(void* jobs) {
    chika_fail_current_job(jobs, "no such file");
}

/* A loop, two jobs after it, and one after both. */
static bool RunsAGraph(ChikaJobs* jobs) {
    static Frame frame;
    const ChikaJob fill = chika_parallel_for(jobs, "Fill", kCount, CHIKA_AUTO_GRAIN, Fill, &frame);
    const ChikaJob both[] = {chika_schedule(jobs, "Add", Add, &frame, &fill, 1),
                             chika_schedule(jobs, "FindLargest", FindLargest, &frame, &fill, 1)};
    const ChikaJob divide = chika_schedule(jobs, "Divide", Divide, &frame, both, 2);
    if (chika_wait(jobs, divide) != CHIKA_COMPLETED) return false;

    uint32_t items = 0;
    for (uint32_t thread = 0; thread <= kWorkerCount; ++thread) items += frame.itemsOfThread[thread];
    return frame.result == kCount + 1 && items == kCount && chika_release(jobs, fill) && chika_release(jobs, both[0]) &&
           chika_release(jobs, both[1]) && chika_release(jobs, divide);
}

static bool ReportsAFailure(ChikaJobs* jobs) {
    const ChikaJob load = chika_schedule(jobs, "Load", Fail, jobs, NULL, 0);
    const bool failed = chika_wait(jobs, load) == CHIKA_FAILED;
    char reason[32];
    chika_failure_reason(jobs, load, reason, sizeof reason);
    return failed && strcmp(reason, "no such file") == 0 && chika_release(jobs, load) &&
           chika_wait(jobs, load) == CHIKA_STALE;
}

int main(void) {
    ChikaJobs* jobs = chika_create(kWorkerCount);
    const bool ran = RunsAGraph(jobs);
    const bool reported = ReportsAFailure(jobs);
    chika_destroy(jobs);
    printf("ran: %s, reported: %s\n", ran ? "yes" : "no", reported ? "yes" : "no");
    return ran && reported ? 0 : 1;
}
