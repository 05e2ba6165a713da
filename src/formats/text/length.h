/* Lengths as people write them in map data. */
#pragma once

#include <stdbool.h>

/* Reads `12`, `12 m`, `5,5`, `30 ft`, `7'4"` and their kin. Of a list, `12;20`, it takes the largest. */
bool length_parse(const char *text, double *metres);
