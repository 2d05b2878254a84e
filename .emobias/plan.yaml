# emobias writes this, from what each corpus holds.
planned:
- demo
rated:
- demo
labelled:
- demo
