"""What people and agents said. It takes writes at any time, is read live, and is never rolled back."""
