# `make demo` writes town.glb: a made-up town or, with OSM=file.osm.pbf [DEM=file.tif] [LOD=n], a real place.
.PHONY: demo demo-build
export OSM DEM LOD

# `$(DEMO_SERVER) COMMAND`, after demo-build, runs the command against a throwaway server that holds the town.
DEMO_SERVER := test/tools/server -c fsync=off -c wal_level=minimal -c max_wal_senders=0 demo/generate

demo: demo-build
	@$(DEMO_SERVER) demo/save town.glb

# The build is a new make, which sees a PGXS that has only just been installed.
demo-build:
	@make/packages $(sort $(BUILD_PACKAGES)) $(if $(OSM),osm2pgsql) $(if $(DEM),postgis gdal-bin)
	@test -f pg3d.so || echo "Building pg3d"
	@$(MAKE) -s $(JOBS) all

pictures: demo-picture
.PHONY: demo-picture

demo-picture: demo build/render
	build/render --quiet --size 1600x800 --eye -135,-175,65 --target 10,-40,22 --fov 32 town.glb docs/images/demo.png
