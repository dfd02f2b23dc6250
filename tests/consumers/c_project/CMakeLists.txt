cmake_minimum_required(VERSION 3.25)
project(Consumer C)
enable_testing()

find_package(ChikaJobs 1.1 REQUIRED)
add_executable(use_jobs ../use_jobs.c)
target_link_libraries(use_jobs PRIVATE chika::jobs)
add_test(NAME use_jobs COMMAND use_jobs)
