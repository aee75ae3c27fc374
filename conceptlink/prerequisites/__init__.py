"""Which concept must be learned before which."""

from conceptlink.prerequisites.graph import learning_order
from conceptlink.prerequisites.model import MOST_CONCEPTS, PrerequisiteModel

__all__ = ["MOST_CONCEPTS", "PrerequisiteModel", "learning_order"]
