"""Tables: PMLB, users' files, column kinds, the encoder and dataset properties."""
