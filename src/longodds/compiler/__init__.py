"""From a rule's source to a typed program, and from that to code that runs."""
