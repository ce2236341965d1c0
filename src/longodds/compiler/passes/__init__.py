"""The passes from a rule to a finished program, in the order that `pipeline` runs them."""
