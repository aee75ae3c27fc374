"""`fast`, the default tagger: closed-form features, weighed by small networks that ship with it."""

from conceptlink.linking.fast.tagger import Fast

LINKER = Fast

__all__ = ["Fast"]
