"""Migrates Django's contrib apps, uses their models, and migrates back."""
import io, os
from urllib.parse import urlsplit

import django
from django.conf import settings
from django.core.management import call_command

url = urlsplit(os.environ["DATABASE_URL"])
settings.configure(
    SECRET_KEY="test", USE_TZ=True, SITE_ID=1,
    INSTALLED_APPS=["django.contrib." + app for app in "admin auth contenttypes sessions sites flatpages redirects".split()],
    DATABASES={"default": {
        "ENGINE": "django.db.backends.postgresql",
        "NAME": url.path[1:], "USER": url.username, "PASSWORD": url.password, "HOST": url.hostname, "PORT": url.port,
    }},
)
django.setup()
from django.contrib.auth.models import Group, Permission, User
from django.db import IntegrityError, connection, transaction
from django.db.models import Count

call_command("migrate", verbosity=0, skip_checks=True)
editors = Group.objects.create(name="editors")
editors.permissions.set(Permission.objects.filter(codename__endswith="flatpage"))
User.objects.create_user("ada").groups.add(editors)
assert User.objects.get(username__iexact="ADA").has_perm("flatpages.change_flatpage")
assert list(Group.objects.annotate(n=Count("permissions")).values_list("name", "n").iterator()) == [("editors", 4)]
try:
    with transaction.atomic():
        User.groups.through.objects.create(user_id=99, group=editors)
    raise SystemExit("a deferred key was not checked")
except IntegrityError:
    pass
models = io.StringIO()
call_command("inspectdb", stdout=models)
assert "class AuthUserGroups" in models.getvalue() and "Unable to inspect" not in models.getvalue()
call_command("flush", interactive=False, verbosity=0)
call_command("migrate", "contenttypes", "zero", verbosity=0, skip_checks=True)
assert "auth_user" not in connection.introspection.table_names()
