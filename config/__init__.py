"""Settings, URLs, the Celery app and the API's root."""
