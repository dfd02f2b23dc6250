chika_test(interface_tests SOURCES jobs_test.cpp trace_test.cpp LINK chika::jobs chika::trace)
