# make bench [CASES="storage house"] [ROUNDS=3] [TABLE=buildings [FROM='dbname=gis'] [GEOM=geom]] [RULES=house.pg3d]
.PHONY: bench
bench: all
	@ROUNDS='$(ROUNDS)' TABLE='$(TABLE)' FROM='$(FROM)' GEOM='$(GEOM)' RULES='$(RULES)' PG_CONFIG='$(PG_CONFIG)' \
		test/bench/run $(CASES)
