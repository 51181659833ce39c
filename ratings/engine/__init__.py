"""The rating arithmetic: pure Python that knows nothing of Django, databases or clocks."""
