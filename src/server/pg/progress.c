#include "server/pg/progress.h"

#include "utils/backend_status.h"
#include "utils/guc.h"
#include "utils/timestamp.h"

#include "server/pg/owner.h"

enum { SHOW_EVERY_MS = 100, NOTICE_EVERY_MS = 5000 };

static void restore_name(void *unused)
{
    pgstat_report_appname(application_name ? application_name : "");
}

Progress *progress_begin(const char *project, const char *generation)
{
    TimestampTz now = GetCurrentTimestamp();
    Progress *progress = arena_own(NEW(Progress), restore_name);
    *progress = (Progress){text_printf("%s.%.*s", project, principal_length(generation), generation),
                           now,
                           now,
                           now,
                           NULL,
                           "rows"};
    return progress;
}

void progress_show(Progress *progress, const char *phase, int64 done, int64 total)
{
    TimestampTz now = GetCurrentTimestamp();
    if (phase == progress->phase && !TimestampDifferenceExceeds(progress->shown, now, SHOW_EVERY_MS))
        return;
    char name[NAMEDATALEN];
    snprintf(name, sizeof name, "pg3d %s %lld/%lld %s", phase, (long long)done, (long long)total,
             progress->title);
    for (char *c = name; *c; c++)
        *c = *c >= ' ' && *c <= '~' ? *c : '?'; /* other databases read it, in any encoding */
    pgstat_report_appname(name);
    progress->phase = phase;
    progress->shown = now;
    if (TimestampDifferenceExceeds(progress->noticed, now, NOTICE_EVERY_MS)) {
        progress->noticed = now;
        ereport(NOTICE,
                total ? errmsg("%s: %s, %lld of %lld %s", progress->title, phase, (long long)done,
                               (long long)total, progress->unit)
                      : errmsg("%s: %s", progress->title, phase),
                errhidecontext(true));
    }
}
