chika_library(live src/client.cpp src/server.cpp src/socket.cpp)
target_link_libraries(chika_live PUBLIC chika::profiler PRIVATE $<$<PLATFORM_ID:Windows>:ws2_32>)

if(CHIKA_PROFILER)
    chika_test(chika_live_tests SOURCES tests/live_test.cpp LINK chika::live)
endif()
