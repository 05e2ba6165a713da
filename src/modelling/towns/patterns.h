#pragma once

#include "modelling/towns/town.h"

/* Lines of the town's pattern that cover a circle. */
Streets pattern_streets(const Town *town, Vec3 centre, double radius);
