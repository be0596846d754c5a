"""The basket that the app works on."""
