"""Methods that link exercises to concepts. The method NAME is the class `LINKER` of the module NAME."""

from conceptlink.linking.linker import Linker, linker

__all__ = ["Linker", "linker"]
