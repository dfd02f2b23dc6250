# Linked into every test program of a ThreadSanitizer build. Other builds only show it to the linter.
add_library(tsan_exception_counts STATIC EXCLUDE_FROM_ALL exception_counts.cpp)
chika_configure(tsan_exception_counts)
target_link_options(tsan_exception_counts INTERFACE
    LINKER:--wrap=__cxa_end_catch,--wrap=_ZNSt15__exception_ptr13exception_ptr10_M_releaseEv,--undefined=__wrap___cxa_end_catch)
