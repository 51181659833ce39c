"""Django's admin for users, which here always leaves a superuser who can sign in."""

from collections.abc import Iterable
from typing import Any

from django.contrib.auth import admin, forms
from django.contrib.auth.models import User
from django.core.exceptions import ValidationError
from django.http import HttpRequest
from django.urls import URLPattern

from ratings import db
from ratings.accounts.names import USERNAME_RULE

_RIGHTS = {"is_active": True, "is_staff": True, "is_superuser": True}
_NONE_LEFT = "This would leave no superuser who can sign in. Make another superuser first."


def _are_the_last_superusers(users: Iterable[User]) -> bool:
    superusers = set(User.objects.filter(**_RIGHTS))
    # A superuser with no password may be unable to sign in, so counts only if none has one.
    superusers = {user for user in superusers if user.has_usable_password()} or superusers
    return bool(superusers) and superusers <= set(users)


class _ChangeForm(forms.UserChangeForm):
    def clean(self) -> dict[str, Any] | None:
        keeps_rights = all(self.cleaned_data.get(right) for right in _RIGHTS)
        if not keeps_rights and _are_the_last_superusers([self.instance]):
            raise ValidationError(_NONE_LEFT)
        return super().clean()


class _PasswordForm(forms.AdminPasswordChangeForm):
    def clean(self) -> dict[str, Any] | None:
        cleaned = super().clean()
        if not self.cleaned_data["set_usable_password"] and _are_the_last_superusers([self.user]):
            self.add_error("usable_password", _NONE_LEFT)
        return cleaned


class UserAdmin(admin.UserAdmin):
    form = _ChangeForm
    change_password_form = _PasswordForm

    def formfield_for_dbfield(self, db_field: Any, request: HttpRequest, **kwargs: Any) -> Any:
        if db_field.name == "username":
            kwargs["help_text"] = USERNAME_RULE
        return super().formfield_for_dbfield(db_field, request, **kwargs)

    def render_change_form(
        self, request: HttpRequest, context: dict[str, Any], *args: Any, **kwargs: Any
    ) -> Any:
        user = context["original"]
        context["show_delete"] = not (user and _are_the_last_superusers([user]))
        return super().render_change_form(request, context, *args, **kwargs)

    def get_urls(self) -> list[URLPattern]:
        """Serve one request at a time, or the last two superusers could both resign at once."""
        patterns = super().get_urls()
        for pattern in patterns:
            pattern.callback = db.lock("users")(pattern.callback)
        return patterns

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> Any:
        """Both ways of deleting ask here, and stop at anything that is protected."""
        deleted, counts, lacking, protected = super().get_deleted_objects(objs, request)
        if _are_the_last_superusers(objs):
            protected = [*protected, _NONE_LEFT]
        return deleted, counts, lacking, protected
