"""Each module here has an `app`, whose commands become the program's."""
