"""conceptlink: link exercises to concepts, and concepts to their prerequisites."""
