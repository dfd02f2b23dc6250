cmake_minimum_required(VERSION 3.25)
project(Consumer CXX)
enable_testing()

include(FetchContent)
set(CHIKA_BUILD_TRACE ON)
FetchContent_Declare(ChikaJobs GIT_REPOSITORY ${URL} GIT_TAG ${COMMIT})
FetchContent_MakeAvailable(ChikaJobs)

foreach(library jobs live trace)
    add_executable(use_${library} ../use_${library}.cpp)
    target_link_libraries(use_${library} PRIVATE chika::${library})
    add_test(NAME use_${library} COMMAND use_${library})
endforeach()
