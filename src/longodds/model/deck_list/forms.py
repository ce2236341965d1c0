"""Defines the forms in which a deck list may be given."""

from collections.abc import Mapping
from os import PathLike
from typing import Any

DeckList = str | Mapping[str, int | Mapping[str, Any]] | PathLike[str]
FILE_ENDINGS = (
    ".txt",
    ".csv",
    ".tsv",
    ".dek",
    ".dec",
    ".dck",
    ".cod",
    ".ydk",
    ".mwdeck",
    ".xml",
    ".json",
)
