"""The refusal of a form that names none of its page's actions."""

from django.utils.translation import gettext as _

from ratings.messages.refusals import Refusal


def no_button_pressed() -> Refusal:
    return Refusal("no_button_pressed", _("Use one of the buttons on this page."))
