# What needs several connections, or a look at the server's processes.
TEST_TARGETS += test-safety
.PHONY: test-safety

build/watch.so: test/safety/watch.c
	$(CC) $(CPPFLAGS) $(WERROR) -I$(includedir_server) -Wall -O1 -fPIC -shared $(LDFLAGS) -o $@ $< -lgeos_c

test-safety: all build/watch.so
	@$(TEST_SERVER) sh -c 'status=0; for name in $(or $(TESTS),cancel leaks crowd); do test/safety/$$name || status=1; done; exit $$status'
