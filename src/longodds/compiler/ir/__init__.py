"""The typed program that every back end starts from: types, ops, a printer and a verifier."""
