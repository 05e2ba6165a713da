#pragma once

#include <stdbool.h>
#include <string.h>

/*
 * Whether a Host header names this machine. Any port, so that an SSH tunnel works. Another name would be a
 * site that has pointed itself at loopback.
 */
static inline bool is_loopback_host(const char *host)
{
    static const char *const names[] = {"127.0.0.1", "localhost", "[::1]", NULL};
    for (const char *const *name = names; host && *name; name++) {
        const char *port = strncmp(host, *name, strlen(*name)) == 0 ? host + strlen(*name) : "?";
        if (!*port || (*port == ':' && !port[1 + strspn(port + 1, "0123456789")]))
            return true;
    }
    return false;
}
