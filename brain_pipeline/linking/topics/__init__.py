"""What the notes are about: key phrases, and the threads that agenda items make."""
