# `make reference` writes docs/reference.md from the table of built-ins; `make pictures` draws the manual's pictures.
TEST_TARGETS += test-manual test-coverage
.PHONY: reference pictures test-manual test-coverage

reference: all
	@$(TEST_SERVER) test/manual/reference docs/reference.md

pictures: all build/render
	@$(TEST_SERVER) env DRAW=1 sh -c 'test/manual/reference docs/reference.md && test/manual/examples && test/manual/figures'

test-manual: all
	@$(TEST_SERVER) sh -c 'test/manual/reference build/reference.md && test/manual/examples && \
	  psql -XAt -v ON_ERROR_STOP=1 -f test/manual/untold.psql reference >build/untold'
	@diff -u docs/reference.md build/reference.md || { echo 'The reference is out of date: run `make pictures`.'; exit 1; }
	@for image in $$(grep -oh 'images/[^)]*png' docs/reference.md docs/tutorial.md); do \
	  test -f docs/$$image || { echo "docs/$$image is missing: run \`make pictures\`."; exit 1; }; done

test-coverage: regress test-manual
	@test/manual/coverage build/untold build/regress/called
