#pragma once

#ifdef _MSC_VER
#define CHIKA_INLINE __forceinline
#define CHIKA_NOINLINE __declspec(noinline)
#else
#define CHIKA_INLINE [[gnu::always_inline]] inline
#define CHIKA_NOINLINE [[gnu::noinline]]
#endif
