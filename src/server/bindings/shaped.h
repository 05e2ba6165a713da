/* Ground tables as the streets and shores around a call shape them. */
#pragma once

#include "server/runtime/call.h"

#include "modelling/terrain/earthworks.h"
#include "modelling/water/shore.h"

/* NULL for '', which is no ground. Notes that the row depends on it. */
Surface *ground_used(Call *call, const char *table);

typedef struct Shaped {
    Others beds, shores;
    Waterside side;
    Earthworks works;
} Shaped;

Shaped *shaped_ground(Call *call, const char *table, const char *beds, const char *shores);
