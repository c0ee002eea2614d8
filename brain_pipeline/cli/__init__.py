"""The `brain` program: a thin face on `Brain`. Each module in `commands` adds the commands of one area."""
