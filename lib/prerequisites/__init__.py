"""Which concept must be learned before which."""

from lib.prerequisites.graph import learning_order
from lib.prerequisites.model import MOST_CONCEPTS, PrerequisiteModel

__all__ = ["MOST_CONCEPTS", "PrerequisiteModel", "learning_order"]
