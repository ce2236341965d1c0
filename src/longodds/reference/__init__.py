"""CPython playing the rule as written: the reference that every engine must equal."""
