/* The sun, weather files, and the light that rays find. */
#include "spine.h"

#include "analysis/rays/samples.h"
#include "analysis/sun/light.h"
#include "formats/weather/epw.h"

#define NEW_YEAR 1672531200.0 /* 2023 */

static const Site porto = {-8.6, 41.1};

/* Reda and Andreas's worked example (NREL/TP-560-34302), whose thinner air refracts 0.004 degrees less. */
static void the_sun_is_where_it_was_in_golden(void **state)
{
    Vec3 way = sun_at((Site){-105.1786, 39.742476}, 1066419030).direction;
    assert_float_equal(to_degrees(acos(way.z)), 50.11162, 0.015);
    assert_float_equal(to_degrees(atan2(way.x, way.y)) + 360, 194.34024, 0.015);
}

static void read_weather(void *text)
{
    epw_read(text, strlen(text));
}

static void weather_is_read_as_people_save_it(void **state)
{
    static const char *const files[] = {
        "LOCATION,A,,,,,41.5,-8.5,1,0\nCOMMENTS 1,x\n2023,2,3,13,0,?,0,0,0,0,0,0,0,400.5,9999,100\n",
        "\xef\xbb\xbfLocation;\xe9;;;;;41,5;-8,5;1;0\r\n\r\n2023;2;3;13;0;?;0;0;0;0;0;0;0;400,5;9999;100;"
        "\r\n;;;\r\n",
        "A title\r\"LOCATION\",\"A, B\",,,,,\"41.5\",-8.5,1\r2023.0, 2, 3, "
        "13,0,?,0,0,0,0,0,0,0,4.005e2,9999,100 ",
        "LOCATION\tA\t\t\t\t\t41.5\t-8.5\t1\n2023\t2\t3\t13\t30\t?\t0\t0\t0\t0\t0\t0\t0\t400\t9999\t100\n"
        "2023\t2\t3\t13\t60\t?\t0\t0\t0\t0\t0\t0\t0\t401\t9999\t9999\n"};
    for (int i = 0; i < COUNT_OF(files); i++) {
        const Weather *weather = epw_read(files[i], strlen(files[i]));
        Sunshine light = weather->hours[1][2][12];
        assert_true(weather->place.latitude == 41.5 && weather->place.longitude == -8.5 &&
                    weather->zone == 1);
        assert_true(light.global == 400.5 && isnan(light.direct) && light.diffuse == 100);
        assert_true(isnan(weather->hours[1][2][13].global));
    }
    assert_refused(read_weather, "", FAULT_VALUE, "no LOCATION");
    assert_refused(read_weather, "LOCATION,A,,,,,91,0,0", FAULT_VALUE, "91 for its latitude");
    assert_refused(read_weather, "LOCATION,A,,,,,0,0,0\r\n2023,1,1,1,0", FAULT_VALUE,
                   "line 2 of the weather file ends");
    assert_refused(read_weather, "LOCATION,A,,,,,0,0,0\n2023,1,1,1,0,?,0,0,0,0,0,0,0,n/a,0,0", FAULT_VALUE,
                   "no number for its global");
}

static Weather *steady_weather(float direct, float diffuse)
{
    Weather *weather = NEW(Weather);
    weather->place = porto;
    for (int i = 0; i < 12 * 31 * 24; i++)
        weather->hours[i / (31 * 24)][i / 24 % 31][i % 24] = (Sunshine){NAN, direct, diffuse};
    return weather;
}

static const Tracer *open_own(const Block *block, void *data)
{
    return block->owner;
}

static Light light_among(const Sky *sky, Vec3 normal, const Obstacle *obstacles, int count)
{
    Tracer *tracer = arena_own(NEW(Tracer), tracer_clear);
    tracer_build(tracer, obstacles, count, NULL, NULL);
    Blocks blocks = {.open = open_own};
    seq_push(blocks.list, (Block){.box = {{-1e4, -1e4, -1e4}, {1e4, 1e4, 1e4}}, .owner = tracer});
    Exposure exposure;
    Probe probes[ROUNDS];
    exposure_begin(&exposure, sky, normal);
    for (int i = 0; i < ROUNDS; i++)
        probes[i] = exposure_probe(&exposure, (Vec3){0}, i);
    probes_trace(probes, ROUNDS, sky, &blocks);
    for (int i = 0; i < ROUNDS; i++)
        exposure_add(&exposure, sky, &probes[i]);
    return exposure_light(&exposure, sky, 0);
}

static void level_ground_gets_all_that_was_measured(void **state)
{
    Sky *sky = NEW(Sky);
    sky_gather(sky, porto, NEW_YEAR, NEW_YEAR + 365.0 * DAY, steady_weather(0, 100));
    Light light = light_among(sky, UP, NULL, 0);
    assert_float_equal(light.kwh_m2, 876, 5);
    assert_float_equal(light.sun_hours, 4430, 20); /* half the year, and what refraction adds */
    assert_true(light.sky_view == 1);
}

/* A wall that runs from north to south takes half of everything. */
static void a_wall_takes_its_share(void **state)
{
    Sky *sky = NEW(Sky);
    sky_gather(sky, porto, NEW_YEAR, NEW_YEAR + 365.0 * DAY, steady_weather(500, 100));
    Obstacle wall = {{{0.01F, -9000, -1}, {0.01F, 9000, -1}, {0.01F, 0, 9000}}, NO_MODEL};
    Light open = light_among(sky, UP, NULL, 0), shaded = light_among(sky, UP, &wall, 1);
    assert_float_equal(shaded.sky_view, 0.5, 0.01);
    assert_float_equal(shaded.sun_hours / open.sun_hours, 0.5, 0.01);
    assert_float_equal(shaded.kwh_m2 / open.kwh_m2, 0.5, 0.015);
    assert_true(light_among(sky, (Vec3){1, 0, 0}, &wall, 1).kwh_m2 == 0);
}

static void spans_add_up(void **state)
{
    const Weather *weather = steady_weather(500, 100);
    double cuts[] = {NEW_YEAR, NEW_YEAR + 40.3 * DAY, NEW_YEAR + 40.55 * DAY, NEW_YEAR + 365.0 * DAY},
           hours = 0, kwh = 0;
    Sky *sky = NEW(Sky);
    for (int i = 0; i < 3; i++) {
        sky_gather(sky, porto, cuts[i], cuts[i + 1], weather);
        Light light = light_among(sky, (Vec3){0, -1, 0}, NULL, 0);
        hours += light.sun_hours, kwh += light.kwh_m2;
    }
    sky_gather(sky, porto, cuts[0], cuts[3], weather);
    Light whole = light_among(sky, (Vec3){0, -1, 0}, NULL, 0);
    assert_float_equal(hours / whole.sun_hours, 1, 0.005);
    assert_float_equal(kwh / whole.kwh_m2, 1, 0.005);
}

static void samples_are_even(void **state)
{
    GroundFacet halves[] = {{{{0, 0, 0}, {8, 0, 0}, {8, 2, 0}}}, {{{0, 0, 0}, {8, 2, 0}, {0, 2, 0}}}};
    Sampler sampler = sampler_begin(halves, 2, 16, 400);
    int quarters[4] = {0};
    for (int i = 0; i < 400; i++) {
        Vec3 point = sampler_next(&sampler, 1);
        assert_true(point.z == 1 && point.x > 0 && point.x < 8 && point.y >= 0 && point.y <= 2);
        quarters[(int)(point.x / 2)]++;
    }
    for (int i = 0; i < 4; i++)
        assert_in_range(quarters[i], 96, 104);
}

int main(void)
{
    const struct CMUnitTest tests[] = {ARENA_TEST(the_sun_is_where_it_was_in_golden),
                                       ARENA_TEST(weather_is_read_as_people_save_it),
                                       ARENA_TEST(level_ground_gets_all_that_was_measured),
                                       ARENA_TEST(a_wall_takes_its_share),
                                       ARENA_TEST(spans_add_up),
                                       ARENA_TEST(samples_are_even)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
