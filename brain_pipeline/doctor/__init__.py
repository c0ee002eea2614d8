"""`brain doctor`: finds what would stop a compile, without changing a brain, downloading or spending anything."""
