/* Runs one of the page's SQL calls on a pooled connection. Any number of threads may. */
#pragma once

#include <stdio.h>

#include "client/database.h"

typedef struct StudioCall {
    const char *function;
    const json_t *arguments; /* NULL for a view */
    bool files;              /* its rows are (path, content) */
    int browser;             /* the socket; the call is cancelled if it closes */
} StudioCall;

/*
 * Writes the answer as frames: a little-endian 32-bit length and a name, then likewise the content. Files
 * have their paths as names. Others are ":rows", ":notice" and ":error", with JSON. Returns an HTTP status.
 */
unsigned studio_call(const StudioCall *call, FILE *answer);
