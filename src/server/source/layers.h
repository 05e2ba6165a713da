/* Works out which tables a generation reads, and how each starts. */
#pragma once

#include "server/runtime/setup.h"

/* Adds the `source`, or else the project's layers; and the rule set's own. */
void run_add_layers(Run *run);
