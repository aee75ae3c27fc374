"""Which concept must be learned before which."""

from conceptlink.prerequisites.arguments import MOST_CONCEPTS
from conceptlink.prerequisites.graph import learning_order
from conceptlink.prerequisites.model import PrerequisiteModel

__all__ = ["MOST_CONCEPTS", "PrerequisiteModel", "learning_order"]
