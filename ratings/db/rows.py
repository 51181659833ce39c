"""Between the ORM and plain rows."""

from typing import Any, TypeVar

from django.db import models

M = TypeVar("M", bound=models.Model)


def instance(model: type[M], **columns: Any) -> M:
    """A stored object from some of its columns. Any other is read when it is needed."""
    names = [field.attname for field in model._meta.concrete_fields if field.attname in columns]
    return model.from_db("default", names, [columns[name] for name in names])


def delete_rows(rows: models.QuerySet) -> int:
    """One statement, with no cascade. `delete` would first load every row."""
    return rows._raw_delete(rows.db)
