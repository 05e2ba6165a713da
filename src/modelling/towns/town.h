/*
 * Streets for a town that does not exist yet. A pattern is laid over the whole site and crossed with the
 * site's edge and the roads that are there. Then streets are taken out: the steep, those that crowd a fixed
 * one, and dead ends.
 */
#pragma once

#include "modelling/towns/patterns.h"

/* They meet only at their ends. The given roads are among them, cut where the others join. */
Streets town_streets(const Town *town);
