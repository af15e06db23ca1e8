"""Builds test programs, and runs the linters, tests and benchmarks."""
