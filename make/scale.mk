# Tests that need several connections, a crash or several servers. Citus's skips itself where that is not installed.
SCALE_TESTS := test-crash test-fdw test-citus
TEST_TARGETS += $(SCALE_TESTS)
.PHONY: $(SCALE_TESTS)

test-crash test-fdw: test-%: all
	@PG_CONFIG='$(PG_CONFIG)' $(TEST_SERVER) test/scale/$*

test-citus: all
	@PG_CONFIG='$(PG_CONFIG)' test/scale/citus
