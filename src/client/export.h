#pragma once

#include "client/database.h"

/* Adds the values of --option to the arguments. Ends the program at one that pg3d_export lacks. */
void add_export_options(PGconn *db, json_t *arguments, json_t *options);
