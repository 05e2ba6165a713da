/*
 * What rules may ask about other shapes.
 *
 * Derivation is repeatable, so nothing is parked. Publishing passes come first: each derives only what can
 * lead to an asked-about symbol, publishes those shapes, and stops short of any query whose answer could
 * still change. Once none is stopped, the last pass derives everything and stores it. Most grammars with
 * context publish once; one without takes the last pass alone.
 */
#pragma once

#include "server/context/neighbours.h"

typedef struct Context Context;

/* Each pass derives from the start again, so passes would take far too long to reach MAX_DEPTH. */
enum { MAX_PASSES = 500 };

_Noreturn void context_refuse_endless(const Definition *rule);

/* Gives a run, once it has its layers and CRS, a new context, unless no rule asks about other shapes. */
void context_open(Run *run);

/*
 * Before the first pass: publishes only what the rows of those layers can ask about, and what that in turn
 * depends on. Returns how many passes that can take.
 */
int context_narrow(Context *context, const bool *layers);
bool context_needs_symbol(const Context *context, int symbol);

/* The needed symbols that its rows can make; and what they can ask about on the way to some of those, or to
 * their leaves. */
Symbols context_layer_yields(const Context *context, const Layer *layer);
Symbols context_asked_towards(const Context *context, const Layer *layer, Symbols goal);
Symbols context_asked_by(const Context *context, const Layer *layer);

/* Until it is called again, publishing leaves out the rules that lead only to those symbols. */
void context_spare(Context *context, Symbols spared);

bool context_is_publishing(const Context *context);
bool context_is_first_pass(const Context *context);

/* Whether a layer can add anything in this publishing pass. */
static inline bool context_needs_layer(const Context *context, const Layer *layer)
{
    return context_layer_yields(context, layer) != 0;
}

/* Whether to apply a rule in this publishing pass. Marks the shape fresh if no earlier pass did. */
bool context_admits(Context *context, Shape *shape, const Definition *rule);

/* How many applications context_admits() has put off to a later pass, in this process. */
int64 context_postponed(const Context *context);

/* A symbol's number among those asked about, or -1. */
int context_symbol(const Context *context, const char *symbol);

int context_symbol_count(const Context *context);

/* For each rule, the first time at which this pass stopped it. A worker's go to the leader. */
Bytes context_blocked(const Context *context);
void context_merge_blocked(Context *context, const RuleTime *blocked);

/* Calls `pass` for each publishing pass that the run needs. It must see that all its blocks are received. */
void context_publish(Run *run, void (*pass)(int number, void *data), void *data);

/* Whether an asked-about symbol can descend from the rule. */
bool context_leads(const Context *context, const Definition *rule);

/* The state of the pass, for a worker. */
void context_save(Context *context, Bytes *out);
void context_restore(Context *context, Reader *in);

Neighbours *context_neighbours(const Context *context);
