#include "geometry/tags.h"

static bool tag_matches(const Tag *tag, TagPattern pattern)
{
    return tag->name[0] == pattern.name[0] && strcmp(tag->name, pattern.name) == 0 &&
           (!pattern.rule || (strncmp(tag->rule, pattern.rule, pattern.rule_length) == 0 &&
                              tag->rule[pattern.rule_length] == '\0'));
}

TagPattern tag_pattern(const char *text)
{
    const char *dot = strchr(text, '.');
    if (dot == text + 1 && *text == '*')
        return (TagPattern){NULL, dot + 1, 0};
    return dot ? (TagPattern){text, dot + 1, dot - text} : (TagPattern){NULL, text, 0};
}

bool tags_match(const Tag *tags, TagPattern pattern)
{
    for (; tags; tags = tags->next)
        if (tag_matches(tags, pattern))
            return true;
    return false;
}

const Tag *tags_without(const Tag *tags, TagPattern pattern)
{
    const Tag *last = NULL;
    for (const Tag *tag = tags; tag; tag = tag->next)
        if (tag_matches(tag, pattern))
            last = tag;
    if (!last)
        return tags;

    const Tag *kept = NULL;
    const Tag **link = &kept;
    for (; tags != last; tags = tags->next)
        if (!tag_matches(tags, pattern)) {
            Tag *copy = COPY(Tag, tags, 1);
            *link = copy;
            link = &copy->next;
        }
    *link = last->next;
    return kept;
}

Tagger tagger_for(const Tag *tags, const char *rule, const char *const *names, int count)
{
    enum { MAX_TAGS = 1000 };
    int held = 0;
    for (const Tag *tag = tags; tag; tag = tag->next)
        held++;
    if (held >= MAX_TAGS)
        refuse(FAULT_LIMIT, "a polygon passes the limit of %d tags; use clearAllTags", MAX_TAGS);
    size_t length = strlen(rule);
    for (int i = 0; tags && i < count; i++)
        tags = tags_without(tags, (TagPattern){rule, names[i], length});
    return (Tagger){tags, rule};
}

const Tag *tagger_give(const Tagger *tagger, const char *name)
{
    if (!name || !*name)
        return tagger->inherited;
    Tag *tag = NEW_ARRAY(Tag, 1);
    *tag = (Tag){tagger->inherited, tagger->rule, name};
    return tag;
}

const Tag **tags_in_order(const Tag *tags, int *count)
{
    *count = 0;
    for (const Tag *tag = tags; tag; tag = tag->next)
        ++*count;
    const Tag **ordered = NEW_ARRAY(const Tag *, *count);
    for (int i = *count; tags; tags = tags->next)
        ordered[--i] = tags;
    return ordered;
}
