/* After Meeus, Astronomical Algorithms (1998), chapters 12, 16 and 25: good to a hundredth of a degree. */
#include "analysis/sun/sun.h"

#define J2000 946728000.0
#define LEAD_OF_DYNAMICAL_TIME 70.0 /* seconds, in this century */
#define PARALLAX 0.00244            /* degrees, at the horizon */
#define LAST_LIGHT (-0.8333)        /* the true elevation at which the upper limb sets */

/* Degrees that air of 12 Celsius at sea level lifts it by. */
static double refraction(double elevation)
{
    return elevation < LAST_LIGHT ? 0 : 0.01693 / tan(to_radians(elevation + 10.3 / (elevation + 5.11)));
}

Sun sun_at(Site place, double moment)
{
    double days = (moment - J2000) / DAY, t = (days + LEAD_OF_DYNAMICAL_TIME / DAY) / 36525;
    double anomaly = to_radians(357.52911 + t * (35999.05029 - 0.0001537 * t));
    double centre = (1.914602 - 0.004817 * t) * sin(anomaly) + (0.019993 - 0.000101 * t) * sin(2 * anomaly) +
                    0.000289 * sin(3 * anomaly);
    double node = to_radians(125.04 - 1934.136 * t), nutation = -0.00478 * sin(node);
    double longitude =
        to_radians(280.46646 + t * (36000.76983 + 0.0003032 * t) + centre - 0.00569 + nutation);
    double obliquity = to_radians(23.439291 - 0.0130042 * t + 0.00256 * cos(node));
    double ascension = atan2(cos(obliquity) * sin(longitude), cos(longitude));
    double sidereal = 280.46061837 + 360.98564736629 * days + 0.000387933 * t * t + nutation * cos(obliquity);

    Sun sun = {.declination = asin(sin(obliquity) * sin(longitude)),
               .hour_angle = remainder(to_radians(sidereal + place.longitude) - ascension, 2 * M_PI),
               .distance = 1.00014 - 0.01671 * cos(anomaly) - 0.00014 * cos(2 * anomaly)};
    double latitude = to_radians(place.latitude), meridian = cos(sun.declination) * cos(sun.hour_angle);
    Vec3 way = {-cos(sun.declination) * sin(sun.hour_angle),
                cos(latitude) * sin(sun.declination) - sin(latitude) * meridian,
                sin(latitude) * sin(sun.declination) + cos(latitude) * meridian};
    double level = hypot(way.x, way.y), elevation = to_degrees(atan2(way.z, level)) - PARALLAX * level;
    elevation = to_radians(elevation + refraction(elevation));
    double azimuth = atan2(way.x, way.y) + to_radians(place.north);
    sun.direction = (Vec3){sin(azimuth) * cos(elevation), cos(azimuth) * cos(elevation), sin(elevation)};
    return sun;
}
