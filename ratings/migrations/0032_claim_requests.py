from django.db import migrations


def rename_permission(old, new):
    """Staff and groups that hold the permission keep it, since its row stays."""

    def rename(apps, schema_editor):
        permissions = apps.get_model("auth", "Permission").objects
        ours = permissions.using(schema_editor.connection.alias).filter(content_type__app_label="ratings")
        ours.filter(codename=old).update(codename=new)

    return rename


class Migration(migrations.Migration):
    dependencies = [
        ("auth", "0012_alter_user_first_name_max_length"),
        ("contenttypes", "0002_remove_content_type_name"),
        ("ratings", "0031_keys_that_run_seasons"),
    ]

    operations = [
        migrations.RenameModel("RecordRequest", "ClaimRequest"),
        migrations.RunPython(
            rename_permission("view_recordrequest", "view_claimrequest"),
            rename_permission("view_claimrequest", "view_recordrequest"),
        ),
    ]
