#include "server/pg/locks.h"

#include "storage/lmgr.h"
#include "utils/acl.h"
#include "utils/array.h"

#include "server/pg/owner.h"

void lock_together(const Oid *relations, int count)
{
    for (int first = 0, held = 0; held < count; first = (first + held) % count) {
        LockRelationOid(relations[first], AccessExclusiveLock);
        held = 1;
        while (held < count &&
               ConditionalLockRelationOid(relations[(first + held) % count], AccessExclusiveLock))
            held++;
        for (int i = 0; held < count && i < held; i++)
            UnlockRelationOid(relations[(first + i) % count], AccessExclusiveLock);
    }
}

/* (regclass[]). It passes over what the caller does not own. */
SQL_FUNCTION(pg3d_lock_together)
{
    SEQ(Oid) owned = {0};
    ArrayIterator items = array_create_iterator(PG_GETARG_ARRAYTYPE_P(0), 0, NULL);
    Datum item = 0;
    for (bool null = false; array_iterate(items, &item, &null);)
        if (!null && relation_owner(DatumGetObjectId(item)) &&
            has_privs_of_role(GetUserId(), relation_owner(DatumGetObjectId(item))))
            seq_push(owned, DatumGetObjectId(item));
    lock_together(owned.items, owned.count);
    PG_RETURN_VOID();
}
