import unicodedata
from datetime import datetime
from typing import Any

from django.db import models

from ratings.engine.moments import to_datetime, to_moment
from ratings.models.names import searchable


class MomentField(models.DateTimeField):
    """A datetime stored as the engine's whole microseconds, alike on every database.

    The ORM gives datetimes, and takes either. Bulk SQL skips the conversion, which would
    otherwise be much of the cost of a replay.
    """

    def get_internal_type(self) -> str:
        return "BigIntegerField"

    def from_db_value(self, value: int | None, *_: Any) -> datetime | None:
        return None if value is None else to_datetime(value)

    def get_prep_value(self, value: Any) -> Any:
        return value if isinstance(value, int) else super().get_prep_value(value)

    def get_db_prep_value(self, value: Any, connection: Any, prepared: bool = False) -> int | None:
        value = value if prepared else self.get_prep_value(value)
        return to_moment(value) if isinstance(value, datetime) else value


def as_moment(field: str) -> models.Expression:
    """Reads a `MomentField` as it is stored."""
    return models.ExpressionWrapper(models.F(field), models.BigIntegerField())


def fold_name(name: str) -> str:
    """A name without its letter case, outer spaces or Unicode form."""
    return unicodedata.normalize("NFKC", name).casefold().strip()


class FoldedName(models.TextField):
    """The row's `name`, folded here because neither database folds every script."""

    def pre_save(self, model_instance: Any, add: bool) -> str:
        return searchable(model_instance.name)


class DerivedKey(models.ForeignKey):
    """A reference from a table that `settle` rebuilds from the log.

    `verify_ratings` checks those tables whole, so they skip the constraint and the index that
    would double the cost of writing them.
    """

    def __init__(self, to: Any, **options: Any) -> None:
        fixed = {"db_constraint": False, "db_index": False}
        super().__init__(to, **{"on_delete": models.DO_NOTHING, **fixed, **options})


class IndexFor(models.Index):
    """An index that PostgreSQL can use only for queries on `column`.

    Its planner takes a scope that it has never seen for empty, and is then as happy to read all
    of it through the wrong index as one row through the right one.
    """

    def __init__(self, column: str, fields: list[str], name: str) -> None:
        super().__init__(fields=fields, name=name, condition=models.Q((f"{column}__isnull", False)))
        self.column = column

    def create_sql(
        self, model: type[models.Model], schema_editor: Any, *args: Any, **kwargs: Any
    ) -> Any:
        # SQLite never uses an index whose condition it knows to be always true.
        is_nullable = any(f.null for f in model._meta.fields if f.name == self.column)
        if schema_editor.connection.vendor == "sqlite" and not is_nullable:
            return models.Index(fields=self.fields, name=self.name).create_sql(model, schema_editor)
        return super().create_sql(model, schema_editor, *args, **kwargs)

    def deconstruct(self) -> Any:
        return super().deconstruct()[0], (self.column, self.fields), {"name": self.name}
