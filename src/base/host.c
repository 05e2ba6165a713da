#include "base/host.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

Host host;

/* A message that was cut short must not end in part of a UTF-8 character. */
static void end_on_whole_character(char *message)
{
    size_t end = strlen(message);
    while (end > 0 && (unsigned char)message[end - 1] >= 0x80)
        message[--end] = '\0';
}

void refuse(Fault fault, const char *format, ...)
{
    Failure failure = {.fault = fault};
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(failure.message, sizeof failure.message, format, arguments);
    va_end(arguments);
    if (length >= (int)sizeof failure.message)
        end_on_whole_character(failure.message);

    if (host.guard) {
        *host.guard->failure = failure;
        siglongjmp(host.guard->jump, 1);
    }
    if (host.raise)
        host.raise(&failure);
    (void)fprintf(stderr, "pg3d: %s\n", failure.message);
    abort();
}
