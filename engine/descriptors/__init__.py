"""Pure functions from pixels to arrays."""
