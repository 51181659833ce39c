"""Staff's doors. Importing a module registers its pages."""

from ratings.admin import events

__all__ = ["events"]
