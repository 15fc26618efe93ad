"""Finding a minimum: slopes, steps, rates, starts and stops."""
