"""When each relation held, and in which role: the table `edge_periods`."""
