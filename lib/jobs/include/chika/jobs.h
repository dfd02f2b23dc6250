/* The job system for C, and for languages that call C. It follows the C++ interface, which the manual describes.
 *
 * No exception leaves these functions. Every function takes a null system as one that is shut down. */
#ifndef CHIKA_JOBS_H
#define CHIKA_JOBS_H

/* NOLINTBEGIN(modernize-*, readability-identifier-naming, performance-enum-size) */
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct ChikaJobs ChikaJobs;
typedef struct ChikaThread ChikaThread;

/* Names a job until it is released. All zero is a prerequisite that is already met. */
typedef struct ChikaJob {
    uint32_t index;
    uint32_t generation; /* 0 if the job was refused */
} ChikaJob;

typedef enum ChikaResult {
    CHIKA_COMPLETED,
    CHIKA_FAILED,
    CHIKA_CANCELLED,
    CHIKA_STALE,
    CHIKA_WOULD_DEADLOCK,
    CHIKA_TIMED_OUT
} ChikaResult;

typedef enum ChikaTarget { CHIKA_ANY_WORKER, CHIKA_MAIN_THREAD, CHIKA_WORKER_ONLY, CHIKA_BACKGROUND } ChikaTarget;
typedef enum ChikaPriority { CHIKA_INHERIT_PRIORITY, CHIKA_HIGH, CHIKA_NORMAL, CHIKA_LOW } ChikaPriority;
typedef enum ChikaFailurePolicy { CHIKA_CANCEL, CHIKA_PROPAGATE, CHIKA_RUN_ANYWAY } ChikaFailurePolicy;

/* Later releases may add members to the end of these structs. Each therefore begins with its `size`, which tells the
 * library which members the program knows. A size of 0 stands for the members that are declared in release 1.2. */

/* Zero is the default for every member. Begin with CHIKA_DEFAULT_OPTIONS. */
typedef struct ChikaOptions {
    size_t size;
    const ChikaJob* after;
    size_t afterCount;
    ChikaJob parent; /* for a job that is no loop and has no prerequisites */
    ChikaTarget target;
    ChikaPriority priority;
    ChikaFailurePolicy failurePolicy;
    bool detached;
    ChikaThread* thread; /* if set, the job runs on that attached thread */
} ChikaOptions;

#define CHIKA_DEFAULT_OPTIONS \
    {sizeof(ChikaOptions), NULL, 0, {0, 0}, CHIKA_ANY_WORKER, CHIKA_INHERIT_PRIORITY, CHIKA_CANCEL, false, NULL}
#define CHIKA_AUTO_WORKER_COUNT UINT32_MAX
#define CHIKA_AUTO_STACK_SIZE SIZE_MAX
/* In place of a grain, as kAutoGrain. A grain of 0 means 1, as in C++. */
#define CHIKA_AUTO_GRAIN UINT32_MAX
#define CHIKA_NO_THREAD_INDEX UINT32_MAX

/* As JobSystemCreateInfo. Begin with chika_default_settings. */
typedef struct ChikaSettings {
    size_t size;
    uint32_t workerCount;
    uint32_t jobCapacity;
    size_t stackSize;
    uint32_t maxStacks;
    uint32_t maxLowPriorityWorkers;
    uint32_t maxBackgroundThreads;
    bool pinWorkers;
    const char* threadName;
    uint64_t shuffleSeed;
    uint32_t stallTimeoutMilliseconds;

    void* user; /* passed to each of these, any of which may be null */
    void* (*allocate)(void* user, size_t bytes, size_t alignment);
    void (*free)(void* user, void* memory, size_t bytes, size_t alignment);
    void (*onWorkerStart)(void* user, uint32_t worker);
    void (*onWorkerExit)(void* user, uint32_t worker);
    void (*onBackgroundStart)(void* user, uint32_t threadIndex);
    void (*onBackgroundExit)(void* user, uint32_t threadIndex);
    void (*onUnhandledFailure)(void* user, const char* jobName, const char* reason);
    void (*onStall)(void* user, const char* report);
} ChikaSettings;

/* As JobSystemStatistics. */
typedef struct ChikaStatistics {
    size_t size;
    uint64_t submittedJobs;
    uint64_t completedJobs;
    uint64_t failedJobs;
    uint64_t cancelledJobs;
    uint64_t rejectedJobs;
    uint64_t executedChunks;
    uint64_t localPops;
    uint64_t injectionPops;
    uint64_t successfulSteals;
    uint64_t parkedWaits;
    uint64_t queueWaitNanoseconds;
    uint64_t executionNanoseconds;
    uint32_t activeWorkers;
    uint32_t sleepingWorkers;
    uint32_t queuedJobs;
} ChikaStatistics;

/* The calling thread becomes the main thread. Null on failure, with the reason on stderr. */
ChikaJobs* chika_create(uint32_t workerCount);
/* Writes the first `size` bytes. Languages that cannot use the inline function below call this one. */
void chika_read_default_settings(ChikaSettings* out, size_t size);
static inline ChikaSettings chika_default_settings(void) {
    ChikaSettings settings;
    chika_read_default_settings(&settings, sizeof settings);
    return settings;
}
ChikaJobs* chika_create_with(const ChikaSettings* settings);
/* Finishes every job first. To cancel those that have not started, call chika_shutdown before it. */
void chika_destroy(ChikaJobs* jobs);
/* False in a job, or on another thread than the main one. */
bool chika_shutdown(ChikaJobs* jobs, bool cancelPending);

/* Each gives a job to be released or detached, or one that is not valid. `name` need not outlive the call. */
ChikaJob chika_schedule(ChikaJobs* jobs, const char* name, void (*run)(void* data), void* data, const ChikaJob* after,
                        size_t afterCount);
ChikaJob chika_schedule_child(ChikaJobs* jobs, ChikaJob parent, const char* name, void (*run)(void* data), void* data);
ChikaJob chika_schedule_with(ChikaJobs* jobs, const char* name, void (*run)(void* data), void* data,
                             const ChikaOptions* options);
/* `thread` is chika_thread_index. */
ChikaJob chika_parallel_for(ChikaJobs* jobs, const char* name, uint32_t count, uint32_t grain,
                            void (*run)(void* data, uint32_t begin, uint32_t end, uint32_t thread), void* data);
ChikaJob chika_parallel_for_with(ChikaJobs* jobs, const char* name, uint32_t count, uint32_t grain,
                                 void (*run)(void* data, uint32_t begin, uint32_t end, uint32_t thread), void* data,
                                 const ChikaOptions* options);
/* Completes when its count reaches zero. One that never will must be cancelled. */
ChikaJob chika_counter(ChikaJobs* jobs, const char* name, uint32_t count);
bool chika_signal(ChikaJobs* jobs, ChikaJob counter, uint32_t count);
bool chika_add(ChikaJobs* jobs, ChikaJob counter, uint32_t count);

bool chika_is_valid(ChikaJob job);
ChikaResult chika_wait(ChikaJobs* jobs, ChikaJob job);
ChikaResult chika_wait_isolated(ChikaJobs* jobs, ChikaJob job);
ChikaResult chika_wait_for(ChikaJobs* jobs, ChikaJob job, int64_t nanoseconds);
bool chika_is_complete(ChikaJobs* jobs, ChikaJob job);
bool chika_release(ChikaJobs* jobs, ChikaJob job);
bool chika_detach(ChikaJobs* jobs, ChikaJob job);
bool chika_cancel(ChikaJobs* jobs, ChikaJob job);
size_t chika_pump_main_thread_jobs(ChikaJobs* jobs, size_t maximumJobs);
size_t chika_pump_main_thread_jobs_for(ChikaJobs* jobs, int64_t nanoseconds);

/* As AttachedThread. Call all three on the thread itself. The first returns null if the thread cannot be attached. */
ChikaThread* chika_attach_thread(ChikaJobs* jobs, const char* name);
size_t chika_pump_thread(ChikaThread* thread);
void chika_detach_thread(ChikaThread* thread);

/* Calls `run` inside an IsolationScope. */
void chika_run_isolated(ChikaJobs* jobs, void (*run)(void* data), void* data);

ChikaJob chika_current_job(ChikaJobs* jobs);
bool chika_is_cancellation_requested(ChikaJobs* jobs);
void chika_fail_current_job(ChikaJobs* jobs, const char* reason);

/* These two write as snprintf does, and return the length of the whole text. */
size_t chika_failure_reason(ChikaJobs* jobs, ChikaJob job, char* text, size_t size);
size_t chika_describe_waits(ChikaJobs* jobs, char* text, size_t size);

uint32_t chika_worker_count(ChikaJobs* jobs);
uint32_t chika_thread_count(ChikaJobs* jobs);
uint32_t chika_thread_index(ChikaJobs* jobs);
void chika_read_statistics(ChikaJobs* jobs, ChikaStatistics* statistics, size_t size);
static inline ChikaStatistics chika_statistics(ChikaJobs* jobs) {
    ChikaStatistics statistics;
    chika_read_statistics(jobs, &statistics, sizeof statistics);
    return statistics;
}
/* As CurrentStack. */
void chika_current_stack(void** low, void** high);

#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-*, readability-identifier-naming, performance-enum-size) */

#endif
