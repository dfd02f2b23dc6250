# The quick ones. scripts/test-packages tries every way with static and shared libraries.
set(try ${CMAKE_CURRENT_SOURCE_DIR}/try)
add_test(NAME Consumer.FindPackageAfterAMove COMMAND ${try} find_package ${PROJECT_BINARY_DIR})
add_test(NAME Consumer.PkgConfigAfterAMove COMMAND ${try} pkg_config ${PROJECT_BINARY_DIR})
add_test(NAME Consumer.SharedSubdirectory COMMAND ${try} add_subdirectory -DBUILD_SHARED_LIBS=ON)
add_test(NAME Consumer.ProjectInC COMMAND ${try} c_project ${PROJECT_BINARY_DIR})
add_test(NAME Consumer.Python COMMAND ${try} python)
add_test(NAME Debugger.ShowsAHungProcessAndItsCore COMMAND ${try} debugger ${PROJECT_BINARY_DIR})
get_directory_property(tests TESTS)
set_tests_properties(${tests} PROPERTIES TIMEOUT 600 ENVIRONMENT CXX=${CMAKE_CXX_COMPILER})

# Never built: it shows the sources to the linter.
if(TARGET chika::trace)
    add_library(consumer_sources OBJECT EXCLUDE_FROM_ALL use_jobs.cpp use_live.cpp use_trace.cpp debugger/hang.cpp)
    target_link_libraries(consumer_sources PRIVATE chika::jobs chika::live chika::trace)
endif()
