"""Staff's doors to the queue. Importing a module registers its pages."""

from matchmaking.admin import conduct, disputes, queues

__all__ = ["conduct", "disputes", "queues"]
