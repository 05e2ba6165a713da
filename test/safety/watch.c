/*
 * Measures how long a backend works without looking for a cancel. A timer on the process's own CPU time,
 * which a busy machine does not stretch, sets InterruptPending and counts the ticks until something clears
 * it.
 */
#include "postgres.h"

#include <execinfo.h>
#include <geos_c.h>
#include <signal.h>
#include <sys/time.h>
#include <unistd.h>

#include "fmgr.h"
#include "miscadmin.h"

PG_MODULE_MAGIC;

enum { TICK_MS = 10, TRACE_MS = 400, GIVE_UP_MS = 2000, FRAMES = 24 };

static volatile sig_atomic_t deaf_ms, longest_ms, left_ms, last_signal;
static GEOSInterruptCallback *next_callback;

static void tick(int signal)
{
    deaf_ms = InterruptPending ? deaf_ms + TICK_MS : 0;
    longest_ms = Max(longest_ms, deaf_ms);
    InterruptPending = true;
    if (deaf_ms == TRACE_MS) {
        void *frames[FRAMES];
        backtrace_symbols_fd(frames, backtrace(frames, FRAMES), STDERR_FILENO); /* to the server's log */
    }
    if (deaf_ms == GIVE_UP_MS)
        elog(FATAL, "deaf for %d ms", GIVE_UP_MS); /* unsafe in a handler, but the test has failed anyway */
    left_ms -= TICK_MS;
    if (left_ms == 0)
        kill(MyProcPid, last_signal);
}

/* Once the signal is sent, only an interrupt counts. */
static void geos_looked(void)
{
    if (left_ms > 0)
        deaf_ms = 0;
    if (next_callback)
        next_callback();
}

void _PG_init(void);
void _PG_init(void)
{
    next_callback = GEOS_interruptRegisterCallback(geos_looked);
}

/* watch(ms, signal) sends that after so much CPU time. It returns the longest wait since its last call. */
PG_FUNCTION_INFO_V1(watch);
Datum watch(PG_FUNCTION_ARGS)
{
    int longest = longest_ms;
    struct timeval period = {0, PG_GETARG_INT32(0) ? TICK_MS * 1000 : 0};
    backtrace((void *[1]){0}, 1); /* its first call allocates, which a signal handler must not */
    deaf_ms = longest_ms = 0;
    left_ms = PG_GETARG_INT32(0) / TICK_MS * TICK_MS;
    last_signal = PG_GETARG_INT32(1);
    sigaction(SIGPROF, &(struct sigaction){.sa_handler = tick, .sa_flags = SA_RESTART}, NULL);
    setitimer(ITIMER_PROF, &(struct itimerval){period, period}, NULL);
    PG_RETURN_INT32(longest);
}
