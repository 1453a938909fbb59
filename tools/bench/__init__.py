"""Benchmarks, and the guard on instruction counts."""
