from io import StringIO

from django.core.management import call_command


def run(*args):
    """Run a command, and return what it printed to standard output."""
    out = StringIO()
    call_command(*map(str, args), stdout=out, stderr=StringIO())
    return out.getvalue()
