"""From an e-mail address to random numbers that are that student's own."""

import hashlib
import unicodedata

import numpy as np


def tidy(address: str) -> str:
    """Letter case and spaces do not matter."""
    return "".join(unicodedata.normalize("NFKC", address).casefold().split())


def generator_for(address: str, purpose: str = "") -> np.random.RandomState:
    """The student's generator, of the older kind whose numbers numpy never changes."""
    if not isinstance(address, str) or not tidy(address):
        raise ValueError(
            'Give your e-mail address in quotes, such as "ada@example.org".'
        )
    digest = hashlib.sha256(f"{purpose}/{tidy(address)}".encode()).digest()
    return np.random.RandomState(list(digest))
