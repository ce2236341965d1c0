"""A strong player for any rule, which tries each option on the deals that fit what it has seen."""
