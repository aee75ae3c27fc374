"""Runs that describe a bank and its episodes, for notebooks 01 and 02."""
