"""The shapes of data: tables, documents, facts and reports. Importing these loads no dataframe library."""
