"""Times indexing on a device, and checks its results against the CPU's."""
