# What needs several connections, or a look at the server's processes.
TEST_TARGETS += test-safety
.PHONY: test-safety

test-safety: all
	@$(TEST_SERVER) sh -c 'status=0; for name in $(or $(TESTS),cancel leaks crowd); do test/safety/$$name || status=1; done; exit $$status'
