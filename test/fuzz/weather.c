/* EPW files, and the sky that is made of one. */
#include "harness/fuzz.h"

#include "analysis/sun/sky.h"
#include "formats/weather/epw.h"

void fuzz(const char *data, size_t size)
{
    const double new_year = 1672531200;
    const Weather *weather = epw_read(data, size);
    Sky *sky = NEW(Sky);
    double noon = new_year + (12 - weather->zone) * HOUR;
    sky_gather(sky, weather->place, noon - HOUR, noon + HOUR, weather);
    REQUIRE(sky->dome >= 0 && sky->global >= 0 && isfinite(sky->dome + sky->horizon + sky->global));
    for (int round = 0; round < ROUNDS; round++)
        for (int i = 0; i < sky->counts[round]; i++)
            REQUIRE(isfinite(sky->beams[round][i].shares[SHARE_DIRECT]) &&
                    sky->beams[round][i].direction.z > 0);
}
