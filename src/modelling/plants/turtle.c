#include "modelling/plants/lsystem.h"

#include "base/hash.h"

#define SAME_HEADING 1e-9

typedef struct Turtle {
    Vec3 at, heading, left;
    double step;
    int segment; /* the last that it drew */
    int stroke;  /* which F that was, if it has not moved since; or else 0 */
} Turtle;

/* Where a segment can still be lengthened. */
typedef struct Run {
    Vec3 heading;
    int stroke;
} Run;

typedef SEQ(Run) Runs;

/*
 * Headings are compared rather than symbols, so a run carries on past branches, rolls, and any turns that
 * cancel or come full circle.
 */
static void draw(Figure *figure, Runs *runs, Turtle *turtle, bool merge)
{
    Vec3 to = vec3_step(turtle->at, turtle->heading, turtle->step);
    int stroke = ++figure->strokes;
    if (merge && turtle->stroke && runs->items[turtle->segment].stroke == turtle->stroke &&
        vec3_distance(runs->items[turtle->segment].heading, turtle->heading) < SAME_HEADING) {
        figure->segments.items[turtle->segment].ends[1] = to;
        runs->items[turtle->segment].stroke = stroke;
    } else {
        if (runs->count == MAX_LSYSTEM_SEGMENTS)
            refuse(FAULT_LIMIT, "the figure passes the limit of %d segments", MAX_LSYSTEM_SEGMENTS);
        seq_push(figure->segments, (Segment){{turtle->at, to}, turtle->segment});
        seq_push(*runs, (Run){turtle->heading, stroke});
        turtle->segment = runs->count - 1;
    }
    turtle->at = to;
    turtle->stroke = stroke;
}

static void turn(Turtle *turtle, char symbol, double radians)
{
    Vec3 up = vec3_cross(turtle->heading, turtle->left);
    Vec3 axis = symbol == '+' || symbol == '-'   ? up
                : symbol == '&' || symbol == '^' ? turtle->left
                                                 : turtle->heading;
    radians = symbol == '-' || symbol == '^' || symbol == '<' ? -radians : radians;
    /* Rounding must not build up over millions of turns. */
    Vec3 heading = vec3_unit(vec3_rotate(turtle->heading, axis, radians), UP);
    Vec3 left = vec3_rotate(turtle->left, axis, radians);
    turtle->heading = heading;
    turtle->left = vec3_unit(vec3_step(left, heading, -vec3_dot(left, heading)), EAST);
}

static void check(const Walk *walk)
{
    if (!(fabs(walk->angle) <= 360))
        refuse(FAULT_VALUE, "angle must be between -360 and 360 degrees, not %g", walk->angle);
    if (!(walk->step > 0 && walk->step <= MAX_COORDINATE))
        refuse(FAULT_VALUE, "step must be positive, not %g", walk->step);
    if (!(walk->shrink > 0 && walk->shrink <= 1))
        refuse(FAULT_VALUE, "shrink must be above 0 and at most 1, not %g", walk->shrink);
    if (!(walk->jitter >= 0 && walk->jitter <= 1))
        refuse(FAULT_VALUE, "jitter must be between 0 and 1, not %g", walk->jitter);
}

Figure turtle_walk(const char *word, const Walk *walk)
{
    check(walk);
    Figure figure = {0};
    Runs runs = {0};
    SEQ(Turtle) saved = {0};
    Turtle turtle = {.heading = UP, .left = {-1, 0, 0}, .step = walk->step, .segment = -1};
    uint64_t chance = mix_text(walk->seed, "turtle");
    for (const char *symbol = word; *symbol; symbol++) {
        poll_host();
        if (*symbol == 'F') {
            draw(&figure, &runs, &turtle, walk->merge);
        } else if (*symbol == 'f') {
            turtle.at = vec3_step(turtle.at, turtle.heading, turtle.step);
            turtle.stroke = 0;
        } else if (*symbol == 'L' && figure.buds.count <= MAX_LSYSTEM_SEGMENTS) {
            seq_push(figure.buds, (Bud){turtle.at, turtle.heading, turtle.left});
        } else if (*symbol == '[') {
            if (saved.count == MAX_LSYSTEM_SEGMENTS)
                refuse(FAULT_LIMIT, "brackets are nested past the limit of %d", MAX_LSYSTEM_SEGMENTS);
            seq_push(saved, turtle);
            turtle.step *= walk->shrink;
        } else if (*symbol == ']' && saved.count) {
            turtle = saved.items[--saved.count];
        } else if (*symbol == '|') {
            turtle.heading = vec3_scale(turtle.heading, -1);
            turtle.left = vec3_scale(turtle.left, -1);
        } else if (*symbol == '$') {
            Vec3 level = vec3_cross(UP, turtle.heading);
            if (vec3_length(level) > SAME_HEADING)
                turtle.left = vec3_unit(level, EAST);
        } else if (strchr("+-&^<>", *symbol)) {
            turn(&turtle, *symbol,
                 to_radians(walk->angle) * (1 + walk->jitter * (2 * next_chance(&chance) - 1)));
        }
    }
    return figure;
}
