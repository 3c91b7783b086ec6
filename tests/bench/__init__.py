"""Benchmarks. Each prints Markdown tables whose ratios come from one run."""
