"""Files and stretches of footage that a library holds more than once."""
