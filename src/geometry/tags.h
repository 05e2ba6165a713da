/* A face's tags, `Rule.Name`: an immutable list, newest first, whose tail its relatives share. */
#pragma once

#include "base/bytes.h"

typedef struct Tag {
    const struct Tag *next;
    const char *rule, *name;
} Tag;

/* Hands out one operation's tags. The strings are kept, not copied. */
typedef struct Tagger {
    const Tag *inherited;
    const char *rule;
} Tagger;

/* For an operation of `rule` that hands out `names`: new faces inherit `tags` without those. */
Tagger tagger_for(const Tag *tags, const char *rule, const char *const *names, int count);

#define TAGGER(tags, rule, ...)                                                                              \
    tagger_for(tags, rule, (const char *const[]){__VA_ARGS__}, COUNT_OF(((const char *const[]){__VA_ARGS__})))

/* The inherited tags and `name`, unless that is NULL or empty. */
const Tag *tagger_give(const Tagger *tagger, const char *name);

/* `Rule.Name`, or `*.Name` or a bare `Name` for any rule's. */
typedef struct TagPattern {
    const char *rule, *name;
    size_t rule_length;
} TagPattern;

TagPattern tag_pattern(const char *text);
bool tags_match(const Tag *tags, TagPattern pattern);
const Tag *tags_without(const Tag *tags, TagPattern pattern);

/* The tags, oldest first. */
const Tag **tags_in_order(const Tag *tags, int *count);
