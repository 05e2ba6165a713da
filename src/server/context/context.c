#include "server/context/context.h"

#define NEVER PG_INT64_MAX

typedef struct Asked {
    int number;
    bool *made_by; /* for each rule: whether the symbol can descend from it */
    bool needed;   /* by the rows that are wanted, or by what they need */
    int depth;     /* how many passes it takes at most; 0 until it is known */
} Asked;

struct Context {
    Run *run;
    Dictionary numbers; /* symbol to Asked */
    SEQ(Asked *) asked;
    Symbols *leads; /* for each rule: the needed symbols that can descend from it */
    Symbols spared;
    int pass;
    bool publishing;
    /* For each rule: its queries are settled for applications up to this time, and were in the pass before.
     */
    RuleTime *horizons, *earlier_horizons;
    RuleTime *blocked;
    int64 postponed;
    Neighbours *neighbours;
};

typedef SEQ(const Definition *) Makers;

static int rule_count(const Context *context)
{
    return context->run->grammar->program->rules.count;
}

static RuleTime *times(const Context *context, RuleTime value)
{
    RuleTime *all = NEW_ARRAY(RuleTime, rule_count(context));
    for (int i = 0; i < rule_count(context); i++)
        all[i] = value;
    return all;
}

static void ask_about(Context *context, const Dictionary *makers, const char *symbol)
{
    if (dictionary_get(&context->numbers, symbol))
        return;
    Asked *asked = NEW(Asked);
    *asked = (Asked){context->asked.count, NEW_ZEROED(bool, rule_count(context)), true};
    dictionary_set(&context->numbers, symbol, asked);
    seq_push(context->asked, asked);

    Names pending = {0};
    seq_push(pending, symbol);
    while (pending.count) {
        const Makers *rules = dictionary_get(makers, pending.items[--pending.count]);
        for (int i = 0; rules && i < rules->count; i++)
            if (!asked->made_by[rules->items[i]->order]) {
                asked->made_by[rules->items[i]->order] = true;
                context->leads[rules->items[i]->order] |= symbols_of(asked->number);
                seq_push(pending, rules->items[i]->name);
            }
    }
}

static void find_asked(Context *context)
{
    const Run *run = context->run;
    const Definitions *rules = &run->grammar->program->rules;
    Dictionary makers = {0};
    Names made = {0};
    each_item (rule, *rules)
        each_item (symbol, (*rule)->makes) {
            if (!dictionary_get(&makers, *symbol)) {
                dictionary_set(&makers, *symbol, NEW(Makers));
                seq_push(made, *symbol);
            }
            Makers *list = dictionary_get(&makers, *symbol);
            seq_push(*list, *rule);
        }
    each_item (layer, run->layers)
        for (int i = 0; i < (layer->definition ? layer->definition->makes.count : 1); i++)
            seq_push(made, layer->definition ? layer->definition->makes.items[i] : run->start);

    bool any = false;
    each_item (rule, *rules)
        each_item (symbol, (*rule)->asks)
            if (strcmp(*symbol, "*") == 0)
                any = true;
            else
                ask_about(context, &makers, *symbol);
    for (int i = 0; any && i < made.count; i++)
        ask_about(context, &makers, made.items[i]);
}

void context_open(Run *run)
{
    if (run->grammar->program->references[MEANS_SYMBOL].count == 0)
        return;
    Context *context = NEW(Context);
    *context = (Context){
        .run = run, .leads = NEW_ZEROED(Symbols, run->grammar->program->rules.count), .publishing = true};
    find_asked(context);
    context->earlier_horizons = times(context, 0);
    context->horizons = times(context, 0);
    context->blocked = times(context, NEVER);
    context->neighbours = neighbours_create(context->asked.count);
    run->context = context;
}

/* The rules that a layer's rows can come to; with a `goal`, only those that lead to it. */
static Definitions rules_from(const Context *context, const Layer *layer, Symbols goal)
{
    const Run *run = context->run;
    bool *seen = NEW_ZEROED(bool, rule_count(context));
    Definitions rules = {0};
    for (int i = -1; i < rules.count; i++) {
        Names makes = i >= 0              ? rules.items[i]->makes
                      : layer->definition ? layer->definition->makes
                                          : (Names){(const char **)&run->start, 1, 0};
        each_item (symbol, makes)
            for (Definition *rule = dictionary_get(&run->grammar->program->symbols, *symbol); rule;
                 rule = rule->overload)
                if (!seen[rule->order] && (!goal || context->leads[rule->order] & goal)) {
                    seen[rule->order] = true;
                    seq_push(rules, rule);
                }
    }
    return rules;
}

static Symbols asked_in(const Context *context, Definitions rules)
{
    Symbols asked = 0;
    each_item (rule, rules)
        each_item (symbol, (*rule)->asks)
            asked |= strcmp(*symbol, "*") == 0 ? ALL_SYMBOLS : symbols_of(context_symbol(context, *symbol));
    return asked;
}

Symbols context_asked_by(const Context *context, const Layer *layer)
{
    return asked_in(context, rules_from(context, layer, 0));
}

Symbols context_asked_towards(const Context *context, const Layer *layer, Symbols goal)
{
    return goal ? asked_in(context, rules_from(context, layer, goal)) : 0;
}

/* Marks what a rule asks about as needed, and what that needs. Returns how many passes those take. */
static int need_answers(Context *context, const Definition *rule)
{
    check_stack_depth();
    int most = 0;
    each_item (symbol, rule->asks) {
        bool any = strcmp(*symbol, "*") == 0;
        int first = any ? 0 : context_symbol(context, *symbol);
        for (int i = first; i < (any ? context->asked.count : first + 1); i++) {
            Asked *asked = context->asked.items[i];
            if (!asked->needed) {
                asked->needed = true;
                asked->depth = MAX_PASSES; /* if it proves to depend on itself */
                int below = 0;
                each_item (maker, context->run->grammar->program->rules) {
                    int depth = asked->made_by[(*maker)->order] ? need_answers(context, *maker) : 0;
                    below = Max(below, depth);
                }
                asked->depth = Min(below + 1, MAX_PASSES);
            }
            most = Max(most, asked->depth);
        }
    }
    return most;
}

static void lead_to_needed(Context *context)
{
    memset(context->leads, 0, rule_count(context) * sizeof(Symbols));
    each_item (asked, context->asked)
        for (int i = 0; (*asked)->needed && i < rule_count(context); i++)
            context->leads[i] |= (*asked)->made_by[i] ? symbols_of((*asked)->number) : 0;
}

int context_narrow(Context *context, const bool *layers)
{
    const Run *run = context->run;
    int passes = 0;
    each_item (asked, context->asked)
        (*asked)->needed = false;
    for (int i = 0; i < run->layers.count; i++) {
        Definitions rules = layers[i] ? rules_from(context, &run->layers.items[i], 0) : (Definitions){0};
        each_item (rule, rules) {
            int depth = need_answers(context, *rule);
            passes = Max(passes, depth);
        }
    }
    lead_to_needed(context);
    context->publishing = passes > 0;
    return passes;
}

bool context_needs_symbol(const Context *context, int symbol)
{
    return context->asked.items[symbol]->needed;
}

bool context_is_publishing(const Context *context)
{
    return context->publishing;
}

bool context_is_first_pass(const Context *context)
{
    return context->pass == 0;
}

Neighbours *context_neighbours(const Context *context)
{
    return context->neighbours;
}

int context_symbol(const Context *context, const char *symbol)
{
    const Asked *asked = dictionary_get(&context->numbers, symbol);
    return asked ? asked->number : -1;
}

int context_symbol_count(const Context *context)
{
    return context->asked.count;
}

/* The needed symbols that come of a shape. It is itself published in the first pass. */
static Symbols symbol_yields(const Context *context, const char *symbol)
{
    int number = context_symbol(context, symbol);
    Symbols yields =
        context->pass == 0 && number >= 0 && context_needs_symbol(context, number) ? symbols_of(number) : 0;
    for (const Definition *rule = dictionary_get(&context->run->grammar->program->symbols, symbol); rule;
         rule = rule->overload)
        yields |= context->leads[rule->order];
    return yields;
}

Symbols context_layer_yields(const Context *context, const Layer *layer)
{
    if (!layer->definition)
        return symbol_yields(context, context->run->start);
    Symbols yields = 0;
    each_item (symbol, layer->definition->makes)
        yields |= symbol_yields(context, *symbol);
    return yields;
}

void context_spare(Context *context, Symbols spared)
{
    context->spared = spared;
}

bool context_admits(Context *context, Shape *shape, const Definition *rule)
{
    if (rule->type == DEFINE_LAYER)
        return true;
    bool leads = context->leads[rule->order] & ~context->spared;
    if (!leads || rule->asks.count == 0)
        return leads;
    RuleTime time = rule_time(shape->iteration + 1, rule->order);
    if (time > context->horizons[rule->order]) {
        context->blocked[rule->order] = Min(context->blocked[rule->order], time);
        context->postponed++;
        return false;
    }
    shape->fresh |= time > context->earlier_horizons[rule->order];
    return true;
}

int64 context_postponed(const Context *context)
{
    return context->postponed;
}

Bytes context_blocked(const Context *context)
{
    return (Bytes){(char *)context->blocked, rule_count(context) * sizeof(RuleTime), 0};
}

void context_merge_blocked(Context *context, const RuleTime *blocked)
{
    for (int i = 0; i < rule_count(context); i++)
        context->blocked[i] = Min(context->blocked[i], blocked[i]);
}

void context_refuse_endless(const Definition *rule)
{
    raise_with_hint(ERRCODE_PROGRAM_LIMIT_EXCEEDED, "Give the recursion an end, or set max_iterations.",
                    "rule %s runs away: it asks about what it leads to past the limit of %d iterations",
                    rule->name, MAX_PASSES);
}

static void limit_passes(const Context *context)
{
    for (int i = 0; context->pass >= MAX_PASSES && i < rule_count(context); i++)
        if (context->blocked[i] != NEVER)
            context_refuse_endless(context->run->grammar->program->rules.items[i]);
}

static void next_pass(Context *context)
{
    limit_passes(context);
    /* A symbol is complete up to the first stopped application that it could descend from. */
    RuleTime *complete = NEW_ARRAY(RuleTime, context->asked.count), first = NEVER;
    each_item (asked, context->asked) {
        RuleTime *horizon = &complete[(*asked)->number];
        *horizon = NEVER;
        for (int i = 0; i < rule_count(context); i++)
            if ((*asked)->made_by[i])
                *horizon = Min(*horizon, context->blocked[i]);
        first = Min(first, *horizon);
    }
    each_item (rule, context->run->grammar->program->rules) {
        int order = (*rule)->order;
        context->earlier_horizons[order] = context->horizons[order];
        context->horizons[order] = context->blocked[order] = NEVER;
        each_item (symbol, (*rule)->asks)
            context->horizons[order] =
                Min(context->horizons[order],
                    strcmp(*symbol, "*") == 0 ? first : complete[context_symbol(context, *symbol)]);
    }
    context->pass++;
    context->publishing = first != NEVER;
    neighbours_index(context->neighbours);
}

void context_publish(Run *run, void (*pass)(int number, void *data), void *data)
{
    int rules = run->costs ? run->grammar->program->rules.count : 0;
    const RuleCost *before = COPY(RuleCost, run->costs, rules);
    for (int number = 0; run->context && run->context->publishing; number++) {
        pass(number, data);
        next_pass(run->context);
    }
    for (int i = 0; i < rules; i++) /* every pass's time counts, but each call only once */
        run->costs[i] = (RuleCost){before[i].calls, before[i].shapes, run->costs[i].nanoseconds};
}

bool context_leads(const Context *context, const Definition *rule)
{
    return context->leads[rule->order];
}

void context_save(Context *context, Bytes *out)
{
    bytes_varint(out, context->pass);
    bytes_u8(out, context->publishing);
    each_item (asked, context->asked)
        bytes_u8(out, (*asked)->needed);
    bytes_put(out, context->horizons, rule_count(context) * sizeof(RuleTime));
    bytes_put(out, context->earlier_horizons, rule_count(context) * sizeof(RuleTime));
    neighbours_save(context->neighbours, out);
}

void context_restore(Context *context, Reader *in)
{
    context->pass = (int)reader_varint(in);
    context->publishing = reader_u8(in);
    each_item (asked, context->asked)
        (*asked)->needed = reader_u8(in);
    lead_to_needed(context);
    reader_copy(in, context->horizons, rule_count(context) * sizeof(RuleTime));
    reader_copy(in, context->earlier_horizons, rule_count(context) * sizeof(RuleTime));
    neighbours_restore(context->neighbours, in);
}
