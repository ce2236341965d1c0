"""Cards, packs, numbered deals, and the deck and player that a rule is handed."""
