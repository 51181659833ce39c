"""`field__among=values`: like `__in`, but one parameter however many the values."""

from typing import Any

from django.db import models

from ratings.db.sql import IN_NUMBERS, IN_TEXTS, listed


@models.ForeignKey.register_lookup
@models.Field.register_lookup
class Among(models.Lookup):
    lookup_name = "among"
    prepare_rhs = False

    def as_sql(self, compiler: Any, connection: Any) -> tuple[str, Any]:
        column, params = self.process_lhs(compiler, connection)
        is_text = isinstance(self.lhs.output_field, models.CharField | models.TextField)
        return f"{column} {IN_TEXTS if is_text else IN_NUMBERS}", [*params, listed(self.rhs)]
