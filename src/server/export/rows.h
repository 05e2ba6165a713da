/* Files as the rows that pg3d_export returns, with a temporary file for scratch. */
#pragma once

#include "server/pg/module.h"

#include "formats/text/stream.h"

/* In the current arena. */
Output *rows_begin(FunctionCallInfo fcinfo);

/* Says, with NULL for its content, that a file of an earlier export is no longer wanted. */
void rows_withdraw(Output *output, const char *path);

void rows_finish(Output *output);
