"""Every table of a snapshot. A module in this package declares the tables of one area, and is found by its place."""

from importlib import import_module
from pkgutil import iter_modules

from brain_pipeline.schema.table import Table

TABLES: dict[str, Table] = {
    table.name: table
    for module in iter_modules(__path__)
    for table in vars(import_module(f"{__name__}.{module.name}")).values()
    if isinstance(table, Table)
}
