"""An agent in the terminal that the person sits at, for `run`, `attach` and `top`."""
