#pragma once

#include "server/pg/module.h"

#include "compiler/syntax/program.h"

/* For Surroundings. */
const SqlFunction *find_sql_function(const char *schema, const char *name, const Terms *arguments);
