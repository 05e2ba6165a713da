/* How code without a server fails and yields: the host program supplies both hooks. */
#pragma once

#include <setjmp.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define PRINTF_LIKE(string, first) __attribute__((format(printf, string, first)))
#define COUNT_OF(array) ((int)(sizeof(array) / sizeof((array)[0])))

typedef enum Fault {
    FAULT_VALUE,   /* an argument that makes no sense */
    FAULT_LIMIT,   /* past a limit in docs/limits.md */
    FAULT_CORRUPT, /* bytes that are not what they claim to be */
    FAULT_MEMORY
} Fault;

typedef struct Failure {
    Fault fault;
    char message[400];
} Failure;

typedef struct Guard {
    sigjmp_buf jump;
    Failure *failure;
} Guard;

typedef struct Host {
    void (*raise)(const Failure *failure); /* for failures outside attempt(); does not return */
    void (*poll)(void);                    /* need not return */
    Guard *guard;                          /* the innermost attempt(); whoever jumps past it restores this */
} Host;

extern Host host;

/* Abandons the work, back to the innermost attempt(), or else to the host. */
_Noreturn void refuse(Fault fault, const char *format, ...) PRINTF_LIKE(2, 3);

/* Lets the host cancel. Every long loop calls this; an arena does each time it grows. */
static inline void poll_host(void)
{
    if (host.poll)
        host.poll();
}
