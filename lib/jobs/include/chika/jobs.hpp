// The job system and its loops. Coroutines, fences and graphs have headers of their own in <chika/jobs/>.
#pragma once

#include <chika/jobs/attached_thread.hpp>
#include <chika/jobs/current_stack.hpp>
#include <chika/jobs/isolation_scope.hpp>
#include <chika/jobs/job_counter.hpp>
#include <chika/jobs/job_mutex.hpp>
#include <chika/jobs/job_system.hpp>
#include <chika/jobs/parallel_for.hpp>
#include <chika/jobs/parallel_invoke.hpp>
#include <chika/jobs/parallel_reduce.hpp>
#include <chika/jobs/scoped_job.hpp>
