/* tare for C99, for C++11 and later, and for any language that can call C. Link tare::c.
 *
 * These calls and those of <tare/tare.hpp> share one recorder, and may be mixed. With TARE_DISABLE
 * defined they do nothing, evaluate no argument, and need no library. */

#ifndef TARE_TARE_H
#define TARE_TARE_H

#include <stdint.h>

#include <tare/version.h>

/* A name that has been copied. It lasts as long as the process, and any thread may use it. */
typedef uint32_t tare_name_t;

/* A thread's position in its stack of open ranges. */
typedef uint64_t tare_checkpoint_t;

/* A range that tare_scope_begin() has begun. */
typedef uint64_t tare_scope_t;

/* Back-to-back ranges. It begins as TARE_CHAIN_INIT, and its members are private. */
typedef struct {
    tare_scope_t scope;
    uint32_t epoch;
} tare_chain_t;
#define TARE_CHAIN_INIT {0, 0}

#ifndef TARE_DISABLE

/* Without the jump through the procedure linkage table, each call is an instruction shorter. */
#if defined(__GNUC__) && !defined(__clang__) && !defined(__NVCC__) && defined(__x86_64__)
#define TARE_DETAIL_CALL __attribute__((noplt))
#else
#define TARE_DETAIL_CALL
#endif

#ifdef __cplusplus
#define TARE_DETAIL_NOEXCEPT noexcept
extern "C" {
#else
#define TARE_DETAIL_NOEXCEPT
#endif

/* The same text always gives the same name. It takes a lock, so keep the result. */
TARE_DETAIL_CALL tare_name_t tare_name(const char* text) TARE_DETAIL_NOEXCEPT;
/* The same, with the file and line that a summary is to show for it. `file` is copied too. */
TARE_DETAIL_CALL tare_name_t tare_name_at(const char* text, const char* file,
                                          int line) TARE_DETAIL_NOEXCEPT;

/* Begins a range on this thread. */
TARE_DETAIL_CALL void tare_push(tare_name_t name) TARE_DETAIL_NOEXCEPT;
/* Ends this thread's innermost range. */
TARE_DETAIL_CALL void tare_pop(void) TARE_DETAIL_NOEXCEPT;
/* Begins a range, and ends it. Unlike a pop, the end does nothing if the range began before the
 * recording did. */
TARE_DETAIL_CALL tare_scope_t tare_scope_begin(tare_name_t name) TARE_DETAIL_NOEXCEPT;
TARE_DETAIL_CALL void tare_scope_end(tare_scope_t scope) TARE_DETAIL_NOEXCEPT;
/* Ends the chain's open range, if any, and begins another, for one read of the clock. */
TARE_DETAIL_CALL void tare_chain_next(tare_chain_t* chain, tare_name_t name) TARE_DETAIL_NOEXCEPT;
/* Ends the chain's open range, if any. The chain may then be used again. */
TARE_DETAIL_CALL void tare_chain_end(tare_chain_t* chain) TARE_DETAIL_NOEXCEPT;
/* Each gives this thread's innermost range an id, such as a request's, which `tare slowest` shows.
 * A text is copied, up to its first 255 bytes. */
TARE_DETAIL_CALL void tare_set_range_id(uint64_t id) TARE_DETAIL_NOEXCEPT;
TARE_DETAIL_CALL void tare_set_range_id_text(const char* id) TARE_DETAIL_NOEXCEPT;
/* An instant. */
TARE_DETAIL_CALL void tare_mark(tare_name_t name) TARE_DETAIL_NOEXCEPT;
/* The value of a counter from now on, such as the size of a heap. */
TARE_DETAIL_CALL void tare_counter(tare_name_t name, double value) TARE_DETAIL_NOEXCEPT;

/* Take one before a setjmp. After the longjmp, tare_unwind() ends every range of this thread that
 * has begun since and is still open, those of C++ scopes that the longjmp skipped too. */
TARE_DETAIL_CALL tare_checkpoint_t tare_checkpoint(void) TARE_DETAIL_NOEXCEPT;
TARE_DETAIL_CALL void tare_unwind(tare_checkpoint_t checkpoint) TARE_DETAIL_NOEXCEPT;

/* Names the calling thread in traces, with up to 63 bytes. */
TARE_DETAIL_CALL void tare_set_thread_name(const char* name) TARE_DETAIL_NOEXCEPT;

/* Each of these three returns 0, or returns -1 and leaves the cause for tare_last_error(). */

/* Records every thread, as TARE_MODE, TARE_CLOCK and the other settings say. */
TARE_DETAIL_CALL int tare_start(void) TARE_DETAIL_NOEXCEPT;
/* What was recorded is kept until the next start. */
TARE_DETAIL_CALL int tare_stop(void) TARE_DETAIL_NOEXCEPT;
/* Writes that, or what has been recorded so far, in the format that the extension names: .tare,
 * .json, .json.gz, .folded or .pb.gz. */
TARE_DETAIL_CALL int tare_save(const char* path) TARE_DETAIL_NOEXCEPT;

/* Why this thread's latest call that failed did so, or "". The text is never freed. */
TARE_DETAIL_CALL const char* tare_last_error(void) TARE_DETAIL_NOEXCEPT;

#ifdef __cplusplus
}
#endif

#ifdef __GNUC__
/* Only the first use of a call site takes the lock. */
static inline tare_scope_t tare_detail_begin_at(tare_name_t* site, const char* text,
                                                const char* file, int line) {
    tare_name_t name = __atomic_load_n(site, __ATOMIC_ACQUIRE);
    if (name == 0) {
        name = tare_name_at(text, file, line);
        __atomic_store_n(site, name, __ATOMIC_RELEASE);
    }
    return tare_scope_begin(name);
}
static inline void tare_detail_end(const tare_scope_t* scope) { tare_scope_end(*scope); }

#define TARE_DETAIL_SCOPE(text, line) TARE_DETAIL_SCOPE_AT(text, line)
#define TARE_DETAIL_SCOPE_AT(text, line)                                                     \
    static tare_name_t tare_site_##line;                                                     \
    const tare_scope_t tare_scope_##line __attribute__((cleanup(tare_detail_end), unused)) = \
        tare_detail_begin_at(&tare_site_##line, text, __FILE__, line)

/* A range from here to the end of the block, however that is left but by longjmp. It is named by a
 * literal or by __func__, and a line may have one. It needs GCC or Clang. */
#define TARE_SCOPE(text) TARE_DETAIL_SCOPE(text, __LINE__)
#endif

#else /* TARE_DISABLE */

/* A call, so that the compiler does not warn of a result that is not used. */
static inline int tare_detail_succeed(void) { return 0; }

/* sizeof keeps a variable that is only passed to tare from being called unused. */
#define tare_name(text) ((tare_name_t)(0 * sizeof(!(text))))
#define tare_name_at(text, file, line) ((tare_name_t)(0 * sizeof(!(text) + !(file) + (line))))
#define tare_push(name) ((void)sizeof(name))
#define tare_pop() ((void)0)
#define TARE_SCOPE(text) ((void)sizeof(text))
#define tare_scope_begin(name) ((tare_scope_t)(0 * sizeof(name)))
#define tare_scope_end(scope) ((void)sizeof(scope))
#define tare_chain_next(chain, name) ((void)(sizeof(*(chain)) + sizeof(name)))
#define tare_chain_end(chain) ((void)sizeof(*(chain)))
#define tare_set_range_id(id) ((void)sizeof(+(id)))
#define tare_set_range_id_text(id) ((void)sizeof(!(id)))
#define tare_mark(name) ((void)sizeof(name))
#define tare_counter(name, value) ((void)(sizeof(name) + sizeof(+(value))))
#define tare_checkpoint() ((tare_checkpoint_t)0)
#define tare_unwind(checkpoint) ((void)sizeof(checkpoint))
#define tare_set_thread_name(name) ((void)sizeof(!(name)))
#define tare_start() tare_detail_succeed()
#define tare_stop() tare_detail_succeed()
#define tare_save(path) ((void)sizeof(!(path)), tare_detail_succeed())
#define tare_last_error() ""

#endif /* TARE_DISABLE */

#endif /* TARE_TARE_H */
