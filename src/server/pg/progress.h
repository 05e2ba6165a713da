/* A long run's progress: in application_name, for other connections, and now and then as a notice. */
#pragma once

#include "server/pg/module.h"

#include "datatype/timestamp.h"

typedef struct Progress {
    const char *title;
    TimestampTz began, shown, noticed;
    const char *phase;
    const char *unit; /* what is counted */
} Progress;

/* The name is put back when the current arena is released. */
Progress *progress_begin(const char *project, const char *generation);

/* Cheap to call often. A `total` of 0 is unknown. */
void progress_show(Progress *progress, const char *phase, int64 done, int64 total);
