/*
 * One question about many targets. The leader files the targets and all that can stand in their way, so
 * workers read no table. Each shelf of targets is then a task, whose answers depend on nothing but what was
 * filed.
 */
#pragma once

#include "server/analysis/hills.h"

#include "analysis/sun/light.h"
#include "server/pg/progress.h"

enum { MAX_SIGHT_METRES = 200000 };

typedef struct Question {
    bool of_sight; /* or else of light */
    double spacing;
    double level; /* the city's if a target is `on_ground`, or else NaN */

    Vec3 eye;

    double since, until, albedo;
    const Weather *weather; /* or NULL */
    int spot_probes;        /* how many rounds of beams a spot is given */
} Question;

/* A polygon, or a spot. On a shelf its facets follow it, and then its symbol and key. */
typedef struct Target {
    int64 id, shape_id;
    Vec3 normal;
    double area;
    Vec3 spot;
    bool on_ground; /* the spot's z is a height above that */
    int facets, size;
} Target;

typedef struct Finding {
    Light light;
    double visible; /* the share that the eye sees */
    double z;       /* of a spot */
} Finding;

typedef struct Study {
    Question question;
    City *city; /* the leader's */
    Obstacles obstacles;
    int srid;
    Bounds ground;    /* its extent */
    const char *read; /* a condition on the shapes that have been filed */
    SEQ(Shelf *) tasks;
    Progress *progress;

    Sky *sky;
    Square sky_square;
    int64 rays;
} Study;

static inline const char *target_symbol(const Target *target)
{
    return (const char *)((const GroundFacet *)(target + 1) + target->facets);
}

/* Empty if it has none. */
static inline const char *target_key(const Target *target)
{
    return target_symbol(target) + strlen(target_symbol(target)) + 1;
}

#define each_target(target, bytes)                                                                           \
    for (Target *target = (Target *)(bytes).data; (char *)target < (bytes).data + (bytes).size;              \
         target = (Target *)((char *)target + target->size))

/* targets.c */

Study *study_begin(City *city, Question question);

/* Adds the polygons with one of those symbols that touch the boundary. Either may be NULL. */
void study_add_polygons(Study *study, const Names *symbols, Region *boundary);
void study_add_spot(Study *study, Target spot);

/* Files the rest of the city, and the ground. */
void study_add_surroundings(Study *study);

/* The squares of ground that a task's rays meet. */
Squares study_hills(const Study *study, const Shelf *task);

/* findings.c: appends a Finding for each target of a task. */
void study_answer(Study *study, const Shelf *task, Bytes *findings);

/* study.c: answers, and reports each target in an order that does not depend on `workers`. */
void study_run(Study *study, int workers, void (*report)(const Target *, const Finding *, void *data),
               void *data);
