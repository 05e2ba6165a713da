/* One application of a rule to a shape: what its built-ins share, and what it yields. */
#pragma once

#include "server/runtime/run.h"

/* When a shape was made, or a rule is applied: by iteration, then by the order of the rules. */
typedef int64 RuleTime;

static inline RuleTime rule_time(int iteration, int rule_order)
{
    return (RuleTime)iteration << 32 | rule_order;
}

/* For each attribute, the value that a rule gave it, or NULL. NULL if no rule gave any. */
typedef const Val *const *Handed;

/* A node of the derivation tree. It lives until its descendants are derived. */
typedef struct Shape {
    const struct Shape *parent; /* NULL for a root */
    const char *symbol;
    Mesh mesh;
    Row *row;    /* NULL if it spans rows */
    uint64 path; /* its identity, and the seed of its chance */
    RuleTime made;
    int iteration;
    int line; /* where it was named */
    const Val *arguments;
    int arity;
    Handed handed;
    bool fresh;  /* an earlier pass stopped short of it */
    bool unseen; /* no query finds it */
    int64 id;    /* once stored */
} Shape;

typedef SEQ(Shape) Shapes;

/* How an application stood at PUSH, INLINE or a selector's arm. */
typedef struct Mark {
    int successors;
    bool vanished;
    Handed handed;
} Mark;

typedef struct Call {
    struct Walk *walk; /* NULL for attributes and a layer's source */
    Run *run;
    Grammar *grammar;
    const Shape *shape;
    const char *rule; /* the predecessor, for tags and problems */
    RuleTime time;
    int line;          /* of the operation or condition at hand */
    Row *row;          /* of the polygon at hand, or else of the shape's first; NULL for an attribute */
    const Mesh *whole; /* within an operation: the shape, with the polygons that its condition left out */

    Handed handed;
    SEQ(Mark) marks;
    Shapes successors;
    bool vanished, unseen;
    const char *failure; /* why the application failed; nothing else then counts */
    bool past_limit;
    const char *null_reason; /* why a function last gave NULL */
    SEQ(Report) reports;
    Loading *loading; /* while a layer's source is asked for */

    uint32 serial;
    SEQ(Val) handles;
    int draws;
    uint32 drawing; /* like `serial`, but new after each INLINE, whose rules took over the rows' counts */
    uint64 round;   /* how often that was */
    int depth;      /* of calls of the rule set's own functions */
    const Face *at_hand; /* the polygon that one of the rule set's own functions was called for */
    size_t memory_limit;
} Call;

/* Runs a generated function on `call->shape` and `arguments`. Set `run`, `grammar`, `shape` and `rule`. */
void call_run(Call *call, FmgrInfo *function, const Parameter *parameters, const Val *arguments, int count);

/* Degrees from the y axis clockwise to true north, where the shape is. 0 without a CRS. */
double call_true_north(const Call *call);

/* Within a call, runs another generated function. */
Val call_function(View *view, FmgrInfo *function, const Parameter *parameters, const Val *arguments,
                  int count, Kind result);

/* Goes on after other applications have run within this one. */
void call_resume(Call *call);

/* Fails the application, at `call->line`. Inside an operation's binding, refuse() does the same. */
void call_fail(Call *call, const char *format, ...) PRINTF_LIKE(2, 3);

/* Likewise, because `what` is NULL. */
void call_fail_null(Call *call, const char *what);

_Noreturn void raise_outside_rule(void);

static inline Call *running_call(void)
{
    if (unlikely(!current_call))
        raise_outside_rule();
    return current_call;
}

/* Whether a condition holds. NULL fails the application, and after a failure none holds. */
static inline bool call_decides(Call *call, bool null, bool truth, int64 line)
{
    if (call->failure)
        return false;
    call->line = (int)line;
    if (null)
        call_fail_null(call, "a condition");
    return !null && truth;
}

/* 64 bits of chance, which depend only on the seed, layer, row and path. */
uint64 call_chance(Call *call);

/* Lists the row at hand in `_problems`, once for each message. `kind` is "repaired" or "approximated". */
void call_problem(Call *call, const char *kind, const char *format, ...) PRINTF_LIKE(3, 4);
