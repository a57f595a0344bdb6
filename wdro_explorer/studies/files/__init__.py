"""Users' files, in two steps: `read_table` finds the columns, `make_dataset` encodes them."""
