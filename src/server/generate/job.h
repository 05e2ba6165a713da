/*
 * A generation's work, or part of it, as the leader sees it. It spools the source rows (inputs.h). In each
 * pass it and its workers derive them (deriver.h, workers.h), and it stores and tallies what comes of them.
 */
#pragma once

#include "server/generate/inputs.h"
#include "server/storage/store.h"

/* What has been done. The tallies of tiles add up. */
typedef struct Tally {
    int64 stored[TABLE_COUNT];
    int iterations;
    int passes;          /* that published: the longest chain of rows by which one can affect another */
    double drift;        /* no published shape lies farther than this from its row's box */
    Reach reach[2];      /* in the last pass, and before it */
    Habits *habits;      /* for each layer */
    Bounds surroundings; /* of the rows that were read only as context */
} Tally;

/* Where rows searched when they were last derived: a far better guess than their habits. */
typedef struct Recall {
    /* Maps each key that it knows to a LinkList. */
    Dictionary (*links)(struct Recall *recall, const Layer *layer, const Names *keys);
} Recall;

typedef struct Job {
    Run *run;
    Jsonb *arguments; /* from which a worker opens the same run */
    Progress *progress;
    Inputs *inputs;
    Deriver *deriver;
    Store *store;
    Outbox *away;    /* takes the tuples instead, if they are another server's to store */
    Bounds known;    /* where it has all the rows that can publish */
    int64 left_over; /* rows that it could not derive for that reason */
    Tally tally;
    Recall *recall;       /* or NULL */
    bool has_strangers;   /* rows that serve as context, and that nothing derives for this generation */
    double proven_drift;  /* NAN until it is asked for */
    double least_drift;   /* to reckon with for rows that the tally may not cover */
    double assumed_drift; /* the least on which a stored row relies */
    int64 context_rows;   /* the most that a publishing pass derived */
} Job;

/* The run must have its layers and CRS. */
Job *job_create(Run *run, Jsonb *arguments, Progress *progress);

/* The most that the rules allow, for any row. Nothing else bounds that of strangers. */
double job_proven_drift(Job *job);

static inline double job_drift(const Job *job)
{
    return greater(job->tally.drift, job->least_drift);
}

/* Where its unit may have put shapes. */
Bounds job_range(const Job *job, const Miss *miss);

typedef SEQ(Miss) Misses;

/* What a pass leaves to be done. */
typedef struct Pass {
    int64 rows;
    Chunks unfinished; /* rows with more to publish */
    Misses misses;
} Pass;

/* Derives those chunks once: it publishes, or else stores, as the run's context says. */
Pass job_pass(Job *job, Chunks chunks);
