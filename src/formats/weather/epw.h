/* EnergyPlus weather files. */
#pragma once

#include <stddef.h>

#include "analysis/sun/weather.h"

/* Records for the same hour of the year are averaged. It refuses a damaged one by its line. */
Weather *epw_read(const char *data, size_t size);
