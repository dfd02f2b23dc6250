find_path(RELACY_INCLUDE_DIR relacy/relacy.hpp)
# A compiler with a sysroot of its own, as conda's has, cannot use the system's copy.
if(NOT RELACY_INCLUDE_DIR OR (RELACY_INCLUDE_DIR STREQUAL /usr/include
                              AND NOT /usr/include IN_LIST CMAKE_CXX_IMPLICIT_INCLUDE_DIRECTORIES))
    message(STATUS "Relacy was not found, so the model checks are left out")
    return()
endif()

add_executable(jobs_model_check model_check.cpp ../../src/platform/assert.cpp)
set_source_files_properties(../../src/platform/assert.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
chika_configure(jobs_model_check)
target_include_directories(jobs_model_check PRIVATE ../../include ../../src)
target_include_directories(jobs_model_check SYSTEM PRIVATE ${RELACY_INCLUDE_DIR})
# Relacy switches stacks with longjmp, and replaces only the unsized operator delete.
target_compile_options(jobs_model_check PRIVATE -O1 -U_FORTIFY_SOURCE -fno-sized-deallocation)

foreach(model Deque SleepAndWake ScheduleAfter Detach Seal Shares SplitLoop Offers Leases)
    add_test(NAME Model.${model} COMMAND jobs_model_check ${model})
endforeach()

# A check that cannot fail shows nothing, so each must also catch a weakened order.
function(chika_weakened model function operation)
    add_test(NAME Model.${model}.CatchesRelaxed.${function}.${operation}
        COMMAND jobs_model_check ${model} "::${function}(" ${operation})
endfunction()
chika_weakened(Deque PushIntoRoom fetch_add)
chika_weakened(Deque Steal load)
chika_weakened(SleepAndWake IsEmpty load)
chika_weakened(SleepAndWake AnyAsleep load)
chika_weakened(ScheduleAfter Replace compare_exchange)
chika_weakened(ScheduleAfter Load load)
chika_weakened(Detach Replace compare_exchange)
chika_weakened(Seal Replace compare_exchange)
chika_weakened(Seal Leave fetch_sub)
chika_weakened(Shares Leave fetch_sub)
chika_weakened(SplitLoop TryJoin compare_exchange)
chika_weakened(SplitLoop Leave fetch_sub)
chika_weakened(Offers Offer store)
chika_weakened(Offers TakeOldest exchange)
chika_weakened(Leases Take compare_exchange)
chika_weakened(Leases Return store)
chika_weakened(Leases AwaitHolders load)
