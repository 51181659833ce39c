"""Staff's doors to the queue. Importing a module registers its pages."""

from matchmaking.admin import bans, conduct, disputes, queues

__all__ = ["bans", "conduct", "disputes", "queues"]
