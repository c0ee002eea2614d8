"""From folders to chunks: finding files, parsing them and cutting their text. Sources are only ever read."""
