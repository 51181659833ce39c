"""The language in which an account gets its pages and its mail."""

from django.contrib.auth.models import User

from ratings.models import AccountLanguage
from ratings.models.site_lease import current_site


def choose_language(user: User, language: str) -> None:
    AccountLanguage.objects.update_or_create(
        user=user, defaults={"language": language, "is_chosen": True}
    )


def chosen_language(user: User, browsing_in: str) -> str | None:
    """Call it at sign-in. Until they choose one, their mail follows the language they browse in."""
    if chosen := AccountLanguage.objects.filter(user=user, is_chosen=True).first():
        return chosen.language
    AccountLanguage.objects.update_or_create(user=user, defaults={"language": browsing_in})
    return None


def language_of(user: User) -> str:
    stored = AccountLanguage.objects.filter(user=user).values_list("language", flat=True)
    return stored.first() or current_site().language
