"""What is read from the machine."""

from zoneinfo import ZoneInfoNotFoundError


def machine_timezone() -> str:
    import tzlocal

    try:
        return tzlocal.get_localzone_name() or "UTC"
    except (ZoneInfoNotFoundError, ValueError):  # Containers often name no zone.
        return "UTC"
