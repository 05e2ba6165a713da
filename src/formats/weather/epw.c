#include "formats/weather/epw.h"

#include <strings.h>

#include "base/bytes.h"

enum { LATITUDE = 6, LONGITUDE, ZONE };
enum { MONTH = 1, DAY_OF_MONTH, HOUR_OF_DAY, GLOBAL = 13, DIRECT, DIFFUSE, FIELDS };

/* The format writes 9999 for what was not measured. Above the air the sun gives 1,410. */
enum { MISSING = 9999, BRIGHTEST = 2000 };

typedef struct Line {
    int number, count;
    const char *fields[FIELDS];
} Line;

/* Cuts the text in place. A spreadsheet may have quoted its fields. */
static void split(Line *line, char *text, char separator)
{
    line->count = 0;
    for (bool more = true; more && line->count < FIELDS; text++) {
        char *to = text;
        line->fields[line->count++] = to;
        for (bool quoted = false; *text && (quoted || *text != separator); text++)
            if (*text == '"')
                quoted = !quoted;
            else /* a comma that separates nothing marks decimals */
                *to++ = *text == ',' ? '.' : *text;
        more = *text;
        *to = '\0';
    }
}

static double number_in(const Line *line, int field, const char *name, double least, double most)
{
    double value = 0;
    if (field >= line->count)
        refuse(FAULT_VALUE, "line %d of the weather file ends before its %s", line->number, name);
    if (!text_to_number(line->fields[field], &value))
        refuse(FAULT_VALUE, "line %d of the weather file has no number for its %s, in field %d", line->number,
               name, field + 1);
    if (value < least || value > most)
        refuse(FAULT_VALUE, "line %d of the weather file has %g for its %s, which must be from %g to %g",
               line->number, value, name, least, most);
    return value;
}

typedef struct Mean {
    double sum;
    int count;
} Mean;

typedef Mean Means[12][31][24][3];

static void read_record(const Line *line, Means means)
{
    static const char *const names[] = {"global radiation", "direct radiation", "diffuse radiation"};
    int month = (int)number_in(line, MONTH, "month", 1, 12),
        day = (int)number_in(line, DAY_OF_MONTH, "day", 1, 31),
        hour = (int)number_in(line, HOUR_OF_DAY, "hour", 1, 24);
    for (int i = 0; i < 3; i++)
        if (number_in(line, GLOBAL + i, names[i], -INFINITY, INFINITY) < MISSING) {
            Mean *mean = &means[month - 1][day - 1][hour - 1][i];
            /* Instruments read a little below zero at night. */
            mean->sum += greater(0, number_in(line, GLOBAL + i, names[i], -50, BRIGHTEST));
            mean->count++;
        }
}

static float mean_of(Mean mean)
{
    return mean.count ? (float)(mean.sum / mean.count) : NAN;
}

static void take_means(Weather *weather, Means means)
{
    for (int month = 0; month < 12; month++)
        for (int day = 0; day < 31; day++)
            for (int hour = 0; hour < 24; hour++) {
                const Mean *parts = means[month][day][hour];
                weather->hours[month][day][hour] =
                    (Sunshine){mean_of(parts[0]), mean_of(parts[1]), mean_of(parts[2])};
            }
}

/* Only ASCII matters, whatever the encoding of the names and comments. Each line ends in one newline. */
static char *plain_text(const char *data, size_t size)
{
    char *text = allocate(size + 1, 1), *to = text, before = 0;
    for (const char *at = data; at < data + size; at++) {
        if (*at == 0 || *at & 0x80)
            continue;
        if (*at != '\n' || before != '\r')
            *to++ = *at == '\r' ? '\n' : *at;
        before = *at;
    }
    *to = '\0';
    return text;
}

/* The character after the keyword, if this is the line that says where the weather is. */
static char separator_of_location(const char *text)
{
    text += strspn(text, " \"");
    if (strncasecmp(text, "LOCATION", 8) != 0)
        return 0;
    text += 8 + strspn(text + 8, " \"");
    return strchr(",;\t", *text) ? *text : 0;
}

Weather *epw_read(const char *data, size_t size)
{
    Weather *weather = NEW(Weather);
    Means *means = NEW(Means);
    char separator = 0, *rest = plain_text(data, size);
    int records = 0;
    for (Line line = {.number = 1}; rest; line.number++) {
        poll_host();
        char *text = strsep(&rest, "\n");
        double year = 0;
        if (!separator) {
            separator = separator_of_location(text);
            if (!separator)
                continue;
            split(&line, text, separator);
            weather->place.latitude = number_in(&line, LATITUDE, "latitude", -90, 90);
            weather->place.longitude = number_in(&line, LONGITUDE, "longitude", -180, 360);
            weather->zone = number_in(&line, ZONE, "time zone", -12, 14);
            continue;
        }
        split(&line, text, separator);
        /* Headers begin with a word. Once records have begun, whatever has a month is one. */
        if (text_to_number(line.fields[0], &year) ||
            (records && line.count > MONTH && text_to_number(line.fields[MONTH], &year))) {
            read_record(&line, *means);
            records++;
        }
    }
    if (!records)
        refuse(FAULT_VALUE, "this is not an EPW weather file: it has no %s",
               separator ? "hourly records" : "LOCATION line");
    take_means(weather, *means);
    return weather;
}
