/* The distance that a search is given. */
#pragma once

#include "server/runtime/call.h"

static inline double reach_of(const Val *distance)
{
    if (distance->number < 0)
        refuse(FAULT_VALUE, "the distance is negative");
    return lesser(distance->number, MAX_COORDINATE);
}
